"""One peer's tree, from a file to the fitted model: python bench/peers.py PEER FILE [LEAVES] [TEST_FILE].

Each peer gets all cores, its native categories if it has them, and pyarrow's dictionary reader.
"""

import json
import os
import sys

THREADS = os.cpu_count()


def read(path):
    """The columns, with text as dictionaries."""
    import pyarrow as pa

    if path.endswith(".csv"):
        from pyarrow import csv

        table = csv.read_csv(path, convert_options=csv.ConvertOptions(auto_dict_encode=True))
    else:
        from pyarrow import parquet

        text = [field.name for field in parquet.read_schema(path) if pa.types.is_string(field.type)]
        table = parquet.read_table(path, read_dictionary=text)
    return table


def encode(table):
    """Features as codes and doubles, the names of the coded ones, and the labels."""
    import pyarrow as pa

    table = table.unify_dictionaries()
    coded = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    columns = {
        name: pa.chunked_array([chunk.indices for chunk in column.chunks]) if name in coded else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    labels = columns.pop("label").to_numpy()
    return pa.table(columns), [name for name in coded if name != "label"], labels


def matrix(features):
    import numpy as np

    values = np.empty((features.num_rows, features.num_columns), np.float32, order="F")
    for position, column in enumerate(features.columns):
        values[:, position] = column.to_numpy()
    return values


def lightgbm(features, coded, labels, leaves):
    import lightgbm as lgb

    is_number = labels.dtype.kind == "f"
    settings = {
        "objective": "regression" if is_number else "binary",
        "num_leaves": leaves,
        "learning_rate": 1,
        "verbose": -1,
    }
    settings |= {"num_threads": THREADS, "force_col_wise": True}
    rows = lgb.Dataset(
        matrix(features), labels, feature_name=features.column_names, categorical_feature=coded
    )
    model = lgb.train(settings, rows, num_boost_round=1)
    return lambda rows: model.predict(matrix(rows)) if is_number else model.predict(matrix(rows)) > 0.5


def xgboost(features, coded, labels, leaves):
    import xgboost as xgb

    kinds = {"feature_types": ["c" if name in coded else "q" for name in features.column_names]}
    kinds["enable_categorical"] = True
    settings = {"objective": "binary:logistic", "max_leaves": leaves, "max_depth": 0, "eta": 1}
    settings |= {"grow_policy": "lossguide", "nthread": THREADS}
    model = xgb.train(settings, xgb.QuantileDMatrix(matrix(features), labels, **kinds), num_boost_round=1)
    return lambda rows: model.predict(xgb.DMatrix(matrix(rows), **kinds)) > 0.5


def sklearn(features, coded, labels, leaves):
    from sklearn.tree import DecisionTreeClassifier

    model = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
    model.fit(matrix(features), labels)
    return lambda rows: model.predict(matrix(rows))


def chefboost(path):
    import pandas as pd
    from chefboost import Chefboost

    frame = pd.read_csv(path, dtype=object).drop(columns="编号", errors="ignore")
    frame.columns = [*frame.columns[:-1], "Decision"]
    sys.path.insert(0, "")  # It imports the rules that it writes into the working folder.
    Chefboost.fit(frame, {"algorithm": "ID3", "enableParallelism": False}, silent=True)


def script(path, leaves):
    """What an analyst would write in place of a run with its folds."""
    import pandas as pd
    from sklearn.model_selection import cross_val_score
    from sklearn.tree import DecisionTreeClassifier

    frame = pd.read_csv(path)
    features, labels = pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    model = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
    cross_val_score(model, features, labels, cv=5)
    model.fit(features, labels)


def main(peer, path, leaves=None, test_path=None):
    if peer == "script":
        script(path, int(leaves))
        return
    if peer == "chefboost":
        chefboost(path)
        return
    import pyarrow as pa

    fit = {"lightgbm": lightgbm, "xgboost": xgboost, "sklearn": sklearn}[peer]
    table = read(path)
    rows = table.num_rows
    if test_path:  # encoded together, so that a value has one code in both
        table = pa.concat_tables([table, read(test_path)], promote_options="default")
    features, coded, labels = encode(table)
    del table
    predict = fit(features[:rows], coded, labels[:rows], int(leaves))
    if test_path:
        guessed, true = predict(features[rows:]), labels[rows:]
        is_number = true.dtype.kind == "f"
        right = 1 - ((guessed - true) ** 2).mean() / true.var() if is_number else (guessed == true).mean()
        print(json.dumps(float(right)))


if __name__ == "__main__":
    main(*sys.argv[1:])
