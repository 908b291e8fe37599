"""`export --format dbt`: the scoring SQL as a Jinja template over ref()."""

import json
import os
import subprocess

import duckdb
import jinja2
import pytest
from support import ROOT

import gaintree
from gaintree.base.errors import InputError

# Jinja would evaluate, drop or alter each of these.
TEXTS = ["{{ 6 * 7 }}", "{% endraw %}", "{# note #}", "{{{", "a\rb", "{{ ref('x') }}", "}} {%"]
COLUMN = "{{ this }}"
ROWS = [(text, f"{{{{ class{place} }}}}") for place, text in enumerate(TEXTS)] * 3


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    import pyarrow

    table = pyarrow.table(dict(zip((COLUMN, "{% y %}"), zip(*ROWS, strict=True), strict=True)))
    with gaintree.run(table, method="id3") as learned:
        yield learned


def test_the_rendered_model_scores_the_referenced_table(run, database):
    database.fill([COLUMN], ["text"], [row[:1] for row in ROWS])
    model = run.export("dbt", table="stg_orders", dialect=database.dialect)
    sql = jinja2.Template(model, undefined=jinja2.StrictUndefined).render(ref={"stg_orders": "data"}.get)
    assert [answer[0] for answer in database.answers(sql)] == [label for _text, label in ROWS]


@pytest.mark.parametrize("table", ["sales.orders", "x') }}{{ y"])
def test_the_table_is_a_models_name(run, table):
    with pytest.raises(InputError, match="the name of a model or seed"):
        run.export("dbt", table=table)


def test_dbt_builds_the_model(run, tmp_path):
    dbt = ROOT / ".venv" / "dbt" / "bin" / "dbt"
    if not dbt.exists():
        pytest.skip("dbt is not installed; `make test-all` installs it")
    warehouse = tmp_path / "warehouse.duckdb"
    with duckdb.connect(warehouse) as connection:
        connection.execute(f'create table raw_orders ("{COLUMN}" text, label text)')
        connection.executemany("insert into raw_orders values (?, ?)", ROWS)
    files = {
        "dbt_project.yml": {
            "name": "shop",
            "profile": "shop",
            "flags": {"send_anonymous_usage_stats": False},
        },
        "profiles.yml": {
            "shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": str(warehouse)}}}
        },
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    models = tmp_path / "models"
    models.mkdir()
    (models / "stg_orders.sql").write_text("select * from raw_orders")
    (models / "scored.sql").write_text(run.export("dbt", table="stg_orders"), newline="")
    # With the +, dbt builds stg_orders only if it understood the model's ref().
    built = subprocess.run(
        [dbt, "run", "--select", "+scored", "--profiles-dir", tmp_path],
        cwd=tmp_path,
        env=os.environ | {"DO_NOT_TRACK": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert built.returncode == 0, built.stdout + built.stderr
    with duckdb.connect(warehouse, read_only=True) as connection:
        assert connection.sql(f'select "{COLUMN}", prediction from scored').fetchall() == ROWS
