"""`check`: is this figure right at the digits given, and if not, which slip gives it?

Before it blames a student, it tries the ways that people round, the other nodes and the books' conventions.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import Language, Message, _, at_most, plural, sentences
from ..base.names import find_name, fold, match_column
from ..report.blocks import Block, Document, Paragraph, Text, as_lines
from ..report.lines import BOLD, DIM, GOOD, Line, as_text, command
from ..report.wording import joined
from ..report.worksheet.quantities import ENTROPY
from ..store.run_file import RunFile
from .answers import FEWEST_PLACES, Written, read_answer
from .conventions import conventions, gini_index_under_cart
from .phrases import find_node, read_figures, where
from .problem import Problem, Question
from .slips import PLACES_TO_SHOW_A_MISCOUNT, Slip, fitting_rounding, fitting_slips

_NAMES_OF_THE_NODE = ("d", "ent(d)", "h(d)", "gini(d)", "error(d)")
# With these the figure is a true one, though not the one that was asked for.
_ON_THE_WAY = ("threshold", "partition", "no_share", "other_method")
_MOST_SLIPS_SHOWN = 5
_LEAST_PLACES_SHOWN = 4
# Among more nodes, a wrong figure would too often be right somewhere by chance.
_MOST_NODES_TRIED = 30
_MOST_OFF_BY_ROUNDING = 3  # in the last place, where all figures on the way have as many digits
_SEARCHED_NODES = "select distinct node from stored_gains order by node limit ?"


class CheckedFigure(NamedTuple):
    name: Message
    given: Written
    value: float  # in this run
    is_right: bool
    slips: list[Slip]  # of a right figure, only the rounding that explains its last digits
    convention: str | None = None  # the options under which it is right, if not under this run's


@dataclass(frozen=True)
class Checked:
    figures: list[CheckedFigure]
    explain: str  # the command that shows the steps
    lang: Language
    node: int = 0  # at which the figures were checked
    found_at: Message | None = None  # its condition, if it was found from the figures and is not the root

    @property
    def is_right(self) -> bool:
        return all(each.is_right for each in self.figures)

    def lines(self) -> Iterator[Line]:
        blocks = [block for each in self.figures for block in _verdict(each)]
        if self.found_at:
            blocks.insert(0, Paragraph(self._about_the_node(self.found_at), indent=0))
        if not self.is_right:
            blocks.append(Paragraph(Text(joined(_("Every step: "), self.explain), DIM), indent=0))
        return as_lines(Document(blocks, self.lang))

    def _about_the_node(self, path: Message) -> Message:
        found = _("These fit {path} best.", path=path)
        if self.is_right:
            n = len(self.figures)
            found = plural("This is right for {path}.", "These are right for {path}.", n=n, path=path)
        return sentences(
            found, _("That is node {node}, not the root; --node 0 checks the root.", node=self.node)
        )

    def __str__(self) -> str:
        return as_text(self.lines())


def _verdict(figure: CheckedFigure) -> Iterator[Block]:
    value, slips = f"{figure.value:z.{max(figure.given.places, _LEAST_PLACES_SHOWN)}f}", figure.slips
    parts = {"name": figure.name, "given": figure.given.text, "value": value}

    def line(mark: Text, words: Message) -> Paragraph:
        return Paragraph([mark, Text(words)], indent=0)

    if figure.convention:
        words = _("{name}: {given} is right under {options}.", options=figure.convention, **parts)
        yield line(Text("✓ ", GOOD), words)
        yield Paragraph(_("Books often work that way. This run does not, and has {value}.", value=value))
    elif figure.is_right:
        yield line(Text("✓ ", GOOD), _("{name}: {given} is right ({value}).", **parts))
        yield from (Paragraph(_rounding_remark(each)) for each in slips)
    elif slips and (slips[-1].kind == "other_node" or all(each.kind in _ON_THE_WAY for each in slips)):
        yield line(
            Text("→ ", BOLD), _("{name}: {given} is right for something else. Here it is {value}.", **parts)
        )
        yield from _listed(slips)
    else:
        yield line(Text("✗ ", BOLD), _("{name}: {given} should be {value}.", **parts))
        yield Paragraph(_about_slips(figure))
        yield from _listed(slips)


def _listed(slips: Sequence[Slip]) -> Iterator[Paragraph]:
    return (
        Paragraph(joined("- ", each)) for each in at_most([each.words for each in slips], _MOST_SLIPS_SHOWN)
    )


def convention_remark(figure: CheckedFigure) -> Message:
    return _(
        "This is right under {options}. Books often work that way, though this run does not.",
        options=figure.convention,
    )


def _rounding_remark(slip: Slip) -> Message:
    if slip.kind == "cut_off":
        return slip.words
    return _("Its last digits differ because figures were rounded on the way, as books do too.")


def _about_slips(figure: CheckedFigure) -> Message:
    if not figure.slips:
        is_short = figure.given.places < PLACES_TO_SHOW_A_MISCOUNT
        more = _("With four decimal places, a miscounted row can be looked for too.") if is_short else None
        return sentences(_("No single known slip gives that number."), more)
    if figure.slips[0].kind == "miscount":
        return _("No slip of method gives that number, but one miscounted row would:")
    if len(figure.slips) == 1:
        return _("This slip gives that number:")
    return _(
        "Each of these {n} slips gives that number; more digits may tell them apart:", n=len(figure.slips)
    )


def check(
    run: RunFile, answers: str | Iterable[tuple[str, object]], node: int | str | None = None
) -> Checked:
    """`answers` pair attributes with their figures. With no `node`, it is the one that they fit best."""
    if isinstance(answers, str):
        answers = read_figures(answers, [each.name for each in run.tree.attributes])
    asked = problem = Problem(run, 0 if node is None else find_node(run.tree, node))
    given = [(name, _read(name, figure)) for name, figure in answers]
    figures = [_checked(asked, *each) for each in given]
    if not all(each.is_right for each in figures):
        searched = (each["node"] for each in run.records(_SEARCHED_NODES, [_MOST_NODES_TRIED]))
        problems = [asked, *(Problem(run, each) for each in searched if each != asked.node)]
        right = {each: [_is_right_at(each, *figure) for figure in given] for each in problems}
        if node is None:
            rivals = [each for each in problems if _convinces(right[each], figures)]
            problem = max([asked, *rivals], key=lambda each: right[each].count(True))
        if problem is not asked:
            figures = [_checked(problem, *each) for each in given]
        figures = [
            _with_other_nodes(figure, problem, [each for each in problems if right[each][place]])
            for place, figure in enumerate(figures)
        ]
    found_at = None if problem is asked else where(run.tree, problem.node)
    return Checked(figures, command("explain", run, str(problem.node)), run.lang, problem.node, found_at)


def _is_right_at(problem: Problem, name: str, answer: Written) -> bool | None:
    """None if the node does not compare that attribute."""
    questions = questions_for(problem, name)
    return _as_right(problem, questions, answer) is not None if questions else None


def _convinces(right_there: Sequence[bool | None], at_the_root: Sequence[CheckedFigure]) -> bool:
    """Whether figures are right at another node by more than chance: two, or one that no slip explains."""
    gained = [own for own, there in zip(at_the_root, right_there, strict=True) if there and not own.is_right]
    telling = [each for each in gained if not each.given.value.is_integer()]
    is_enough = len(telling) > 1 or any(
        each.given.places >= FEWEST_PLACES and not any(slip.is_of_method for slip in each.slips)
        for each in telling
    )
    return is_enough and None not in right_there


def _with_other_nodes(figure: CheckedFigure, problem: Problem, right_at: Sequence[Problem]) -> CheckedFigure:
    tree = problem.run.tree
    is_parents = any(each.kind == "parent" for each in figure.slips)
    nodes = [each.node for each in right_at if not (is_parents and each.node == tree.parent[problem.node])]
    if figure.is_right or not nodes:
        return figure
    found = [
        Slip(
            "other_node",
            _("This is right for {path}, which is node {node}.", path=where(tree, each), node=each),
        )
        for each in nodes
    ]
    return figure._replace(slips=[*(each for each in figure.slips if each.kind != "miscount"), *found])


def check_figure(problem: Problem, name: str, given: object) -> CheckedFigure:
    """One attribute's figure, at this node alone."""
    return _checked(problem, name, _read(name, given))


def _read(name: str, given: object) -> Written:
    if (answer := read_answer(given)) is None:
        raise InputError(
            _("For {name!q}, give a number such as 0.381 or 7/9; got {given!q}.", name=name, given=str(given))
        )
    return answer


def _checked(problem: Problem, name: str, answer: Written) -> CheckedFigure:
    if not (questions := questions_for(problem, name)):
        raise InputError(
            _(
                "{name!q} is not among the attributes compared at node {node}: {names!q}.",
                name=name,
                node=problem.node,
                names=at_most([each.candidate.attribute.name for each in problem.workings]),
            )
        )
    return _as_right(problem, questions, answer) or _as_wrong(problem, questions, answer)


def _as_right(problem: Problem, questions: Sequence[Question], answer: Written) -> CheckedFigure | None:
    def right(question: Question, *slips: Slip, convention: str | None = None) -> CheckedFigure:
        return CheckedFigure(question.name, answer, question.figure.value, True, [*slips], convention)

    if exact := [each for each in questions if answer.fits(each.figure.value)]:
        return right(exact[0])
    # A whole number such as 0 or 1 claims no rounding, and would fit too much.
    if answer.places < FEWEST_PLACES or answer.value.is_integer():
        return None
    for question in questions:
        if (slip := fitting_rounding(problem, question, answer)) and slip.is_harmless:
            # Coarser rounding fits so many numbers that a slip of method is the likelier cause.
            is_near = abs(answer.value - question.figure.value) <= _MOST_OFF_BY_ROUNDING * 2 * answer.leeway
            if is_near or not any(each.is_of_method for each in _as_wrong(problem, questions, answer).slips):
                return right(question, slip)
    # Rounding on the way may put a book's last digit out by one.
    slack = 2 * answer.leeway * (answer.places > FEWEST_PLACES)
    for question in questions:
        for options, value in conventions(problem, question):
            if answer.fits(value - slack, value + slack):
                return right(question, convention=options)
    return None


def _as_wrong(problem: Problem, questions: Sequence[Question], answer: Written) -> CheckedFigure:
    diagnoses = [(question, fitting_slips(problem, question, answer)) for question in questions]
    # Guess whether a gain ratio or a gain was meant. A miscount is weak evidence: one often fits by chance.
    question, slips = min(
        diagnoses, key=lambda each: (not each[1], all(slip.kind == "miscount" for slip in each[1]))
    )
    slips = slips + [
        slip._replace(words=_("If it is meant as {what}: {slip}", what=other.what, slip=slip.words))
        for other, own in diagnoses
        for slip in own
        if slip.kind not in ("miscount", *(each.kind for each in slips))
    ]
    if question.working and all(slip.kind == "miscount" for slip in slips):
        index = gini_index_under_cart(problem, question.working.candidate)
        if index is not None and answer.fits(index):
            slips = [Slip("other_method", _("This is the Gini index under --method cart."))]
    return CheckedFigure(question.name, answer, question.figure.value, False, slips)


def questions_for(problem: Problem, name: str) -> list[Question]:
    """The figures that a number given for this name may be: what the run compared, or the gain behind it."""
    procedure, columns = problem.sheet.procedure, [column.attribute.name for column in problem.run.columns]
    impurity = procedure.impurity
    if fold(name) in _NAMES_OF_THE_NODE and not find_name(name, columns):
        return [Question(impurity.of_subset, problem.sheet.node)]
    if not (working := problem.working(match_column(name, columns))):
        return []
    plain = [impurity.fall] if impurity is ENTROPY else [impurity.after, impurity.fall]
    return [Question(quantity, working) for quantity in dict.fromkeys([procedure.deciding, *plain])]
