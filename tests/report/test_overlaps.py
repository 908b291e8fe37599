"""What reports say where segments share rows."""

import re
from itertools import product

from test_plain_words import table
from test_summary import screen

from gaintree.report.page import report_html


def test_overlapping_segments_say_how_much_of_each_is_new(learn):
    yes = {("p", "p"): 90, ("p", "q"): 90, ("p", "r"): 90, ("q", "p"): 70, ("r", "p"): 70}
    groups = [(*cell, yes.get(cell, 5), 100 - yes.get(cell, 5)) for cell in product("pqr", repeat=2)]
    run = learn(table(["a", "b"], groups), max_conditions=1, positive="yes", cv=0)
    text = screen(run)
    assert re.search(r"300 +100\.0% .*a = p\n.*300 +66\.7% .*b = p\n", text)
    assert "New is the share of a segment" in text
    assert 'data-name="new">66.7%' in report_html(run.file, "en")
