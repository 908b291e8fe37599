"""`mark`: find each returned sheet's run, and judge the sheet against it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple

from ..base.errors import InputError, speaking
from ..base.messages import Language, Message, _
from ..base.text import Progress, silent
from ..store.run_file import RUN_FILE_NAME, RunFile
from .copying import true_figures
from .feedback import save_feedback
from .form import Form, SheetCode
from .grading import mark_paper
from .marks import Marks
from .other_tree import forms_below
from .paper import Assignment, Paper
from .problem import Problem
from .returned import Returned, read_returned
from .roster import Student
from .standings import HandedIn, Seat, standings

_OF_ANOTHER_RUN = _("It is the worksheet of another table, or of other settings.")


class _File(NamedTuple):
    name: str  # in the table of marks
    within: PurePath  # its path below the folder that was given


def mark(
    runs: Path,
    sheets: Sequence[Path],
    lang: Language | None,
    out: Path | None,
    feedback: Path | None,
    progress: Progress = silent,
) -> Marks:
    """`runs` is a run, or a folder with one for each student."""
    if not sheets:
        raise InputError(_("After the run or the exercises, name the sheets to mark, or their folder."))
    assigned = {path: Assignment.read(path.parent) for path in _run_files(runs)}
    with RunFile(next(iter(assigned))) as first:
        lang = lang or first.lang
        with speaking(lang):
            if len(assigned) == 1:
                Form(Problem(first, 0), lang)  # refuses a run that has no worksheet
            files = dict(_files(sheets, out, feedback))
    waiting, faults = _read(files)
    seats: list[Seat] = []
    attempts = defaultdict(list)
    for run_file, assignment in sorted(assigned.items(), key=lambda each: each[1].place if each[1] else 0):
        folder = run_file.resolve().parent
        progress(_("Marking the exercise {name}", name=folder.name).say(lang))
        with RunFile(run_file) as run, ExitStack() as held:
            papers = list(_papers(run, assignment, waiting))
            below = cache(partial(forms_below, folder, assignment, run.lang, held))
            for paper in papers:
                for path, tabs in waiting.pop(paper.code, {}).items():
                    try:
                        sheet = mark_paper(paper, tabs, below, files[path].name, folder.name)
                        attempts[path].append(HandedIn(sheet, len(seats), files[path].within))
                    except InputError as error:
                        faults[path] = error.message
            student = assignment.set_for if assignment else None
            figures = true_figures(papers[0].first) if papers else {}
            seats.append(Seat(student or Student.of(folder.name), bool(student), figures))
    # A workbook may hold the tabs of several exercises. The one that was worked on is marked.
    handed_in = [
        min(attempts[path], key=lambda each: each.sheet.tally("blank")) for path in files if path in attempts
    ]
    unread = {path: file for path, file in files.items() if path not in attempts}
    marks = Marks(
        standings(seats, handed_in, [(file.within, file.name) for file in unread.values()]),
        [each.sheet for each in handed_in],
        [(file.name, faults.get(path, _OF_ANOTHER_RUN)) for path, file in unread.items()],
        lang,
    )
    with speaking(lang):
        if out is not None:
            marks.save(out)
        return marks if feedback is None else replace(marks, feedback=save_feedback(marks.students, feedback))


def _read(files: Iterable[Path]) -> tuple[dict[SheetCode, dict[Path, list[Returned]]], dict[Path, Message]]:
    """The files' tabs by their papers' codes, and why the other files can't be read."""
    tabs: dict[SheetCode, dict[Path, list[Returned]]] = {}
    faults = {}
    for path in files:
        try:
            for tab in read_returned(path):
                tabs.setdefault(tab.code._replace(tab=1), {}).setdefault(path, []).append(tab)
        except InputError as error:
            faults[path] = error.message
    return tabs, faults


def _run_files(runs: Path) -> list[Path]:
    if runs.is_dir() and not (runs / RUN_FILE_NAME).exists():
        found = sorted(runs.rglob(RUN_FILE_NAME))
        return [path for path in found if is_visible(path.relative_to(runs))] or [runs]
    return [runs / RUN_FILE_NAME if runs.is_dir() else runs]


def is_visible(within: PurePath) -> bool:
    """False for the hidden and lock files that spreadsheet programs and operating systems leave."""
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in within.parts)
    return not is_hidden and within.name.lower() not in ("thumbs.db", "desktop.ini")


def visible_files(folder: Path) -> list[Path]:
    found = sorted(folder.rglob("*"))
    return [path for path in found if path.is_file() and is_visible(path.relative_to(folder))]


def _files(sheets: Sequence[Path], *written: Path | None) -> Iterator[tuple[Path, _File]]:
    """Each file to mark. What an earlier `mark` wrote among them is passed over."""
    own = [path.resolve() for path in written if path]
    for given in sheets:
        if not given.exists():
            raise InputError(_("There is no file {source}.", source=given))
        if not given.is_dir():
            yield given.resolve(), _File(str(given), PurePath(given.name))
            continue
        if given.resolve() in own:
            raise InputError(
                _("{path} holds the sheets to mark. Choose another folder to write.", path=given)
            )
        if not (found := visible_files(given)):
            raise InputError(_("The folder {path} holds no sheets.", path=given))
        below = [path for path in own if path.is_relative_to(given.resolve())]
        for path in found:
            if not any(map(path.resolve().is_relative_to, below)):
                within = path.relative_to(given)
                yield path.resolve(), _File(str(path if len(sheets) > 1 else within), within)


def _papers(run: RunFile, assignment: Assignment | None, codes: Iterable[SheetCode]) -> Iterator[Paper]:
    """What was set, and the run's worksheets for the nodes and languages that the sheets name."""
    if assignment:
        yield Paper.of_exercise(run, assignment)
    for node, lang in dict.fromkeys([(0, run.lang), *((code.node, code.lang) for code in codes)]):
        with suppress(InputError):
            yield Paper(Form(Problem(run, node), lang))
