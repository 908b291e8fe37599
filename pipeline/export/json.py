"""The tree as JSON. Nodes are a flat list, since parsers limit nesting. docs/export.md has the format."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ..model.attribute import Attribute
from ..model.tree import Tree
from ..model.words import threshold_text
from ..report.kinds import view_of
from ..report.kinds.base import json_count

JSON_VERSION = 1


def tree_json(tree: Tree, stored: Mapping[int, Mapping[str, Any]] | None = None) -> str:
    """`stored` has further figures for some nodes, such as a comparison's intervals."""
    stored = stored or {}
    head = {
        "format": "gaintree",
        "version": JSON_VERSION,
        "target": tree.target.name,
        **view_of(tree).json_head(),
        "missing": tree.missing,
    }
    lists = {
        "attributes": [
            {"name": attribute.name, "kind": attribute.kind}
            | ({"values": attribute.values} if attribute.is_categorical else {})
            | ({"derived": attribute.derived} if attribute.derived else {})
            for attribute in tree.attributes
        ],
        "nodes": [_node(tree, node, stored.get(node, {})) for node in (~tree.pruned).nonzero()[0].tolist()],
    }
    entries = [f'  "{key}": {_line(value)}' for key, value in head.items()]
    for key, items in lists.items():
        entries.append(f'  "{key}": [\n' + ",\n".join(f"    {_line(item)}" for item in items) + "\n  ]")
    return "{\n" + ",\n".join(entries) + "\n}"


def _node(tree: Tree, node: int, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "node": node,
        "parent": int(tree.parent[node]) if node else None,
        "branch": _branch(tree, node) if node else None,
        **({"rows": json_count(tree.rows[node])} if tree.target.is_weighted else {}),
        **view_of(tree).json_answer(node),
        **stored,
        "attribute": tree.split_attribute(node).name if tree.is_split[node] else None,
        "children": list(tree.children(node)),
    }


def _branch(tree: Tree, node: int) -> dict[str, Any]:
    condition = tree.condition(node)
    attribute = tree.attributes[condition.attribute]
    if not condition.has_values:
        return {"test": "missing"}
    if condition.codes:
        values = [attribute.values[code - 1] for code in sorted(condition.codes)]
        test: dict[str, Any] = (
            {"test": "in", "values": values} if values[1:] else {"test": "=", "value": values[0]}
        )
    else:
        bounds = {">": condition.above, "<=": condition.up_to}
        given = {sign: _threshold(attribute, at) for sign, at in bounds.items() if at is not None}
        test = {"test": "not missing"}
        if len(given) == 2:
            test = {"test": "between", "above": given[">"], "up_to": given["<="]}
        elif given:
            [(test["test"], test["value"])] = given.items()
    return test | ({"or_missing": True} if condition.missing_weight and tree.missing != "spread" else {})


def _threshold(attribute: Attribute, threshold: float) -> float | str:
    is_number = attribute.kind == "numeric" and math.isfinite(threshold)
    return threshold if is_number else threshold_text(attribute, threshold)


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
