"""`gaintree.exercise` and `gaintree.mark`, which are about more than one run."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from ..api import Run
from ..base.errors import InputError, speaking
from ..base.messages import Language, _, system_language
from ..base.text import Progress
from ..model.settings import MethodName
from ..options import Options, Source
from . import mark as marking
from .exercise import Exercise, assignments, set_exercises
from .marks import Marks
from .paper import Assignment, Topic
from .roster import read_roster

_Place = str | os.PathLike[str]


def exercise(
    out: _Place,
    *,
    rows: int = 14,
    seed: str | int | Iterable[str | int] = (),
    students: Source = None,
    method: MethodName = "id3",
    with_: Topic | Iterable[Topic] = (),
    whole_tree: bool = False,
    lang: Language | None = None,
    progress: Progress = lambda _line: None,
) -> list[Exercise]:
    """Write a new table, its blank worksheet and its key, for each seed or each student.

    `students` is a file or a frame, or a list of names. With it, the seed names the assignment.
    """
    lang = Options(method=method, lang=lang).lang or system_language()
    seeds = [str(each) for each in ([seed] if isinstance(seed, str | int) else seed)]
    with speaking(lang):
        topics = list(dict.fromkeys([with_] if isinstance(with_, str) else with_))
        if unknown := [each for each in topics if each not in get_args(Topic)]:
            choices = list(get_args(Topic))
            raise InputError(
                _(
                    "{option} is one of {choices}; got {given!r}.",
                    option="--with",
                    choices=choices,
                    given=unknown[0],
                )
            )
        # Pruning starts from the whole tree.
        like = Assignment("", method, topics, whole_tree or "pruning" in topics)
        roster = None if students is None else read_roster(students, lang)
        return set_exercises(_path(out), assignments(like, _path(out), seeds, roster), rows, lang, progress)


def mark(
    run: Run | _Place,
    *sheets: _Place,
    out: _Place | None = None,
    feedback: _Place | None = None,
    lang: Language | None = None,
    progress: Progress = lambda _line: None,
) -> Marks:
    """Mark filled worksheets, or folders of them, against a run or a folder of exercises."""
    runs = run.file.path if isinstance(run, Run) else _path(run)
    with speaking(Options(lang=lang).lang):
        table, folder = (None if each is None else _path(each) for each in (out, feedback))
        return marking.mark(runs, list(map(_path, sheets)), lang, table, folder, progress)


def _path(place: _Place) -> Path:
    return Path(place).expanduser()
