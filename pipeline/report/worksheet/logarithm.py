"""The base of the logarithms in a worksheet. The run file holds bits; no choice depends on the base."""

import math
from typing import NamedTuple, TypeVar

from ...base.errors import InputError
from ...base.messages import _
from ...store.run_file import RunFile
from ..node_steps import Branch, Candidate, NodeSteps, Partition, Threshold

_Record = TypeVar("_Record", Branch, Candidate, NodeSteps, Partition, Threshold)
_IN_BITS = (
    "entropy",
    "conditional_entropy",
    "known_entropy",
    "gain",
    "average_gain",
    "split_info",
    "threshold_cost",
    "cost",
)


class Logarithm(NamedTuple):
    symbol: str
    per_bit: float

    def spelled(self, formula: str) -> str:
        return formula.replace(BITS.symbol, self.symbol)

    def converted(self, run: RunFile, steps: NodeSteps) -> NodeSteps:
        """The node's steps, with every figure that is in bits converted to this unit."""
        if self == BITS or run.record.settings.criterion in ("gini", "error", "variance"):
            return steps
        candidates = tuple(
            self._scaled(each)._replace(
                branches=tuple(map(self._scaled, each.branches)),
                thresholds=tuple(map(self._scaled, each.thresholds)),
                partitions=tuple(map(self._scaled, each.partitions)),
            )
            for each in steps.candidates
        )
        return self._scaled(steps)._replace(candidates=candidates)

    def _scaled(self, record: _Record) -> _Record:
        bits = {name: value for name in _IN_BITS if (value := getattr(record, name, None))}
        return record._replace(**{name: value * self.per_bit for name, value in bits.items()})


BITS = Logarithm("log₂", 1.0)
LOGARITHMS = {"2": BITS, "e": Logarithm("ln", math.log(2)), "10": Logarithm("log₁₀", math.log10(2))}


def logarithm(base: int | str) -> Logarithm:
    if str(base) not in LOGARITHMS:
        raise InputError(
            _(
                "{option} is one of {choices}; got {given!r}.",
                option="--log-base",
                choices=[*LOGARITHMS],
                given=base,
            )
        )
    return LOGARITHMS[str(base)]
