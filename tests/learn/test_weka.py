"""Weka 3.6.14's Id3 and J48 -S trees, node for node."""

import re

import pytest
from support import records, shared

ID3 = ["weather", "contact-lenses", "tic-tac-toe", "car", "splice", "kr-vs-kp", "mushroom", "nursery"]
J48 = [*ID3, "iris", "vote", "titanic", "segment", "hypothyroid", "bank", "telco", "adult"]
LINE = re.compile(r"((?:\| +)*)(.+?) (=|<=|>) (.+?)(?:: (.+?)(?: \(([\d.]+)(?:/([\d.]+))?\))?)?")


def step(attribute, sign, value):
    return attribute, sign, value if sign == "=" else round(float(value), 5)


def wekas_leaves(name):
    leaves, path = {}, []
    for line in shared(f"weka/{name}.txt").read_text().splitlines():
        indent, attribute, sign, value, label, n, errors = LINE.fullmatch(line).groups()
        path[indent.count("|") :] = [step(attribute, sign, value)]
        if label:
            leaves[tuple(path)] = (label, n and float(n), n and float(errors or 0))
    return leaves


def our_leaves(run):
    query = """
        select nodes.*, nodes.n - coalesce(node_labels.n, 0) as errors
        from nodes left join node_labels on (node_labels.node, label) = (nodes.node, prediction)
        where status != 'pruned' order by nodes.node
    """
    nodes = {node["node"]: node for node in records(run, query)}
    paths = {0: ()}
    for number, node in list(nodes.items())[1:]:
        parent = nodes[node["parent"]]
        answer = ("=", node["branch"]) if parent["threshold"] is None else node["branch"].split()
        paths[number] = (*paths[node["parent"]], step(parent["split_attribute"], *answer))
    return {paths[number]: node for number, node in nodes.items() if node["status"] == "leaf"}


@pytest.mark.parametrize("name", ID3)
def test_id3(learn, name):
    ours = our_leaves(learn(shared(f"datasets/clean/{name}.csv"), method="id3", min_gain=1e-6))
    expected = {path: label for path, (label, _, _) in wekas_leaves(f"{name}.id3").items()}
    assert {path: leaf["prediction"] if leaf["n"] else "null" for path, leaf in ours.items()} == expected


@pytest.mark.parametrize("name", J48)
def test_j48(learn, name):
    ours = our_leaves(learn(shared(f"datasets/clean/{name}.csv"), method="c45"))
    expected = wekas_leaves(f"{name}.j48")
    assert ours.keys() == expected.keys()
    for path, (label, n, errors) in expected.items():
        assert ours[path]["prediction"] == label
        assert (ours[path]["n"], ours[path]["errors"]) == pytest.approx((n, errors), abs=0.00501)
