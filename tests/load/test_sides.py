"""Reading the two sides of a comparison: from two files, two periods or two arms."""

import random
from datetime import date, timedelta

import duckdb
import pytest
from support import write_csv

from gaintree import InputError
from gaintree.base.sql_builder import relation
from gaintree.base.tuning import Tuning
from gaintree.engines.duckdb import DuckDB
from gaintree.load import load
from gaintree.load.periods import period_named
from gaintree.options import Options
from gaintree.run.sides import positive_of


@pytest.fixture
def read(tmp_path):
    engines = []

    def read(source, **given):
        options = Options(**{"question": "change"} if isinstance(source, list) else {}, **given)
        engines.append(DuckDB(tmp_path / "scratch", options))
        return load(source, options, engines[-1])

    yield read
    for engine in engines:
        engine.close()


@pytest.fixture
def file(tmp_path):
    def file(name, text, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text.replace(" / ", "\n") + "\n", encoding=encoding)
        return path

    return file


def cells(table, *names):
    named = [table.named(name).value.as_(f"c{place}") for place, name in enumerate(names)]
    return table.engine.rows(
        "test", table.select_values().select(*named, append=False).from_(relation(table.rows))
    )


def side(table):
    return table.with_role("side").name, table.with_role("side").values


def features(table):
    return [column.name for column in table.features]


def notices(table):
    return " ".join(notice.say("en") for notice in table.notices)


ARMS = "arm,kind,y / Mail,a,yes / none,a,no / mail ,b,no / None,b,no / None,a,yes / call,b,yes / ,a,no"
ARMS += " / Mail,b,yes"


def test_only_two_arms_are_kept_with_the_control_first(read, file):
    table = read(file("t.csv", ARMS), treatment="ARM", control="none", treated="mail")
    assert side(table) == ("arm", ("None", "Mail"))
    assert [arm for (arm,) in cells(table, "arm")] == ["Mail", "None", "Mail", "None", "None", "Mail"]
    assert (features(table), table.row_count) == (["kind"], 6)
    assert "Left out 2 rows whose 'arm' is neither 'None' nor 'Mail'." in notices(table)


@pytest.mark.parametrize(
    ("column", "control", "values"),
    [("n = 1", 0, ("false", "true")), ("n::double", "1.0", ("1", "0")), ("n", False, ("0", "1"))],
)
def test_a_typed_arm_is_named_as_a_person_would(read, column, control, values):
    rows = duckdb.sql(
        f"select i % 3 as x, i % 5 = 0 as y, {column} as arm from range(20) t(i), (select i % 2) u(n)"
    )
    table = read(rows, treatment="arm", control=control)
    assert (side(table), table.target.name) == (("arm", values), "y")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"control": "no"}, "--control 'no' is not a value of 'arm', which has 'Mail', 'None', 'call'."),
        ({"control": "none"}, "Add --treated with a value of 'arm'"),
        ({}, "Add --control with a value of 'arm'"),
        ({"control": "none", "treated": "NONE"}, "--control and --treated both name 'None'."),
        ({"control": "none", "treated": "call", "na": "y=yes"}, "No row of 'call' has a value of 'y'"),
        ({"control": "none", "target": "arm"}, "'arm' can't be both --treatment and --target."),
        ({"control": "none", "first": "arm"}, "'arm' can't be both --treatment and --first."),
    ],
)
def test_a_side_that_is_not_there_gets_one_message(read, file, given, message):
    with pytest.raises(InputError) as error:
        read(file("t.csv", ARMS), treatment="arm", **{"target": "y"} | given)
    assert message in str(error.value)


def test_a_last_column_of_dates_is_the_period_and_not_the_target(read, file):
    path = file("t.csv", "kind,y,day / a,1,2024-01-01 / b,0,2024-01-01 / a,0,2024-01-02 / b,1,2024-01-02")
    table = read(path, period="day", from_=date(2024, 1, 1), to="2024-01-02")
    assert (features(table), table.target.name) == (["kind"], "y")


def test_what_an_arm_is_computed_from_is_no_attribute(read, file):
    path = file("t.csv", "dose,kind,y / 0,a,1 / 5,a,0 / 0,b,0 / 7,b,1")
    table = read(path, derive="dosed=dose > 0", treatment="dosed", control="false", target="y")
    assert (side(table), features(table)) == (("dosed", ("false", "true")), ["kind"])


@pytest.mark.parametrize(
    ("outcomes", "given", "kind"),
    [
        ("0101", {}, "categorical"),
        ("0101", {"total": True}, "numeric"),
        ("1253", {}, "numeric"),
        ("1251", {"positive": "5"}, "categorical"),
        ("ynyn", {"total": True}, "categorical"),
    ],
)
def test_a_few_numbers_are_amounts_unless_they_are_0_and_1(read, tmp_path, outcomes, given, kind):
    path = write_csv(
        tmp_path / "t.csv", ["q", "x", "y"], zip("aabb" * 2, "uv" * 4, outcomes * 2, strict=True)
    )
    assert read(path, period="q", from_="a", to="b", **given).target.kind == kind


def test_the_positive_class_says_yes_even_if_no_is_rarer(read, file):
    asked = {"period": "q", "from_": "a", "to": "b"}
    table = read(file("t.csv", "q,x,y / a,u,是 / a,v,是 / b,u,否 / b,v,是"), **asked)
    assert positive_of(table, Options(**asked)) == "是"
    table = read(file("t.csv", "q,x,y / a,u,won / a,v,won / b,u,lost / b,v,won"), **asked)
    with pytest.raises(InputError, match=r"with --positive\. It has 'lost', 'won'"):
        positive_of(table, Options(**asked))


def test_sums_keep_their_products_but_not_their_customers_or_a_count(read, tmp_path):
    rows = [
        (q, 100 + i, f"item {i}", f"c{i}", 1 + i % 3, i % 7)
        for q in "ab"
        for i in range(60 + 10 * (q == "b"))
    ]
    path = write_csv(tmp_path / "t.csv", ["q", "store_id", "item", "customer_id", "n", "sales"], rows)
    table = read(path, period="q", from_="a", to="b", total=True)
    assert (features(table), table.with_role("count")) == (["store_id", "item", "n"], None)


@pytest.mark.parametrize(
    ("texts", "name", "start", "end"),
    [
        (["2024", "2024年"], "2024", date(2024, 1, 1), date(2025, 1, 1)),
        (["2024-Q4", "2024q4", "Q4 2024", "2024年第四季度"], "2024-Q4", date(2024, 10, 1), date(2025, 1, 1)),
        (["2024-02", "2024/2", "Feb 2024", "２０２４年2月"], "2024-02", date(2024, 2, 1), date(2024, 3, 1)),
        (
            ["2024-02-29", "2024年2月29日", "2024-02-29 00:00:00"],
            "2024-02-29",
            date(2024, 2, 29),
            date(2024, 3, 1),
        ),
    ],
)
def test_periods_are_named_in_the_usual_ways(texts, name, start, end):
    assert set(map(period_named, texts)) == {(name, start, end)}
    assert not any(map(period_named, ["Q3", "2024-13", "2023-02-29", "2024-Q5", "week 2024", "9999"]))


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    """Eight rows a day for 15 months. `plan` swings from 5% new to 95% new in October 2024."""
    rows, chance = [], random.Random(1)
    for n in range(456 * 8):
        day = date(2024, 1, 1) + timedelta(n // 8)
        shipped = day + timedelta(200 if n % 500 == 0 else chance.randrange(4))
        is_new = chance.random() < (0.95 if day >= date(2024, 10, 1) else 0.05)
        week, plan = f"W{day.isocalendar().week}", ["old", "new"][is_new]
        rows.append(
            (f"{day:%d/%m/%Y} 23:59", f"{day:%B}", week, shipped, plan, int(is_new), chance.randrange(2))
        )
    header = ["ordered", "month", "week", "shipped", "plan", "is_new", "y"]
    return write_csv(tmp_path_factory.mktemp("orders") / "orders.csv", header, rows)


def test_what_restates_a_quarter_is_no_attribute_but_a_shift_of_mix_is(read, orders):
    table = read(orders, period="ordered", from_="2024q3", to="2024-Q4")
    assert (side(table), table.row_count) == (("period(ordered)", ("2024-Q3", "2024-Q4")), 184 * 8)
    assert features(table) == ["plan", "is_new", "weekday(ordered)", "weekday(shipped)"]
    assert [each.name for each in table.columns if each.role == "ignored"] == [
        "ordered",
        "month",
        "week",
        "shipped",
    ]


def test_a_total_of_an_unfinished_period_gets_a_notice(read, orders):
    told = notices(read(orders, period="ordered", from_=2024, to=2025, total=True))
    assert "cover only part of 2025" in told
    assert "part of 2024" not in told


def test_a_month_is_an_attribute_between_years_or_when_asked_for(read, orders):
    assert {"month", "month(ordered)"} <= {*features(read(orders, period="ordered", from_=2024, to=2025))}
    assert "week" in features(read(orders, period="ordered", from_="2024-03", to="2024-05", use="week"))


@pytest.mark.parametrize(
    ("earlier", "message"),
    [
        ("2023-Q4", "No date in 'ordered' lies in 2023-Q4. Its dates run from 2024-01-01 to 2025-03-31."),
        ("2024", "--from 2024 and --to 2024-Q4 overlap"),
        ("Q3", "'ordered' holds dates, so --from and --to are periods."),
    ],
)
def test_a_period_that_the_dates_lack_gets_one_message(read, orders, earlier, message):
    with pytest.raises(InputError, match=message):
        read(orders, period="ordered", from_=earlier, to="2024-Q4")


@pytest.mark.parametrize("tuning", [Tuning(), Tuning(large_file_bytes=1)])
def test_two_files_are_each_read_in_their_own_way(read, file, tuning):
    before = file(
        "一月/sales.csv",
        "city,price,zip,y / 北京,1.5,02134,yes / Oslo,2.25,10001,no / Oslo,3,10001,no",
        "gbk",
    )
    after = file("二月/sales.csv", "Y;zip;price;city / no;10001;1.234,5;OSLO / yes;10001;2,5;北京")
    table = read([before, after], tuning=tuning, lang="en")
    assert side(table) == ("period", ("一月", "二月"))
    assert cells(table, "period", "city", "price", "zip", "y") == [
        ("一月", "北京", 1.5, "02134", "yes"),
        ("一月", "Oslo", 2.25, "10001", "no"),
        ("一月", "Oslo", 3, "10001", "no"),
        ("二月", "Oslo", 1234.5, "10001", "no"),
        ("二月", "北京", 2.5, "10001", "yes"),
    ]


def test_one_file_shows_the_language_of_the_others_encoding(read, file):
    text = "日期,浏览器,渠道,购买" + " / 2024-01-01,Safari,search,yes / 2024-01-02,Edge,advert,no" * 40
    assert read([file("a.csv", text, "gbk"), file("b.csv", text)]).target.name == "购买"


def test_one_file_settles_the_order_of_the_others_dates(read, file):
    before = file("a.csv", ",joined,x,y / 0,25/01/2020,u,1 / 1,01/02/2021,v,0")
    after = file("b.csv", ",joined,x,y / 0,03/04/2020,u,1 / 1,01/02/2021,v,0")
    table = read([before, after])
    assert cells(table, "joined")[2] == (date(2020, 4, 3),)
    assert features(table) == ["joined", "x"]


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ("x,cost,y / u,$1,yes", r"different columns. \S*a.csv lacks 'cost'. \S*b.csv lacks 'price'."),
        ("x,price,y", r"b.csv has no rows, so there is nothing to compare."),
        ("x,price,y / u,€1,yes / v,€2,no", r"'price' mixes \$ in \S*a.csv with € in \S*b.csv."),
        ("x,price,y / u,$1,1 / v,$2,0", "The two sides share no value of 'y'"),
    ],
)
def test_files_that_cant_be_compared_get_one_message(read, file, after, message):
    with pytest.raises(InputError, match=message):
        read([file("a.csv", "x,price,y / u,$1,yes / v,$2,no"), file("b.csv", after)])


def test_an_ignored_column_may_be_in_one_file_only(read, file):
    files = [file("a.csv", "x,y / u,1 / v,0"), file("b.csv", "x,y,note / u,1,hi / v,1,ho")]
    table = read(files, ignore="note")
    assert (features(table), table.target.name, side(table)) == (["x"], "y", ("period", ("a", "b")))
