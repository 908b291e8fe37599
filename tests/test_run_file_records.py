"""A run file answers a repeated question from memory."""

from support import DATA


def test_a_short_answer_is_read_once_and_each_caller_gets_its_own_rows(learn):
    file = learn(DATA / "weather.csv").file
    query = "select uuid() as drawn, ? as given"
    [first] = file.records(query, ["a"])
    drawn = first.pop("drawn")
    assert file.records(query, ["a"]) == [{"drawn": drawn, "given": "a"}]
    assert file.records(query, ["b"])[0]["given"] == "b"
    long = "select uuid() as drawn from range(1000)"
    assert file.records(long) != file.records(long)
