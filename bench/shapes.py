"""Write a table of an awkward shape as Parquet: python shapes.py OUT SHAPE SIZE."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from workloads import make_table


def with_gaps(rows: int) -> pa.Table:
    """10 columns, each with 20% missing."""
    table, rng = make_table(rows, 5, 5), np.random.default_rng(0)
    columns = {
        name: pa.array(table[name].to_numpy(), mask=rng.random(rows) < 0.2)
        for name in table.column_names[:-1]
    }
    return pa.table({**columns, "label": table["label"]})


def wide(columns: int) -> pa.Table:
    """1,000 rows, with half the columns text and half numbers."""
    return make_table(1000, columns // 2, columns - columns // 2 - 1)


def many_kinds(values: int, classes: int) -> pa.Table:
    """100,000 rows, half of whose classes follow from an attribute with that many values."""
    table, rng = make_table(100_000, 4, 0).drop_columns("label"), np.random.default_rng(0)
    value = rng.permutation(len(table)) % values
    label = np.where(rng.random(len(table)) < 0.5, value, rng.integers(classes, size=len(table))) % classes
    table = table.append_column("town", pa.array([f"town {each}" for each in value]))
    return table.append_column("label", pa.array([f"class {each}" for each in label]))


SHAPES = {shape.__name__: shape for shape in (with_gaps, wide, many_kinds)}

if __name__ == "__main__":
    out, shape, *sizes = sys.argv[1:]
    pq.write_table(SHAPES[shape](*map(int, sizes)), out, store_schema=False)
