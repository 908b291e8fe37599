"""Which options ask for a comparison, which go with each question, and which have no meaning in one."""

from typing import TYPE_CHECKING, Literal

from .base.errors import InputError
from .base.messages import _, sentences
from .option_values import flag

if TYPE_CHECKING:
    from .options import Options

Question = Literal["change", "effect"]

OF_QUESTION: dict[Question, tuple[str, ...]] = {
    "change": ("period", "from_", "to", "total"),
    "effect": ("treatment", "control", "treated"),
}
COMPARING = ("question", *OF_QUESTION["change"], *OF_QUESTION["effect"])
# The options of an ordinary run that a comparison refuses, under the reason.
_REFUSED = (
    (
        ("method", "criterion", "splits", "missing", "min_gain", "prune", "alpha"),
        _("It has its own rules for splitting; --first, --max-leaves and --min-leaf steer them."),
    ),
    (
        ("cost", "validation", "cv", "test", "holdout", "holdout_by"),
        _("It predicts no row's outcome, so it has no errors to count."),
    ),
    (("segments", "rank", "max_conditions"), _("Its segments are its leaves; --max-leaves limits them.")),
)
MEANINGLESS = tuple(name for names, _reason in _REFUSED for name in names)


def question_of(options: "Options") -> Question | None:
    """The question that the options ask, once they are checked against it. None is an ordinary run."""
    asked = (each for each, names in OF_QUESTION.items() if _given(options, names))
    question = options.question or next(asked, None)
    if question is None:
        return None
    other: Question = "effect" if question == "change" else "change"
    elsewhere = (OF_QUESTION[other], _("It is for `gaintree {question}`.", question=other))
    untested = (("entity",) * options.total, _("The segments of a total are not tested against chance."))
    for names, reason in (elsewhere, untested, *_REFUSED):
        if given := _given(options, names):
            command = "change --total" if options.total and question == "change" else question
            refusal = _(
                "{option} has no meaning in `gaintree {question}`.", option=given[0], question=command
            )
            raise InputError(sentences(refusal, reason))
    if question == "effect" and options.treatment is None:
        raise InputError(_("Name the column that holds each row's arm, with --treatment."))
    if options.period is None and (given := _given(options, ("from_", "to"))):
        raise InputError(_("{option} names a period, so it needs the column: add --period.", option=given[0]))
    return question


def _given(options: "Options", names: tuple[str, ...]) -> list[str]:
    """The flags of those options that are set. --cv 0 only says what a comparison does anyway."""
    from .options import OPTIONS

    def is_set(name: str) -> bool:
        value, option = getattr(options, name), OPTIONS[name]
        if option.parse or option.type is bool or name == "cv":
            return bool(value)
        return value is not None and (option.default is None or value != option.default)

    return [flag(name) for name in names if is_set(name)]
