"""`exercise`: a table of one's own, its blank worksheet, and the key."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import Language, _, plural, worded
from ..base.shell import path_argument
from ..base.text import Progress, folder_name, silent
from ..model.settings import TEXTBOOK_ROWS
from ..report import REPORT_NAMES
from ..report.blocks import Paragraph
from ..report.explanation import explanation, written
from ..report.lines import DIM, Line, Span, line, table
from ..report.node_steps import NodeSteps, read_steps
from ..report.workbook import write_workbook
from ..run.fit import fit
from ..run.prepare import prepare
from ..run.save import save
from ..store.folder import claim
from ..store.run_file import RUN_FILE_NAME, RunFile
from . import draw
from .blank import blank_workbook
from .paper import ASSIGNMENT, TABLE, VALIDATION, Assignment, Paper, splitting_nodes, write_table
from .roster import Student

WORKSHEET, KEY_WORKBOOK, KEY_TEXT = "worksheet.xlsx", "key.xlsx", "key.md"
HANDOUTS = "handouts"
FEWEST_ROWS = 8
_FILES = (RUN_FILE_NAME, ASSIGNMENT, TABLE, WORKSHEET, KEY_WORKBOOK, KEY_TEXT)
_MOST_TABLES_TRIED = 200
_TEXTBOOK_C45 = _(
    "This key is the textbooks' C4.5, which is ID3 with the gain ratio. Each winner also gains at least the "
    "average. --method c45 has Weka's further rules, and may give another tree."
)


class Exercise(NamedTuple):
    seed: str
    path: Path  # a folder, which is also a run
    worksheet: Path  # the file to hand out
    student: Student | None = None


def assignments(
    like: Assignment, out: Path, seeds: Sequence[str], students: Sequence[Student] | None
) -> list[Assignment]:
    """One for each seed, or else for each student, whose seed is the assignment's name and their own."""
    if students is None:
        seeds = seeds or [secrets.token_hex(3)]
        return [like._replace(seed=seed, place=place) for place, seed in enumerate(seeds)]
    if len(seeds) > 1:
        raise InputError(_("With --students, give one --seed at most: it names the assignment."))
    name = seeds[0] if seeds else out.resolve().name
    return [
        like._replace(seed=f"{name}/{student}", place=place, student=student)
        for place, student in enumerate(students)
    ]


def check_rows(rows: int) -> None:
    if rows not in range(FEWEST_ROWS, TEXTBOOK_ROWS + 1):
        raise InputError(
            _(
                "--rows is from {least} to {most}; got {given!r}.",
                least=FEWEST_ROWS,
                most=TEXTBOOK_ROWS,
                given=rows,
            )
        )


def folder_names(students_or_seeds: Iterable[Student | str]) -> list[str]:
    names = [folder_name(str(each)) for each in students_or_seeds]
    uses = Counter(name.casefold() for name in (*names, HANDOUTS))
    if twice := [name for name in names if uses[name.casefold()] > 1]:
        raise InputError(
            _(
                "Two exercises would share the folder of {seed!q}. Add student numbers to the names.",
                seed=twice[0],
            )
        )
    return names


def set_exercises(
    out: Path, asked: Sequence[Assignment], rows: int, lang: Language, progress: Progress
) -> list[Exercise]:
    """One exercise goes into `out`. A class's get a folder each, and one more holds all the worksheets."""
    check_rows(rows)
    if len(asked) == 1 and not asked[0].student:
        _set_one(out, asked[0], rows, lang, progress)
        return [Exercise(asked[0].seed, out, out / WORKSHEET)]
    names = folder_names(each.set_for or each.seed for each in asked)
    made = [
        Exercise(each.seed, out / name, out / HANDOUTS / f"{name}.xlsx", each.set_for)
        for each, name in zip(asked, names, strict=True)
    ]
    with claim(out / HANDOUTS, worded(progress, lang)) as folder:
        folder.check([each.worksheet.name for each in made])
        for assignment, exercise in zip(asked, made, strict=True):
            handout = exercise.worksheet.name
            (folder.scratch / handout).write_bytes(_set_one(exercise.path, assignment, rows, lang, progress))
            folder.publish([handout])
    return made


def _set_one(out: Path, assignment: Assignment, rows: int, lang: Language, progress: Progress) -> bytes:
    """Returns the worksheet."""
    progress(_("Setting the exercise {seed}", seed=assignment.seed).say(lang))
    validation = [VALIDATION] if "pruning" in assignment.topics else []
    with claim(out, worded(progress, lang)) as folder:
        folder.check([*_FILES, *validation])
        scratch = folder.scratch
        assignment.write(scratch)
        drawn = _learn_a_table(scratch, assignment, rows, lang)
        with RunFile(scratch) as run:
            worksheet = blank_workbook(
                Paper.of_exercise(run, assignment), assignment.set_for, drawn.validation
            )
            (scratch / WORKSHEET).write_bytes(worksheet)
            write_workbook(run, scratch / KEY_WORKBOOK, lang)
            key = explanation(run, "all", lang)
            if assignment.method == "c45":
                key = key._replace(blocks=[key.blocks[0], Paragraph(_TEXTBOOK_C45), *key.blocks[1:]])
            (scratch / KEY_TEXT).write_text(written(key, "markdown"), encoding="utf-8")
        folder.publish(
            [*_FILES, *validation], outdated=[*REPORT_NAMES, *([] if validation else [VALIDATION])]
        )
    return worksheet


def _learn_a_table(scratch: Path, assignment: Assignment, rows: int, lang: Language) -> draw.Drawn:
    """Write the first table that has one right tree under the method, and its run file."""
    for drawn in islice(
        draw.drawn_tables(assignment.seed, rows, assignment.topics, lang), _MOST_TABLES_TRIED
    ):
        write_table(scratch / TABLE, drawn.training)
        if drawn.validation:
            write_table(scratch / VALIDATION, drawn.validation)
        with prepare(scratch / TABLE, assignment.options(scratch, lang), scratch, silent) as dataset:
            fitted = fit(dataset, dataset.settings, dataset.plan, silent)
            has_tie = fitted.whole.grown.class_tie.any() or fitted.steps.least_lead < draw.LEAST_LEAD / 2
            if has_tie or not fitted.tree.is_split[0] or (drawn.validation and not fitted.tree.cut.any()):
                continue
            save(fitted, scratch / RUN_FILE_NAME, silent)
        with RunFile(scratch) as run:
            nodes = read_steps(run, splitting_nodes(run)).values()
            if all(_textbooks_agree(steps, assignment) for steps in nodes):
                return drawn
        (scratch / RUN_FILE_NAME).unlink()
    raise InputError(_("No table of {rows} rows without a tie was found. Try other --rows.", rows=rows))


def _textbooks_agree(steps: NodeSteps, assignment: Assignment) -> bool:
    """Whether the node comes out the same whichever book a student follows.

    The books break ties between splits, and in pruning, in different ways. Under C4.5 Zhou Zhihua's asks
    for at least the average gain, and Li Hang's does not.
    """
    winner = steps.winner
    assert winner is not None
    scores = sorted([each.gain for each in winner.thresholds] or [-each.gini for each in winner.partitions])
    average = fmean(each.gain for each in steps.candidates if each.eligible)
    return (
        (len(scores) < 2 or scores[-1] - scores[-2] > 1e-9)
        and (assignment.method != "c45" or winner.gain >= average)
        and all(each.as_leaf != each.as_split for each in steps.decisions)
    )


def exercise_lines(made: Sequence[Exercise], lang: Language) -> list[Line]:
    """What was written, and what to do with it."""
    first = made[0]
    if first.worksheet.parent == first.path:
        out = first.path
        files = {
            out / WORKSHEET: _("to hand out: the table and the cells to fill in"),
            out / TABLE: _("the table alone; --seed {seed} sets it again", seed=first.seed),
            out / KEY_WORKBOOK: _("the key, in formulas"),
            out / KEY_TEXT: _("the key, as a worked solution"),
        }
    else:
        out = first.path.parent
        files = {
            out / HANDOUTS: plural(
                "to hand out: {n} worksheet",
                "to hand out: {n} worksheets, each with a table of its own",
                n=len(made),
            ),
            first.path: _("the first one's table and key; the others are beside it"),
        }
    marking = _(
        "To mark the sheets in FOLDER: gaintree mark {path} FOLDER --out marks.xlsx --feedback feedback",
        path=path_argument(out),
    )
    rows = [(str(path), Span(words.say(lang), DIM)) for path, words in files.items()]
    return [*table(rows, "<<", indent=0), line(), line(marking.say(lang))]
