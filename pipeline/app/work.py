"""A piece of work: a question, its sources and options, and the edits so far. It never changes.

Each click makes a new one, whose id is in the page's address. That is why Back, a reload, a second tab and a
restart lose nothing.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self


class Step(NamedTuple):
    """The arguments of one `gaintree regrow`. A step with no node only changes the size."""

    node: int | None = None
    on: str | None = None
    at: str | None = None
    max_leaves: int | None = None  # None keeps the limit of the step before


@dataclass(frozen=True, kw_only=True)
class Work:
    # The command that it stands for, or `open` for a run that was made elsewhere.
    command: str = "run"
    sources: tuple[str, ...]
    # When the sources were last written, since a file that was named at the start may change.
    written: float = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    # The id of the work that this one was made from, which Undo returns to.
    previous: str | None = None
    # For `predict` and `evaluate`: the id of the work whose run they use.
    of: str | None = None

    @property
    def id(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:16]

    @property
    def name(self) -> str:
        path = Path(self.sources[0])
        return path.parent.name if self.command == "open" else path.name

    @property
    def source(self) -> str | list[str]:
        """As the Python API takes it."""
        return list(self.sources) if len(self.sources) > 1 else self.sources[0]

    @property
    def is_as_opened(self) -> bool:
        """Whether it is a run that was made elsewhere, with no edit yet."""
        return self.command == "open" and not self.steps

    @property
    def max_leaves(self) -> int | None:
        """The limit that the latest step to give one has left in force."""
        return next((step.max_leaves for step in reversed(self.steps) if step.max_leaves), None)

    @property
    def unedited(self) -> Self:
        """What all the works that read the same rows in the same way have in common."""
        return replace(self, steps=(), previous=None)

    def then(self, **changes: Any) -> Self:
        return replace(self, previous=self.id, **changes)

    def to_json(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        steps = tuple(Step(*each) for each in fields["steps"])
        return cls(**fields | {"sources": tuple(fields["sources"]), "steps": steps})
