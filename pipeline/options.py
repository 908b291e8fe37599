"""The table of options. Each field is a keyword of the Python API and the command's flag of the same name.

A field's entry gives its help and the kind of value that it takes; option_values.py parses and checks each
kind. `--help` lists the options in this order.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from .base.errors import InputError, speaking
from .base.messages import LANGUAGES, Language, _
from .base.tuning import Tuning
from .comparison_options import Question, question_of
from .model.settings import (
    RULES_ON_VALIDATION,
    Criterion,
    MethodName,
    MissingRule,
    PruneRule,
    Ranking,
    SplitKind,
)
from .option_values import (
    Option,
    columns,
    costs_by_label,
    expressions_by_name,
    flag,
    listed_names,
    lists_by_column,
    missing_codes,
    number,
    one_of,
    repeatable,
    rows_or_share,
    share,
    switch,
    text,
    whole_number,
)

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]

# A path, a server's URL, "-" for standard input, a data frame, an Arrow table or a DuckDB relation.
# With a query, also a list of files.
Source = Any

_DEFAULT_HOLDOUT = 0.2


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How to read a source. `predict` and `evaluate` take these options too."""

    table: str | None = text("NAME", _("The table to read from a database."))
    query: str | None = text(
        "SQL|FILE.sql", _("A query of a database, or of files, each a table under its stem.")
    )
    sheet: str | None = text("NAME", _("The sheet to read from a workbook."))
    encoding: str | None = text("NAME", _("The text's encoding, such as gbk. Default: detected."))
    delimiter: str | None = text("CHAR", _("What separates the cells. Default: detected."))
    no_header: bool = switch(_("The first row is data."))
    transpose: bool = switch(_("The table lies sideways: each line starts with a column's name."))
    keep_case: bool = switch(_("Keep spellings apart that differ only in letter case."))
    date_order: DateOrder | None = one_of(
        get_args(DateOrder), _("How to read dates such as 01/02/2024, where nothing in the file shows it.")
    )
    decimal: DecimalMark | None = one_of(
        get_args(DecimalMark),
        _("The decimal mark of numbers such as 1.250, where nothing in their column shows it."),
    )


@dataclass(frozen=True, kw_only=True)
class Options(ReadingOptions):
    """What a user asks of a run. None leaves the choice to the method or to the data.

    A field that holds a mapping may also be given as on the command line: `ordinal=["size=S,M,L"]` becomes
    `{"size": ("S", "M", "L")}`.
    """

    # Columns
    target: str | None = text("COL", _("The column to predict. Default: the last."))
    positive: str | None = text("LABEL", _("The class for rates and lift. Default: the rarest."))
    na: Sequence[str] = repeatable(
        "[COL=]VALUE", _("A code for missing, such as 999, in every column or in one."), missing_codes
    )
    ignore: Sequence[str] = columns(_("Set a column aside."))
    use: Sequence[str] = columns(_("Bring back a column that was set aside."))
    categorical: Sequence[str] = columns(_("Read a column as categories."))
    numeric: Sequence[str] = columns(_("Read a column as numbers."))
    derive: Mapping[str, str] = repeatable(
        "NAME=EXPR", _("Add a column that is computed from the row, in DuckDB's SQL."), expressions_by_name
    )
    ordinal: Mapping[str, Sequence[str]] = repeatable(
        "COL=A,B,C", _("Put a column's values in order. Only neighbours then share a side."), lists_by_column
    )
    bands: Mapping[str, Sequence[str]] = repeatable(
        "COL=25,35",
        _("Make a number into ordered bands, each up to and including one of these."),
        lists_by_column,
    )
    count: str | None = text("COL", _("A row stands for this many cases."))
    class_counts: Sequence[str] = repeatable(
        "A,B", _("These columns count the cases of each class."), listed_names
    )
    weight: str | None = text("COL", _("Survey weights."))
    entity: str | None = text(
        "COL", _("Rows with the same value belong to one customer. Default: a key that repeats.")
    )
    no_entity: bool = switch(_("Treat all rows as unrelated."))
    cost: Mapping[str, float] = repeatable(
        "LABEL=K", _("Missing a row of this class costs K, and any other row 1."), costs_by_label
    )

    # Comparisons. The command's name is the question, and the options after it imply one.
    question: Question | None = one_of(get_args(Question), _("What to ask of two sides."))
    period: str | None = text("COL", _("The column that holds each row's period, or its date."))
    from_: Any = text("A", _("The earlier period. Of dates: 2024, 2024-Q3, 2024-07 or 2024-07-15."))
    to: Any = text("B", _("The later period."))
    total: bool = switch(_("Compare the target's sums, and not its rates or means."))
    treatment: str | None = text("COL", _("The column that holds each row's arm."))
    control: Any = text("VALUE", _("The arm that was not treated."))
    treated: Any = text("VALUE", _("The arm to compare with it, where there are several."))

    # Learning
    method: MethodName = one_of(
        get_args(MethodName),
        _("auto is ID3 up to 100 rows. Above that it splits in two, and prunes."),
        default="auto",
    )
    criterion: Criterion | None = one_of(get_args(Criterion), _("What makes a split the best."))
    splits: SplitKind | None = one_of(
        get_args(SplitKind), _("Give each value a branch, or part the values into two sets.")
    )
    missing: MissingRule | None = one_of(
        get_args(MissingRule),
        _("Missing values take their own branch, spread over the others, or join a side."),
    )
    first: Sequence[str] = columns(_("Split the root on this column, and with more, the next levels."))
    prefer: Sequence[str] = columns(_("An attribute that wins ties."))
    max_depth: int | None = whole_number("N", _("Split no node at this depth. The root's is 0."))
    min_split: int | None = whole_number("N", _("Split no node that has fewer rows."))
    min_leaf: int | str | None = text("N|P%", _("Make no branch that has fewer rows."), check=rows_or_share)
    min_gain: float | None = number("BITS", _("Make no split that gains less."))

    # Pruning and evaluation
    prune: PruneRule | None = one_of(
        get_args(PruneRule), _("How to cut the tree back. pre and post need --validation.")
    )
    alpha: float | None = number("A", _("What ccp charges for a leaf. Default: chosen on held-out rows."))
    max_leaves: int | None = whole_number(
        "N", _("Keep the best subtree with at most so many leaves."), least=1
    )
    validation: Source = text("FILE", _("Held-out rows that judge pre- and post-pruning."))
    cv: int | None = whole_number(
        "K", _("Folds to cross-validate; 0 for none. Default: 5, from 101 to 100,000 rows.")
    )
    test: Source = text("FILE", _("Held-out rows to measure accuracy on."))
    holdout: str | float | None = text("P%", _("Hold this share of the rows out, as test rows."), check=share)
    holdout_by: str | None = text("COL", _("Hold out the latest rows by this column. Default: 20%."))

    # Output
    segments: int | None = whole_number("N", _("Tell N findings, where so many are above average."), least=1)
    rank: Ranking | None = one_of(
        get_args(Ranking),
        _("Order findings by strength, the default, or by excess: the cases or amount beyond the average."),
    )
    max_conditions: int | None = whole_number(
        "N", _("Search for findings that name at most N attributes. They may overlap."), least=1
    )
    out: str | os.PathLike[str] | None = text("DIR", _("The output folder. Default: one under out/."))
    no_report: bool = switch(_("Write only the run file."))
    lang: Language | None = one_of(
        LANGUAGES, _("The language to speak. Default: the table's, or else the system's.")
    )

    # Resources
    memory_limit: str | None = text("SIZE", _("DuckDB's memory, such as 2GB. More goes to disk."))
    threads: int | None = whole_number("N", _("DuckDB's threads. Default: one for each core."), least=1)

    # Only tests set this field. The command has no flag for it.
    tuning: Tuning = field(default_factory=Tuning)

    def __post_init__(self) -> None:
        with speaking(self.lang if self.lang in LANGUAGES else None):
            for name, option in OPTIONS.items():
                object.__setattr__(self, name, option.accept(getattr(self, name), flag(name)))
            object.__setattr__(self, "question", question_of(self))
            self._check()

    @property
    def holdout_share(self) -> float | None:
        if self.holdout is None:
            return None if self.holdout_by is None else _DEFAULT_HOLDOUT
        return share(self.holdout, "--holdout")

    def least_rows_of_a_leaf(self, rows: int) -> int | None:
        return None if self.min_leaf is None else rows_or_share(self.min_leaf, "--min-leaf", rows)

    def _check(self) -> None:
        if self.cv == 1:
            raise InputError(_("--cv needs 2 folds or more; --cv 0 turns cross-validation off."))
        if self.holdout_share is not None and self.test is not None:
            raise InputError(
                _("--holdout and --holdout-by choose the test rows, so --test can't be given too.")
            )
        if self.entity is not None and self.no_entity:
            raise InputError(_("Give --entity or --no-entity, not both."))
        if self.alpha is not None and self.prune not in (None, "ccp"):
            raise InputError(_("--alpha is for --prune ccp."))
        if self.prune in RULES_ON_VALIDATION and self.validation is None:
            raise InputError(
                _("--prune {prune} is judged on held-out rows: add --validation FILE.", prune=self.prune)
            )


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options) if each.metadata}


def listed_sources(source: Source) -> list[Source]:
    return list(source) if isinstance(source, list | tuple) and source else [source]
