"""The options about columns, with their names matched to the source's."""

from dataclasses import dataclass
from typing import Self

from ...errors import InputError
from ...messages import Message, _
from ...names import match_column
from ...options import Options
from ..fields import Intake

LAST_COLUMN = _("the last column")


@dataclass(frozen=True)
class Choices:
    target: str
    target_reason: Message
    ignore: frozenset[str]
    use: frozenset[str]
    categorical: frozenset[str]
    numeric: frozenset[str]

    @classmethod
    def match(cls, options: Options, intake: Intake) -> Self:
        ignore, use, categorical, numeric = (
            frozenset(match_column(name, intake.names) for name in given)
            for given in (options.ignore, options.use, options.categorical, options.numeric)
        )
        fields = [
            each for each in intake.fields if each.name not in ignore and each.declared_role != "ignored"
        ]
        declared = [column for column in fields if column.declared_role == "target"]
        if options.target is not None:
            target, reason = match_column(str(options.target), intake.names), named_by("--target")
        elif declared:
            target, reason = declared[-1].name, _("the file declares it the class")
        else:
            target, reason = (fields or intake.fields)[-1].name, LAST_COLUMN
        return cls(target, reason, ignore, use, categorical, numeric)

    def __post_init__(self) -> None:
        for both, first, second in (
            (self.ignore & self.use, "--ignore", "--use"),
            (self.categorical & self.numeric, "--categorical", "--numeric"),
        ):
            if both:
                raise InputError(
                    _(
                        "{name!q} can't be both {first} and {second}.",
                        name=min(both),
                        first=first,
                        second=second,
                    )
                )
        if self.target in self.ignore:
            raise InputError(_("{name!q} can't be both the target and --ignore.", name=self.target))
        if self.target in self.numeric:
            raise InputError(
                _(
                    "{name!q} can't be both the target, which is always a class, and --numeric.",
                    name=self.target,
                )
            )

    def option_for(self, name: str) -> str | None:
        """The option that asks for a column to be a feature."""
        given = {"--categorical": self.categorical, "--numeric": self.numeric, "--use": self.use}
        return next((option for option, names in given.items() if name in names), None)


def named_by(option: str) -> Message:
    return _("{option} names it", option=option)
