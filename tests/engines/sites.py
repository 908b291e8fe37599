"""The places where a table can live, behind one face, and the comparison of two runs."""

from contextlib import closing
from itertools import count
from pathlib import Path

import duckdb
import pytest
from support import records

PASSWORD = "s3cret/p@ss:w?rd"
ENCODED_PASSWORD = "s3cret%2Fp%40ss%3Aw%3Frd"
_names = (f"table_{number}" for number in count(1))
_COMPARED = {
    "attributes": "attribute, role, kind, distinct_values, missing, reason",
    "nodes": "node, parent, branch, path, status, prediction, split_attribute, threshold, n, entropy",
    "label_counts": "node, attribute, value, label, n",
    "gains": "node, attribute, threshold, chosen, tied, gain, gain_ratio, gini",
    "confusion": "*",
    "metrics": "*",
}


class DuckDBSite:
    def __init__(self, folder):
        self._folder = folder

    def put(self, parquet):
        """Copy a Parquet file in, and return the arguments that make a run read it there."""
        name = next(_names)
        path = self._folder / f"{name}.duckdb"
        with closing(duckdb.connect(path)) as connection:
            connection.read_parquet(str(parquet)).to_table("data")
        return {"source": path, "table": "data"}


class PostgresSite:
    """Runs log in as `reader`, who has a password and no right but SELECT."""

    def __init__(self, admin, admin_url):
        self.admin = admin
        self.url = admin_url.replace("//postgres@", f"//reader:{ENCODED_PASSWORD}@")
        admin.execute(f"create role reader login password '{PASSWORD}'")
        admin.execute(
            "revoke all on database postgres from public; grant connect on database postgres to reader"
        )
        admin.execute("alter default privileges grant select on tables to reader")
        # Settings under which a careless client would go wrong.
        for setting in ("timezone = 'America/New_York'", "datestyle = 'German'", "extra_float_digits = -3"):
            admin.execute(f"alter role reader set {setting}")
        admin.execute("alter role reader set standard_conforming_strings = off")
        rules = Path(self.rows("show hba_file")[0][0])
        rules.write_text("host all reader 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
        admin.execute("select pg_reload_conf()")

    def put(self, parquet):
        name, rows = next(_names), duckdb.read_parquet(str(parquet))
        spelled = {"DOUBLE": "float8", "FLOAT": "real", "TINYINT": "smallint"}
        types = [spelled.get(str(kind), str(kind)) for kind in rows.types]
        columns = ", ".join(
            f"{quoted(column)} {kind}" for column, kind in zip(rows.columns, types, strict=True)
        )
        self.admin.execute(f"create table {name} ({columns})")
        text = parquet.with_suffix(".copy")
        rows.to_csv(str(text), header=False)
        with (
            self.admin.cursor().copy(f"copy {name} from stdin (format csv)") as copy,
            text.open("rb") as file,
        ):
            while chunk := file.read(1 << 20):
                copy.write(chunk)
        self.admin.execute(f"vacuum analyze {name}")
        return {"source": self.url, "table": f"public.{name}"}

    def rows(self, sql):
        return self.admin.execute(sql).fetchall()


class SparkSite:
    """With a URL, runs go through Spark Connect. Without, they are given a classic DataFrame."""

    def __init__(self, session, url=None):
        self.session, self.url = session, url

    def put(self, parquet):
        name = next(_names)
        self.session.sql(f"create table {name} using parquet location '{parquet}'")
        if self.url:
            return {"source": self.url, "table": name}
        self.session.table(name).createOrReplaceTempView("data")
        return {"source": self.session.table(name)}

    def rows(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def as_parquet(query, folder):
    path = folder / f"{next(_names)}.parquet"
    duckdb.sql(query).to_parquet(str(path))
    return path


def assert_same_run(run, expected):
    for table, columns in _COMPARED.items():
        ours, theirs = (
            each.sql(f"select {columns} from {table} order by all").fetchall() for each in (run, expected)
        )
        assert len(ours) == len(theirs), table
        for row, expected_row in zip(ours, theirs, strict=True):
            close = [
                pytest.approx(x, rel=1e-9, abs=1e-12) if isinstance(x, float) else x for x in expected_row
            ]
            assert list(row) == close, f"{table}: {row} != {expected_row}"


def assert_sql_finds_the_rows(run, site, most=40):
    """`nodes.query` and `rules.condition`, run where the rows are: in the server, or in the run file."""
    nodes = records(run, f"select node, n, query from nodes order by hash(node) limit {most}")
    weight = run.settings["weight_column"]
    factors = [name for name in (weight, run.settings["count"], run.settings["weight"]) if name]
    amount = f"coalesce(sum({' * '.join(factors)}), 0)" if factors else "count(*)"
    asked = [f"select {node['node']}, {amount} from ({node['query']}) as q" for node in nodes]
    expected = {node["node"]: node["n"] for node in nodes}
    if not weight:
        source = records(run, "select query from nodes where node = 0")[0]["query"]
        for rule in records(
            run, f"select node, n, condition from rules order by hash(node) limit {most // 4}"
        ):
            asked.append(
                f"select -1 - {rule['node']}, {amount} from ({source}) as q where {rule['condition']}"
            )
            expected[-1 - rule["node"]] = rule["n"]
    query = " union all ".join(asked)
    found = {
        node: float(n)
        for node, n in (run.sql(query).fetchall() if "data" in run.tables else site.rows(query))
    }
    assert found == pytest.approx(expected)


def everything_in(run):
    """All the text of the run file's tables, and the bytes of each file beside it."""
    tables = [row["name"] for row in records(run, "show tables")]
    text = "".join(str(run.sql(f"select * from {table}").fetchall()) for table in tables)
    files = [file.read_bytes().decode(errors="ignore") for file in run.path.iterdir() if file.is_file()]
    return "".join([text, str(run.path), *files])
