"""The page's drop-downs lead where `predict` does."""

import pyarrow.csv
import pytest
from support import DATA

from gaintree.report.page.cases import case_form


def choice_of(cell, choices, is_number):
    """Reads the choices' words as a person would."""
    if cell is None:
        return choices.index("(missing)")
    if not is_number:
        return choices.index(cell)

    def holds(words):
        if words.startswith("("):
            above, up_to = map(float, words.strip("(]").split(", "))
            return above < cell <= up_to
        sign, number = words.split()
        return (cell > float(number)) == (sign == ">")

    return next(place for place, words in enumerate(choices) if holds(words))


@pytest.mark.parametrize("options", [{}, {"method": "id3", "max_depth": 4}])
def test_each_row_reaches_the_node_that_predict_gives(learn, options):
    reading = pyarrow.csv.ConvertOptions(strings_can_be_null=True)
    table = pyarrow.csv.read_csv(DATA / "penguins.csv", convert_options=reading)
    with learn(table, target="island", **options) as run:
        tree, form, rows = run.tree, case_form(run.tree, "en"), run.predict(table).to_pylist()
    assert len({row["node"] for row in rows}) > 2
    for row in rows:
        node = 0
        while "attribute" in (entry := form.nodes[node]):
            name, choices = form.fields[entry["attribute"]]
            is_number = not tree.attributes[entry["attribute"]].is_categorical
            if (child := entry["children"][choice_of(row[name], choices, is_number)]) is None:
                break
            node = child
        assert form.nodes[node]["answer"] == f"Node {row['node']} answers island = {row['prediction']}."
