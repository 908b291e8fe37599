"""Who handed in what: a line for each student, with what a teacher should look into."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

from ..base.messages import Message, _
from ..base.names import fold
from .copying import Figures, copied_from
from .grading import MarkedSheet
from .roster import Student, named_in


class Flag(NamedTuple):
    kind: Literal["absent", "unread", "twice", "other_exercise", "copied"]
    words: Message


class Standing(NamedTuple):
    """One line of the table of marks."""

    name: str
    number: str
    sheet: MarkedSheet | None
    flags: list[Flag]

    @property
    def mark(self) -> float | None:
        """None where there is no work on the student's own exercise to mark."""
        is_own = all(flag.kind != "other_exercise" for flag in self.flags)
        return self.sheet.mark if self.sheet and is_own else None


class Seat(NamedTuple):
    """One of the exercises that are being marked."""

    student: Student  # or else the folder's name
    is_personal: bool  # it was set from a roster; otherwise several students may share it
    figures: Figures


class HandedIn(NamedTuple):
    sheet: MarkedSheet
    seat: int  # of the exercise that its code names
    path: PurePath  # below the folder that was given, since that folder's own name says nothing


_ABSENT = Flag("absent", _("No sheet was handed in."))
_MOST_EXERCISES_OF_ONE_STUDENT = 2  # their own, and a neighbour's


def standings(
    seats: Sequence[Seat], handed_in: Sequence[HandedIn], unread: Sequence[tuple[PurePath, str]]
) -> list[Standing]:
    """In the roster's order, and then those whom only their sheets name."""
    has_roster = len(seats) > 1 or any(each.is_personal for each in seats)
    roster = [each.student for each in seats] if has_roster else []
    by_seat, others = defaultdict(list), defaultdict(list)
    collections = _collections(handed_in)
    for each in handed_in:
        if (seat := _whose(each, seats, roster, collections)) is not None:
            by_seat[seat].append(each)
        else:
            typed = fold(each.sheet.student), fold(each.sheet.student_number)
            others[typed if any(typed) else (each.sheet.file, "")].append(each)
    shared = {each.seat for own in others.values() for each in own}
    unread_of = {
        found[0]: name for path, name in unread if len(found := _in_path(path, roster, collections)) == 1
    }
    lines = []
    for seat, student in enumerate(roster):
        if seat in by_seat:
            lines.append(_standing(student, seat, by_seat[seat], seats))
        elif seat in unread_of:
            flag = Flag("unread", _("{file} could not be marked.", file=unread_of[seat]))
            lines.append(Standing(*student, None, [flag]))
        elif seat not in shared:
            lines.append(Standing(*student, None, [_ABSENT]))
    for own in others.values():
        lines.append(_standing(Student(own[0].sheet.student, own[0].sheet.student_number), None, own, seats))
    return lines


def _collections(handed_in: Sequence[HandedIn]) -> set[PurePath]:
    """The folders that hold several students' work. One may be named after the student who collected it."""
    exercises = defaultdict(set)
    for each in handed_in:
        for folder in each.path.parents:
            exercises[folder].add(each.seat)
    return {folder for folder, own in exercises.items() if len(own) > _MOST_EXERCISES_OF_ONE_STUDENT}


def _in_path(path: PurePath, roster: Sequence[Student], collections: Collection[PurePath]) -> list[int]:
    """A folder outweighs the file's name, since a course's website makes one for whoever uploads."""
    parts = (*(each.name for each in reversed(path.parents) if each not in collections), path.stem)
    return next(filter(None, (named_in(part, roster) for part in parts)), [])


def _whose(
    handed_in: HandedIn, seats: Sequence[Seat], roster: Sequence[Student], collections: Collection[PurePath]
) -> int | None:
    """A sheet is from the student for whom it was set, unless its name field or its file names another."""
    sheet, owner = handed_in.sheet, handed_in.seat
    if not roster:
        return None
    on_sheet = named_in(sheet.student, roster, sheet.student_number or None)
    in_path = _in_path(handed_in.path, roster, collections)
    for named in (in_path, on_sheet):
        if len(named) == 1 and owner not in named:
            return named[0]
    is_anothers = sheet.student and not on_sheet and not seats[owner].is_personal
    return None if is_anothers else owner


def _standing(student: Student, seat: int | None, own: Sequence[HandedIn], seats: Sequence[Seat]) -> Standing:
    best = max(own, key=lambda each: (each.seat == seat, each.sheet.mark))
    flags = []
    if len(own) > 1:
        files = [_("{file} ({mark:.1f})", file=each.sheet.file, mark=each.sheet.mark) for each in own]
        flags.append(Flag("twice", _("Handed in {n} sheets: {files}.", n=len(own), files=files)))
    if seat is not None and best.seat != seat:
        words = _(
            "This is the exercise of {student}. It would score {mark:.1f}.",
            student=str(seats[best.seat].student),
            mark=best.sheet.mark,
        )
        flags.append(Flag("other_exercise", words))
    return Standing(*student, best.sheet, [*flags, *_copied(best, seats)])


def _copied(handed_in: HandedIn, seats: Sequence[Seat]) -> Iterator[Flag]:
    tables = [{} if place == handed_in.seat else each.figures for place, each in enumerate(seats)]
    if found := copied_from(handed_in.sheet, tables):
        words = _(
            "{n} figures that are wrong for this table are right for that of {student}.",
            n=found[1],
            student=str(seats[found[0]].student),
        )
        yield Flag("copied", words)
