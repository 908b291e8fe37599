"""One assignment's folder: its roster, its exercises, the sheets that came back, and their marks."""

import hashlib
import io
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..base.errors import InputError
from ..base.messages import LANGUAGES, Language, _
from ..base.scratch import scratch_folder
from ..base.shell import path_argument, quoted_if_needed
from ..base.text import Progress, folder_name
from ..model.settings import MethodName
from ..report.blocks import Block, Heading, Paragraph, Table, Text, spans
from ..study import api
from ..study.exercise import HANDOUTS, KEY_TEXT, KEY_WORKBOOK, check_rows, folder_names
from ..study.mark import visible_files
from ..study.paper import Topic, write_table
from ..study.roster import Student
from .json_files import read_json, update_json, write_json
from .workspace import FOLDER

CLASSES = FOLDER / "classes"
MOST_STUDENTS = 500
_RECORD = "assignment.json"


class Plan(NamedTuple):
    """What the exercises are. It never changes, since sheets that were handed out must still be marked."""

    name: str  # which is also the seed
    method: MethodName
    topics: Sequence[Topic]
    whole_tree: bool
    rows: int
    lang: Language


class Homework:
    def __init__(self, folder: Path) -> None:
        record = read_json(folder / _RECORD)
        self.folder, self.plan = folder, Plan(**record["plan"])
        self.students = [Student(*each) for each in record["students"]]
        self.exercises, self.returned = folder / "exercises", folder / "returned"
        self._roster = folder / "roster.csv"

    @classmethod
    def all(cls) -> list[Self]:
        """The newest comes first."""
        records = sorted(CLASSES.glob(f"*/{_RECORD}"), key=lambda path: path.stat().st_mtime, reverse=True)
        return [cls(path.parent) for path in records]

    @classmethod
    def create(cls, plan: Plan, students: Sequence[Student]) -> Self:
        check_rows(plan.rows)
        _check(students)
        folder = CLASSES / folder_name(plan.name)
        if any(each.folder.name.casefold() == folder.name.casefold() for each in cls.all()):
            raise InputError(
                _("There is an assignment called {name!q} already. Choose another name.", name=plan.name)
            )
        # A deleted assignment may have left files, if Windows held them open or a job was still writing.
        shutil.rmtree(folder, ignore_errors=True)
        write_json(folder / _RECORD, {"plan": plan._asdict(), "students": students})
        return cls(folder)

    def add(self, students: Iterable[Student]) -> None:
        """Those who are listed already keep their places and their tables."""
        everyone = [*self.students, *(each for each in students if each not in self.students)]
        _check(everyone)
        update_json(self.folder / _RECORD, {"students": everyone})

    def delete(self) -> None:
        (self.folder / _RECORD).unlink()
        shutil.rmtree(self.folder)

    @property
    def is_set(self) -> bool:
        """A student's worksheet is the last of their files to be written."""
        return all(
            (self.exercises / HANDOUTS / f"{name}.xlsx").exists() for name in folder_names(self.students)
        )

    def set_exercises(self, progress: Progress) -> None:
        plan = self.plan
        # The command that is shown reads this.
        write_table(
            self._roster, [("Student number", "Name"), *((each.number, each.name) for each in self.students)]
        )
        api.exercise(
            self.exercises,
            students=self.students,
            seed=plan.name,
            rows=plan.rows,
            method=plan.method,
            with_=plan.topics,
            whole_tree=plan.whole_tree,
            lang=plan.lang,
            progress=progress,
        )

    def commands(self) -> list[str]:
        """The commands that give the same exercises and the same marks."""
        plan, exercises = self.plan, path_argument(self.exercises)
        setting = [
            f"gaintree exercise --students {path_argument(self._roster)}",
            f"--seed {quoted_if_needed(plan.name)} --rows {plan.rows} --method {plan.method}",
            *(f"--with {topic}" for topic in plan.topics),
            *["--whole-tree"] * plan.whole_tree,
            f"--lang {plan.lang} --out {exercises}",
        ]
        marking = (
            f"gaintree mark {exercises} {path_argument(self.returned)} --out marks.xlsx --feedback feedback"
        )
        return [" ".join(setting), marking]

    def handouts(self) -> bytes:
        return _zipped((path.name, path) for path in visible_files(self.exercises / HANDOUTS))

    def keys(self) -> bytes:
        found = (
            path for name in (KEY_WORKBOOK, KEY_TEXT) for path in sorted(self.exercises.glob(f"*/{name}"))
        )
        return _zipped((f"{path.parent.name}/{path.name}", path) for path in found)

    def sheets(self) -> dict[str, Path]:
        """The returned files, by their paths within the folder."""
        return {path.relative_to(self.returned).as_posix(): path for path in visible_files(self.returned)}

    def marked_folder(self) -> Path:
        """Where the marks of these students and these very sheets are kept. It exists once they are whole."""
        sheets = [
            (name, path.stat().st_size, path.stat().st_mtime_ns) for name, path in self.sheets().items()
        ]
        return self.folder / "marks" / hashlib.sha256(ascii([self.students, sheets]).encode()).hexdigest()[:8]

    def mark(self, out: Path, speaks: Language, progress: Progress) -> None:
        """Marks once, and words the result in every language. `out` is the `marked_folder`."""
        with scratch_folder(self.folder) as scratch:
            draft, feedback = scratch / "marks", scratch / "feedback"
            marks = api.mark(self.exercises, self.returned, feedback=feedback, lang=speaks, progress=progress)
            for lang in LANGUAGES:
                for suffix in ("xlsx", "csv"):
                    replace(marks, lang=lang).save(draft / f"{lang}.{suffix}")
                blocks = [_stored(block, lang) for block in marks.blocks()]
                write_json(draft / f"{lang}.json", {"headline": marks.headline.say(lang), "blocks": blocks})
            if marks.feedback:
                (draft / "feedback.zip").write_bytes(_zipped((path.name, path) for path in marks.feedback))
            shutil.rmtree(out.parent, ignore_errors=True)
            out.parent.mkdir(exist_ok=True)
            draft.rename(out)


def _check(students: Sequence[Student]) -> None:
    if len(students) > MOST_STUDENTS:
        raise InputError(
            _(
                "An assignment is for up to {most} students, and this list has {n:,}.",
                most=MOST_STUDENTS,
                n=len(students),
            )
        )
    folder_names(students)


def _stored(block: Block, lang: Language) -> dict[str, Any]:
    """A block in one language, as JSON."""

    def worded(cell: Any) -> Text:
        found = spans(cell, lang)
        return Text("".join(span.text for span in found), found[0].style if found else "")

    if isinstance(block, Table):
        rows = [list(map(worded, row)) for row in block.rows]
        return {"rows": rows, "align": block.align, "header": [worded(each).words for each in block.header]}
    assert isinstance(block, Heading | Paragraph)
    return {"heading" if isinstance(block, Heading) else "paragraph": worded(block[0]).words}


def read_marks(folder: Path, lang: Language) -> tuple[str, list[Block]]:
    """The headline and the blocks that `Homework.mark` stored."""

    def block(stored: dict[str, Any]) -> Block:
        if "rows" in stored:
            return Table(
                [[Text(*cell) for cell in row] for row in stored["rows"]], stored["align"], stored["header"]
            )
        return Heading(stored["heading"]) if "heading" in stored else Paragraph(stored["paragraph"])

    marks = read_json(folder / f"{lang}.json")
    return marks["headline"], list(map(block, marks["blocks"]))


def _zipped(files: Iterable[tuple[str, Path]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files:
            archive.write(path, name)
    return content.getvalue()
