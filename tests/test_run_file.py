"""The run file's contract: its names, its comments, and which files open."""

import shutil
from pathlib import Path

import duckdb
import numpy as np
import pytest
from support import DATA, ROOT, records

import gaintree
from gaintree import InputError

CONTRACT = {
    "attributes": "attribute role kind distinct_values missing reason",
    "nodes": "node parent depth branch path status n prediction entropy split_attribute "
    "threshold reason query",
    "node_labels": "node label n",
    "value_counts": "node attribute value n",
    "label_counts": "node attribute value label n",
    "entropies": "node attribute value entropy",
    "weights": "node attribute value weight",
    "gains": "node attribute threshold conditional_entropy gain split_info gain_ratio gini chosen tied",
    "rules": "node rule condition prediction n share confidence positive_rate lift",
    "metrics": "evaluated_on metric label value",
    "confusion": "evaluated_on actual predicted n",
    "queries": "step sql seconds",
    "run": "key value",
    "data": "编号 色泽 根蒂 敲声 纹理 肚脐 触感 好瓜",
}


def test_it_stands_alone_with_every_table_commented(learn, tmp_path):
    source = Path(shutil.copy(DATA / "watermelon.csv", tmp_path))
    run = learn(source)
    source.unlink()
    with duckdb.connect(shutil.copy(run.file.path, tmp_path), read_only=True) as client:
        for table, columns in CONTRACT.items():
            assert client.table(table).columns[: len(columns.split())] == columns.split()
            assert client.table(table).fetchall()
        comments = "select comment from duckdb_tables union all select comment from duckdb_views"
        assert all("ne row " in comment for (comment,) in client.execute(comments).fetchall())
        assert (
            client.execute("select tags from duckdb_databases").fetchone()[0]["storage_version"] == "v1.4.0+"
        )


def test_a_small_table_gives_a_small_file(learn):
    assert learn(DATA / "watermelon.csv").file.path.stat().st_size < 1_000_000


def test_a_large_table_is_still_compressed(learn):
    rng = np.random.default_rng(0)
    frame = {f"x{place}": rng.integers(10_000, size=100_000) / 100 for place in range(20)}
    run = learn(frame | {"label": rng.random(100_000) < 0.5}, max_depth=0)
    assert run.file.path.stat().st_size < sum(column.nbytes for column in frame.values())


@pytest.mark.parametrize("method", ["auto", "id3", "c45"])
def test_its_tables_add_up(learn, method):
    run = learn(DATA / "penguins.csv", method=method)
    identities = [
        """select sum(child.n) - max(nodes.n)
           from nodes child join nodes on nodes.node = child.parent group by nodes.node""",
        """select sum(value_counts.n) - max(nodes.n)
           from value_counts join nodes using (node) group by node, attribute""",
        "select sum(weight) - 1 from weights group by node, attribute",
        "select sum(share) - 1 from rules",
        "select gain - known_share * (known_entropy - conditional_entropy) from gains",
        """select sum(weight * entropy) - max(conditional_entropy)
           from weights positional join (select entropy from entropies) join gains using (node, attribute)
           group by node, attribute""",
    ]
    for identity in identities:
        assert max(abs(difference) for (difference,) in run.sql(identity).fetchall()) < 1e-9


def test_entropies_are_duckdbs_own(learn):
    run = learn(DATA / "watermelon.csv")
    for node in records(run, "from nodes where n > 0"):
        assert run.sql(f"select entropy(好瓜) from ({node['query']})").fetchall() == [
            (pytest.approx(node["entropy"]),)
        ]


def test_queries_grow_with_depth_not_with_nodes(learn):
    run = learn(DATA / "penguins.csv", method="id3")
    assert len(records(run, "from queries where step like 'level%'")) <= 3 * run.tree.depth.max()


def test_the_example_of_id3_in_sql_gives_the_stored_gains(learn):
    run = learn(DATA / "watermelon.csv")
    worked = run.sql((ROOT / "sql" / "examples" / "id3.sql").read_text("utf-8")).fetchall()
    stored = run.sql(
        "select attribute, conditional_entropy, gain from gains where node = 0 order by gain desc"
    )
    assert worked == [pytest.approx(row, abs=1e-12) for row in stored.fetchall()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("update run set value = '99' where key = 'format_version'", "newer gaintree"),
        ("drop table run", "not a gaintree run file"),
        ("delete from run", "not a gaintree run file"),
    ],
)
def test_other_files_are_refused(learn, tmp_path, change, message):
    copy = shutil.copy(learn(DATA / "weather.csv").file.path, tmp_path)
    with duckdb.connect(copy) as client:
        client.execute(change)
    with pytest.raises(InputError, match=message):
        gaintree.open(copy)


def test_a_csv_is_no_run_file():
    with pytest.raises(InputError, match="not a gaintree run file"):
        gaintree.open(DATA / "weather.csv")
