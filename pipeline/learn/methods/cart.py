"""CART as the textbooks have it: the Gini index, splits in two, and no pruning."""

from typing import Any

from ...model.target import Target
from .id3 import Id3


class Cart(Id3):
    title = "CART"

    @staticmethod
    def defaults(rows: int, target: Target) -> dict[str, Any]:
        return {"criterion": "gini", "splits": "binary", "missing": "join"}
