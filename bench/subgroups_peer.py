"""pysubgroup's beam search: python bench/subgroups_peer.py TRAIN TEST POSITIVE TOP CONDITIONS.

It prints, as JSON, whether any of the top subgroups holds each test row: first with numbers in the library's
default intervals, and then with thresholds. The search maximises the very figure that the benchmark measures,
for one subgroup. Its other settings are the defaults.
"""

import json
import sys

import numpy as np
import pandas as pd
import pysubgroup as ps


def read(path):
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    text = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    return table.astype(dict.fromkeys(text, object))


def main(train_path, test_path, positive, top, conditions):
    train, test = read(train_path), read(test_path)
    target = train.columns[-1]
    train[target] = train[target].astype(str) == positive
    covered = []
    for intervals_only in (True, False):
        task = ps.SubgroupDiscoveryTask(
            train,
            ps.BinaryTarget(target, True),
            ps.create_selectors(train, intervals_only=intervals_only, ignore=[target]),
            qf=ps.StandardQF(0.5),
            result_set_size=int(top),
            depth=int(conditions),
        )
        found = ps.BeamSearch().execute(task).to_descriptions()
        covered.append(np.any([subgroup.covers(test) for _quality, subgroup in found], axis=0).tolist())
    print(json.dumps(covered))


if __name__ == "__main__":
    main(*sys.argv[1:])
