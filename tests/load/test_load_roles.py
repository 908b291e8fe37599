"""Identifiers, the target, and the options about columns."""

import random

import pyarrow as pa
import pytest
import sqlglot
from load_support import coded, column, names, rows, said
from sqlglot import exp
from support import SHARED, shared

from gaintree.base.errors import InputError
from gaintree.base.names import match_column
from gaintree.load import describe
from gaintree.options import Options


def table_with(name, values):
    lines = [f"{value},{'ab'[place % 2]},{'pq'[place % 3 > 0]}" for place, value in enumerate(values)]
    return "\n".join([f"{name},other,label", *lines, ""])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("编号", [1, 2, 3, 6, 7, 10, 14]),
        ("ID", [1, 2]),
        ("PassengerId", [892, 17, 340]),
        ("customerID", ["7590-VHVEG", "5575-GNVDE", "3668-QPYBK"]),
        ("", [0, 4, 9]),
        ("Unnamed: 0", [3, 1, 8]),
        ("n", random.Random(0).sample(range(1, 31), 30)),
        ("n", range(5000, 5300)),
        ("Day", [f"D{day}" for day in range(1, 15)]),
        ("Day", ["D1", "D2", "D3", "D4", "D5"]),
        ("anything", ["x8", "x9", "x10"]),
        ("样本", [1, 2, 3, 4]),
        ("Sample", range(101, 109)),
        ("编 号", [1, 2, 3, 4]),
        ("customer_id", [f"C{number % 60}" for number in range(600)]),
        ("customer_id", [number % 60 for number in range(600)]),
        ("ticket", [f"T{number % 70}" for number in range(100)]),
    ],
)
def test_identifiers_are_set_aside_until_asked_for(read, name, values):
    text = table_with(name, values)
    first = read(text).columns[0]
    assert first.role == "ignored"
    assert "identifier" in first.reason.say("en")
    assert read(text, use=[first.name]).columns[0].role == "feature"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("密度", [number / 97 for number in range(1, 18)]),
        ("age", range(20, 37)),
        ("amount_paid", random.Random(0).sample(range(10**6), 300)),
        ("x", [1, 2, 3, 4]),
        ("colour", ["red", "green", "blue"]),
        ("store_id", [f"S{number % 40}" for number in range(400)]),
        ("index", [number % 60 for number in range(600)]),
        ("grade", ["a1", "a2", "a3", "a1"]),
        ("model", ["A1", "B2", "C3"]),
        ("store_id", [1, 2, 3] * 9),
        ("day", [f"2024-01-{day:02}" for day in range(1, 29)]),
    ],
)
def test_measurements_and_tiny_tables_keep_their_features(read, name, values):
    assert names(read(table_with(name, values)), "ignored") == []


def test_a_numbering_that_is_the_only_feature_is_kept(read):
    table = read("id,x,y\n" + "".join(f"{x + 1},{x},{x % 2}\n" for x in range(2000)))
    assert names(table, "feature") == ["x"]


def test_a_target_that_is_no_class_is_refused(read):
    text = "name,sold,price\n" + "".join(f"n{n},{'yn'[n % 2]},{n * 1.5}\n" for n in range(40))
    with pytest.raises(InputError, match=r"an identifier.*could be 'sold'\..*--categorical 'name'"):
        read(text, target="name")
    assert len(read(text, categorical=["price"]).target.values) == 40
    assert read(text, ignore=["price"], use=["name"]).target.name == "sold"


def test_limits(read):
    with pytest.raises(InputError, match="limit is 256 classes"):
        read("x,y\n" + "".join(f"a,c{n % 300}\n" for n in range(900)))
    with pytest.raises(InputError, match=r"45,000 different values.*--ignore 'x'"):
        read("x,y\n" + "".join(f"v{n % 45_000},c{n % 2}\n" for n in range(135_000)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "chrun"}, "no column 'chrun'; did you mean 'Churn'"),
        ({"ignore": ["zzz"]}, "The columns are 'a', 'Churn'"),
        ({"ignore": ["a"], "use": ["A"]}, "both --ignore and --use"),
        ({"numeric": ["churn"]}, "has to hold numbers"),
        ({"numeric": ["a"]}, "'blue'"),
        ({"ignore": ["a"]}, "No column is left"),
    ],
)
def test_options_that_make_no_sense(read, options, message):
    with pytest.raises(InputError, match=message):
        read("a,Churn\nred,p\nblue,q\n", **options)


def test_names_match_in_any_case_only_if_unambiguous():
    assert match_column("churn", ["Churn", "x"]) == "Churn"
    with pytest.raises(InputError):
        match_column("ab", ["Ab", "aB"])


def test_describe_sends_standard_sql_without_identifiers(local):
    rows = sqlglot.parse_one(
        "select 'secret' || n as customer, n % 2 = 0 as even, n * 0.5 as half, [n] as list, "
        "case when n > 0 then n % 3 * 1.0 end as label from range(30) as numbers(n)",
        "duckdb",
    )
    types = [
        ("customer", "text"),
        ("even", "boolean"),
        ("half", "float"),
        ("list", None),
        ("label", "number"),
    ]
    table = describe(local, rows, types, Options())
    for statement in local.log:
        assert not list(sqlglot.parse_one(statement.sql, "duckdb").find_all(exp.Anonymous))
        assert "secret1" not in statement.sql
    assert names(table, "ignored") == ["customer", "list"]
    assert (table.row_count, column(table, "half").finite_range) == (29, (0.5, 14.5))
    assert coded(table, "label")[:3] == ["1", "2", "0"]
    assert coded(table, "even")[:2] == ["false", "true"]


@pytest.mark.parametrize(
    "name", sorted(path.name for path in SHARED.glob("datasets/clean/*")) or ["iris.csv"]
)
def test_no_column_of_a_clean_dataset_is_set_aside(read, name):
    table = read(shared(f"datasets/clean/{name}"), target="Admit" if name == "admissions.csv" else None)
    # One has a count column, and one a patient who is 455 years old.
    assert (names(table, "ignored"), len(table.notices)) == (
        [],
        name in ("admissions.csv", "hypothyroid.csv"),
    )


@pytest.mark.parametrize(
    ("name", "target", "row_count", "ignored", "numeric"),
    [
        ("Telco-Customer-Churn.csv", "Churn", 7043, ["customerID"], 4),
        ("titanic.csv", "Survived", 891, ["PassengerId", "Name", "Ticket", "Cabin"], 5),
        ("adult-no-header.csv", "column15", 16281, [], 6),
        ("bank.csv", "y", 4521, [], 7),
        ("car.arff", "class", 1728, [], 0),
        ("hypothyroid.arff", "class", 3772, [], 7),
    ],
)
def test_files_as_published(read, name, target, row_count, ignored, numeric):
    table = read(shared(f"datasets/as-published/{name}"), target=target)
    assert (table.row_count, names(table, "ignored")) == (row_count, ignored)
    assert sum(feature.kind == "numeric" for feature in table.features) == numeric
    if target == "Churn":
        assert table.target.values == ("No", "Yes")
        assert (column(table, "TotalCharges").kind, column(table, "TotalCharges").missing) == ("numeric", 11)


def test_a_mostly_empty_last_column_is_the_target_only_if_named(read):
    text = "a,y,other,note\nu,p,,\nv,q,x,odd\nu,p,,\n"
    with pytest.raises(InputError, match=r"'note', is empty in 2 of 3 rows.*--target; it could be 'y'"):
        read(text)
    assert read(text, target="note").row_count == 1


def test_an_empty_label_in_a_typed_source_is_no_label(read, read_like):
    frame = pa.table({"a": list("uvuvu"), "y": ["p", "", "q", None, "p"]})
    trained = read(frame)
    for table in (trained, read_like(frame, trained)):
        assert rows(table) == [("u", "p"), ("u", "q"), ("u", "p")]
        assert table.target.values == ("p", "q")
        assert "Left out 2 rows" in said(table)


@pytest.mark.parametrize(
    ("values", "notice"),
    [
        (["red", "-", "red", "blue"], "lone dash is read as missing in 'x'"),
        (["red", "—", "red", "blue"], "lone dash"),
        (["清晰", "清 晰", "清晰", "模糊"], "'清 晰' and '清晰' differ only in spaces"),
        ([0, 1, 2, 1], "--categorical 'x'"),
        (["+", "-", "+", "-"], None),
        (["++", "-", "trace", "-"], None),
        (["x", "-", "x", "-"], None),
        ([0, 1, 0, 1], None),
        ([20, 30, 40, 30], None),
        ([0, 1, 2] * 40, None),
    ],
)
def test_doubtful_values_get_a_notice(read, values, notice):
    table = read(table_with("x", values))
    assert notice in said(table) if notice else not table.notices


def test_typed_text_that_holds_numbers_gets_a_notice(read):
    frame = pa.table(
        {"x": [" ", *(f"{n}.5" for n in range(29))], "a": list("uv") * 15, "y": list("pqq") * 10}
    )
    assert "--numeric 'x'" in said(read(frame))
    assert "stored as text" not in said(read(frame, numeric=["x"]))
