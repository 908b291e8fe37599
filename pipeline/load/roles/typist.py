"""Typing one column ahead of the others, where the rows to keep depend on it."""

from dataclasses import dataclass

from ..cells.interpret import Wish, interpret_alone
from ..fields import Field, Intake, Request


@dataclass(frozen=True)
class Typist:
    """Without a `request` the source has its own types, as on a server, and its text stays text."""

    intake: Intake
    request: Request | None = None

    def as_numbers(self, column: Field) -> Field:
        """A cell that is no number is missing."""
        return self._read(column, Wish("numeric", forgiving=True))

    def as_feature(self, column: Field, *, or_fail: bool = False) -> Field:
        """Typed as a feature would be. A few stray words leave it text, or with `or_fail` are an error."""
        return self._read(column, Wish(column.declared, optional=not or_fail)) if column.written else column

    def _read(self, column: Field, wish: Wish) -> Field:
        if self.request is None or column.storage != "text":
            return column
        return interpret_alone(self.intake, self.request, column, wish)
