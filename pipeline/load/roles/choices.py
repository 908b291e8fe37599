"""The options about columns, with their names matched to the source's."""

from dataclasses import dataclass
from typing import Self

from ...errors import InputError
from ...options import Options
from ...text import Phrase
from ..fields import Sheet
from ..names import match_column, quote

LAST_COLUMN = Phrase("the last column", "最后一列")


@dataclass(frozen=True)
class Choices:
    target: str
    target_reason: Phrase
    ignore: frozenset[str]
    use: frozenset[str]
    categorical: frozenset[str]
    numeric: frozenset[str]

    @classmethod
    def match(cls, options: Options, sheet: Sheet) -> Self:
        ignore, use, categorical, numeric = (
            frozenset(match_column(name, sheet.names) for name in given)
            for given in (options.ignore, options.use, options.categorical, options.numeric)
        )
        fields = [
            each for each in sheet.fields if each.name not in ignore and each.declared_role != "ignored"
        ]
        declared = [column for column in fields if column.declared_role == "target"]
        if options.target is not None:
            target, reason = match_column(str(options.target), sheet.names), named_by("--target")
        elif declared:
            target, reason = declared[-1].name, Phrase("the file declares it the class", "文件声明其为类别列")
        else:
            target, reason = (fields or sheet.fields)[-1].name, LAST_COLUMN
        return cls(target, reason, ignore, use, categorical, numeric)

    def __post_init__(self) -> None:
        for both, first, second in (
            (self.ignore & self.use, "--ignore", "--use"),
            (self.categorical & self.numeric, "--categorical", "--numeric"),
            (self.ignore & {self.target}, "the target", "--ignore"),
            (self.numeric & {self.target}, "the target, which is always a class,", "--numeric"),
        ):
            if both:
                raise InputError(f"{quote(min(both))} can't be both {first} and {second}.")

    def option_for(self, name: str) -> str | None:
        """The option that asks for a column to be a feature."""
        given = {"--categorical": self.categorical, "--numeric": self.numeric, "--use": self.use}
        return next((option for option, names in given.items() if name in names), None)


def named_by(option: str) -> Phrase:
    return Phrase(f"{option} names it", f"由 {option} 指定")
