"""--query over files, each of which is a table under its stem."""

import duckdb
import pytest
from support import command, records, write_csv

from gaintree.errors import InputError

JOIN = 'select price, placed, plan, churned from orders join "my customers" using (customer) order by price'


@pytest.fixture
def files(tmp_path):
    orders = tmp_path / "orders.csv"
    orders.write_text(
        "Orders of 2024\ncustomer;price;placed;note\n"
        "007;1,5;31/01/2024;1\n 008;2,5;01/02/2024;x\n009;9,5;NA;2\n"
    )
    rows = [("007", "黄金", "no"), ("008", "黄金", "no"), ("009", "黄金", "yes")]
    customers = write_csv(tmp_path / "my customers.csv", ["customer", "plan", "churned"], rows)
    return [orders, customers]


def test_each_file_is_read_as_usual(learn, files, tmp_path):
    run = learn(files, query=JOIN, prefer=["price"])
    assert [tuple(map(str, row)) for row in run.sql("from data").fetchall()] == [
        ("1.5", "2024-01-31", "黄金", "no"),
        ("2.5", "2024-02-01", "黄金", "no"),
        ("9.5", "None", "黄金", "yes"),
    ]
    assert any("orders.csv: The dates in 'placed' are read day first." in each for each in run.notices)
    assert run.predict(files, query=JOIN).select("prediction").fetchall() == [("no",), ("no",), ("yes",)]
    later = write_csv(tmp_path / "later.csv", ["price"], [["1,250"]])
    assert run.predict(later).select("prediction").fetchall() == [("no",)]


def test_one_file_of_any_format(learn, tmp_path):
    duckdb.sql("select i as x, i % 2 as y from range(9) as numbers(i)").to_parquet(
        str(tmp_path / "t.parquet")
    )
    run = learn(tmp_path / "t.parquet", query="select x // 2 as half, y from t where x < 4; -- few")
    assert records(run, "select sum(half) as total, count(*) as n from data") == [{"total": 2, "n": 4}]


def test_the_command_takes_several_files_and_knows_their_folder_again(files, tmp_path):
    for _ in range(2):
        done = command("run", *files, "--query", JOIN, "--no-report", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert [folder.name for folder in (tmp_path / "out").iterdir() if folder.is_dir()] == ["orders"]


def test_a_stray_word_in_the_result_is_named(learn, tmp_path):
    rows = [("about 7" if i == 3 else i * 1.5, i % 2) for i in range(30)]
    source = write_csv(tmp_path / "t.csv", ["x", "y"], rows)
    with pytest.raises(InputError, match="'about 7' in 'x'"):
        learn(source, query="from t")


@pytest.mark.parametrize(
    ("query", "complaint"),
    [
        (None, "need a --query"),
        ("from customers", "Its tables are 'orders', 'my customers'"),
        ("select 1; select 2", "one SELECT"),
        ("drop table orders", "--query failed"),
    ],
)
def test_refusals(learn, files, query, complaint):
    with pytest.raises(InputError, match=complaint):
        learn(files, query=query)


def test_two_files_of_one_stem_or_a_server_among_files(learn, files, tmp_path):
    with pytest.raises(InputError, match="both be the table"):
        learn([files[0], tmp_path / "Orders.parquet"], query="from orders")
    with pytest.raises(InputError, match="A server is a source by itself"):
        learn([files[0], f"postgresql:///shop?host={tmp_path}"], query="from orders")
