"""wise-pizza on retail.csv: python bench/comparisons_peer.py FILE SOLVER SEGMENTS.

It prints its segments as a JSON list, in its last line. Its other settings are the defaults.
"""

import json
import sys

import pandas as pd
from wise_pizza import explain_changes_in_totals


def main(path, solver, segments):
    table = pd.read_csv(path, keep_default_na=False)
    before, after = (table[table["quarter"] == quarter] for quarter in ("Q3", "Q4"))
    dimensions = ["department", "brand", "product_category", "income"]
    found = explain_changes_in_totals(
        before, after, dimensions, "sales", "purchases", max_segments=int(segments), solver=solver
    )
    named = [" and ".join(f"{k} = {v}" for k, v in each["segment"].items()) for each in found.segments]
    print(json.dumps([*zip(named, (float(each["total"]) for each in found.segments), strict=True)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
