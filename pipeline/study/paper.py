"""What a student is set: one form, or a form for each node that splits, and how it was set."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ..base.errors import InputError
from ..base.messages import Language, _
from ..model.settings import MethodName
from ..options import Options
from ..store.run_file import RunFile
from .form import Form, SheetCode, fingerprint
from .problem import Problem
from .roster import Student

Topic = Literal["numbers", "missing", "pruning"]
TABLE, VALIDATION, ASSIGNMENT = "table.csv", "validation.csv", "exercise.json"


class Assignment(NamedTuple):
    """What `exercise` records beside a run. It stays with the teacher, so a sheet can't misstate it."""

    seed: str
    method: MethodName
    topics: Sequence[Topic] = ()
    whole_tree: bool = False
    place: int = 0  # on the roster, or among the seeds
    student: Sequence[str] | None = None  # the name and the number

    @staticmethod
    def read(folder: Path) -> "Assignment | None":
        """None for an ordinary run, and for an exercise of a release that recorded nothing."""
        if not (path := folder / ASSIGNMENT).exists():
            return None
        try:
            return Assignment(**json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(_("{path} is damaged. Set the exercise again.", path=path)) from error

    @property
    def set_for(self) -> Student | None:
        return Student(*self.student) if self.student else None

    def write(self, folder: Path) -> None:
        (folder / ASSIGNMENT).write_bytes(json.dumps(self._asdict(), ensure_ascii=False).encode())

    def options(self, folder: Path, lang: Language) -> Options:
        """How the key is grown from the folder's table.

        The textbooks' C4.5 is ID3 with the gain ratio, since they lack Weka's least branch sizes, its
        cost of a threshold and its pruning.
        """
        header, *_rows = read_table(folder / TABLE)
        is_c45, prunes = self.method == "c45", "pruning" in self.topics
        return Options(
            target=header[-1],
            ignore=header[0],
            numeric=[header[-2]] if "numbers" in self.topics else [],
            method="id3" if is_c45 else self.method,
            criterion="gain-ratio" if is_c45 else None,
            missing="spread" if "missing" in self.topics else None,
            validation=folder / VALIDATION if prunes else None,
            prune="post" if prunes else None,
            lang=lang,
        )


# The tables start with the mark by which Excel knows UTF-8.
def read_table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write_table(path: Path, rows: Sequence[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


class Paper(NamedTuple):
    first: Form
    later: Sequence[Form] = ()  # of the nodes below, which a student may take in any order

    @staticmethod
    def of_exercise(run: RunFile, assignment: Assignment) -> "Paper":
        first = Form(Problem(run, 0), run.lang, is_exercise=True)
        return Paper(first, later_forms(run) if assignment.whole_tree else ())

    @property
    def code(self) -> SheetCode:
        if not self.later:
            return self.first.code
        return self.first.code._replace(
            fingerprint=fingerprint([each.code.fingerprint for each in (self.first, *self.later)])
        )


def splitting_nodes(run: RunFile) -> list[int]:
    """The nodes that split before any pruning, the root first."""
    return [node for node in range(len(run.tree)) if run.tree.grown_children(node)]


def later_forms(run: RunFile) -> list[Form]:
    nodes = splitting_nodes(run)[1:]
    return [Form(Problem(run, node), run.lang, is_exercise=True, is_later=True) for node in nodes]
