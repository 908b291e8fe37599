"""What could be read in two ways: decimal marks, date orders, centuries, and codes that look like figures."""

from datetime import date

import duckdb
import pytest
from load_support import cells, column, one_column, said, stored
from sqlglot import exp

from gaintree.load.cells.stored import read_as_trained

DOTS = ["950,50", "1.250,00", "800", "12.500"]
COMMAS = ["950.50", "1,250", "800", "12,500"]


@pytest.mark.parametrize(
    ("trained", "texts", "expected", "odd"),
    [
        (DOTS, ["12.500", "20.000"], [12500, 20000], None),
        (DOTS, ["12.500", "1.5"], [12500, 1.5], "1.5"),
        (COMMAS, ["12,500", "20,000", "12,50"], [12500, 20000, 12.5], "12,50"),
        (COMMAS, ["12,500", "800", "900", "12,50"], [12500, 800, 900, 12.5], "12,50"),
        (["800", "950"], ["12,500", "20,000", "12,50"], [12500, 20000, 12.5], "12,50"),
        (COMMAS, ["0,5", "2,25", "1,125"], [0.5, 2.25, 1.125], None),
        (["25/12/2023"], ["01/02/2024", "02/13/2024"], [date(2024, 2, 1), date(2024, 2, 13)], "02/13/2024"),
        (
            ["25/12/2023"],
            ["01/02/2024", "02/13/2024", "02/14/2024"],
            [date(2024, 1, 2), date(2024, 2, 13), date(2024, 2, 14)],
            None,
        ),
        (["15/03/55", "15/06/01"], ["01/02/60", "01/02/05"], [date(1960, 2, 1), date(2005, 2, 1)], None),
        (["1940-03-15", "1990-01-01"], ["15/03/45"], [date(1945, 3, 15)], None),
    ],
)
def test_a_later_file_is_read_as_training_was(read, read_like, trained, texts, expected, odd):
    table = read_like(one_column(texts), read(one_column(trained, ";")))
    assert cells(table, "x") == expected
    assert f"'{odd}' is not written as in training" in said(table) if odd else "training" not in said(table)


def test_a_dot_between_semicolons_is_thousands_only_beside_whole_numbers(read):
    text = one_column(["1.250", "950"], ";")
    table = read(text)
    assert cells(table, "x") == [1250, 950]
    assert "'1.250' is read as thousands. If it is a fraction, add --decimal point" in said(table)
    assert cells(read(text, decimal="point"), "x") == [1.25, 950]
    assert cells(read(one_column(["1.250", "2.500"], ";")), "x") == [1.25, 2.5]
    assert cells(read("x;z;y\n1.250;0.5;p\n950;1;q\n"), "x") == [1.25, 950]


@pytest.mark.parametrize(
    ("texts", "years"),
    [
        (["15/03/55", "15/03/70", "15/06/01"], [1955, 1970, 2001]),
        (["15/03/55", "15/03/60"], [1955, 1960]),
        (["15/03/25", "15/03/50", "15/03/75", "15/03/97"], [1925, 1950, 1975, 1997]),
        (["15/03/20", "15/03/45"], [2020, 2045]),
        (["15-Mar-99", "15-Mar-24"], [1999, 2024]),
        (["15/03/1912", "15/03/14"], [1912, 1914]),
    ],
)
def test_two_digit_years_keep_the_span_short(read, texts, years):
    table = read(one_column(texts))
    assert [day.year for day in cells(table, "x")] == years
    assert f"from {years[0]} to {years[-1]}" in said(table)


@pytest.mark.parametrize(
    "texts",
    [
        ["3.1", "3.10", "3.9"],
        ["10.100.200.101", "192.168.100.200"],
        ["10.100.200.101", "192.168.100.200", "10.0.0.1"],
        ["2009-10", "2010-11", "2011-12"],
        ["1999-00", "2000-01"],
    ],
)
def test_codes_that_look_like_figures_are_categories(read, texts):
    assert cells(read(one_column(texts * 2)), "x") == texts * 2


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["3.1", "3.10", "3.75"], "numeric"),
        (["3.10", "3.20", "4.15"], "numeric"),
        (["1.100.200.150", "2.300.400.500"], "numeric"),
        (["2009-10", "2009-11", "2009-12"], "date"),
    ],
)
def test_figures_that_only_resemble_such_codes(read, texts, kind):
    assert column(read(one_column(texts)), "x").kind == kind


@pytest.mark.parametrize("write", [str, "{:,}".format])
def test_long_whole_numbers_keep_their_digits(read, write):
    wholes = [9007199254740993, 12345678901234567, 5, -(10**30) - 1]
    assert cells(read(one_column(map(write, wholes))), "x") == wholes


def test_no_notice_quotes_a_column_that_is_not_used(read):
    assert said(read('id,a,y\n"1,250",u,p\n"3,500",v,q\n', ignore=["a"], use=["id"]))
    assert not said(read('id,a,y\n"1,250",u,p\n"3,500",v,q\n'))


@pytest.mark.parametrize(
    ("trained", "texts", "odd"),
    [
        (DOTS, ["12.500", "7", " ", "soon"], "1.5"),
        (["12%", "50%"], ["7.5%", "0.5", "NA"], "7,5%"),
        (["1.5 kg", "2 kg"], ["3kg", "$1,200"], "1,5 kg"),
        (["15/03/55", "15/06/01"], ["01/02/60", "2001-02-03", "", "infinity"], "02/13/60"),
    ],
)
def test_the_stored_reading_agrees_with_a_later_file_or_fails(read, read_like, trained, texts, odd):
    def raw(text):
        cell = read_as_trained(exp.convert(text), stored(table)[0])
        return duckdb.execute(exp.select(cell).sql("duckdb")).fetchall()[0][0]

    table = read(one_column(trained, ";"))
    assert list(map(raw, texts)) == cells(read_like(one_column(texts), table), "x")
    with pytest.raises(duckdb.Error, match="not written as in training"):
        raw(odd)
