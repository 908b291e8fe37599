"""A comparison's exported SQL gives each row the segment and the effect that `predict` gives it."""

import pyarrow as pa
import pytest

GAINS = {"it's ${new} 新": 30, "loyal\\": -10, None: 10}


def test_each_engine_agrees_with_predict(learn, database):
    rows = [
        {"customer": customer, "arm": arm, "bought": bought, "n": 100 * n}
        for customer, gain in GAINS.items()
        for arm, rate in (("control", 20), ("treated", 20 + gain))
        for bought, n in (("yes", rate), ("no", 100 - rate))
    ]
    run = learn(
        pa.Table.from_pylist(rows), target="bought", treatment="arm", control="control", count="n", cv=None
    )
    database.fill(["customer"], ["text"], [[customer] for customer in GAINS])
    names, found = database.run(run.export("sql", dialect=database.dialect))
    assert names[-3:] == ["segment", "effect", "node"]
    predicted = run.predict(pa.table({"customer": list(GAINS)}))
    assert predicted["effect"].to_pylist() == pytest.approx([gain / 100 for gain in GAINS.values()])
    assert [row[1:] for row in sorted(found)] == [
        pytest.approx(tuple(row.values())) for row in predicted.to_pylist()
    ]
