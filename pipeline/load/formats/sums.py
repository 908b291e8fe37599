"""Rows that summarise other rows. A label such as Total suggests one, and arithmetic confirms it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from ...base.sql_builder import call, fill, relation
from ...engines.base import unnested
from ...engines.duckdb import DuckDB
from ..cells.numbers import DECIMAL_MARKS, plain_number, written_number
from ..cells.spellings import as_number, strip
from ..fields import FIRST_ROWS, OpenSource
from .headers import FIGURE

# These patterns are for both Python and DuckDB. The word starts or ends a short cell, as in `North total`.
_ENGLISH = r"(?:(?:grand |sub[- ]?)?totals?|sum)"
_CHINESE = r"(?:[合总總小共累]\s*[计計]|[总總][和数數]|[汇匯彙][总總])"
_BARE_WORD = rf"(?i)^\s*(?:{_ENGLISH}|{_CHINESE})[\s:：]*$"
_STARTING, _ENDING = rf"(?:{_ENGLISH}\b|{_CHINESE}).{{0,40}}", rf".{{0,40}}(?:\b{_ENGLISH}|{_CHINESE})"
_LABEL = rf"(?i)^[\s*]*(?:{_STARTING}|{_ENDING}|all)[\s*:：)）]*$"
_MEAN = r"(?i)(?:average|avg\.?|mean|平均[值数數]?|均值)[\s:：]*"
_MOST_FOOTER_ROWS, _FEWEST_ROWS_TO_SUMMARISE = 4, 3
_LABEL_COLUMNS, _FIGURE_COLUMNS, _LAST_ROWS = 10, 20, 20
_MOST_CANDIDATES = 5000
_ROUNDING_OF_SUMS = 0.005
_SMALL_NUMBER = 100
_ROW = exp.column("rowid")


class Candidate(NamedTuple):
    row: int
    label: str
    # The row's cells, less those that name it a sum.
    cells: list[str]
    holds_means: bool = False

    @property
    def words(self) -> dict[int, str]:
        return {place: cell for place, cell in enumerate(self.cells) if any(map(str.isalpha, cell))}


class _Stretch(NamedTuple):
    """The sum of a run of rows in one column, and how many of its numbers are not 0."""

    total: float = 0.0
    terms: int = 0

    def plus(self, other: "_Stretch", sign: int = 1) -> "_Stretch":
        return _Stretch(self.total + sign * other.total, self.terms + sign * other.terms)


class _Column(NamedTuple):
    """Which candidates one column confirms. A candidate is given by its position in the list."""

    filled: set[int]
    matches: set[int]
    # The matches that are unlikely to be chance. A match such as 1 + 1 = 2 is not among them.
    significant: set[int]
    # The candidate, if any, that no number follows.
    closing: set[int]


def summary_rows(opened: OpenSource, is_kept: exp.Expr, local: DuckDB) -> list[Candidate]:
    """The rows that hold sums or means of other rows, in the table's order."""
    [(last,)] = local.rows("read", exp.select(call("max", _ROW)).from_(relation(opened.rows)).where(is_kept))
    if last is None:
        return []
    sums = _labelled_sums(opened, is_kept, last, local)
    return sorted([*sums, *_footer(opened, is_kept, last, sums, local)])


def _footer(
    opened: OpenSource, is_kept: exp.Expr, last: int, sums: Sequence[Candidate], local: DuckDB
) -> Iterator[Candidate]:
    """The last rows, unlabelled or labelled as means, whose figures are all exact sums or all exact means."""
    rows, known = relation(opened.rows), {each.row for each in sums}
    query = exp.select(_ROW, *(column.value for column in opened.fields)).from_(rows)
    query = query.where(is_kept, last - _MOST_FOOTER_ROWS < _ROW).order_by(_ROW.desc())
    footer = []
    for row, *written in local.rows("read", query):
        label, *cells = (strip(cell or "") for cell in written)
        if row in known:
            continue
        is_labelled = re.fullmatch(_MEAN, label) or re.match(_BARE_WORD, label)
        if (label and not is_labelled) or not all(map(FIGURE.fullmatch, filter(None, cells))):
            break
        footer.append(Candidate(row, label or " ".join(filter(None, cells)), ["", *cells]))
    for each in reversed(footer):
        is_above = exp.and_(is_kept, each.row > _ROW, _ROW.isin(-1, *known).not_())
        found = (
            _as_summary(opened, each, mark, is_above, each.row - 1 in known, local)
            for mark in _marks(opened, each.cells)
        )
        if summary := next(filter(None, found), None):
            known.add(each.row)
            yield summary


def _as_summary(
    opened: OpenSource, row: Candidate, mark: str, is_above: exp.Expr, follows_sums: bool, local: DuckDB
) -> Candidate | None:
    """The row, if its figures are the sums or the means of the rows above, to the digits that they show.

    Small numbers agree by chance. So unless the row follows a row of sums, it needs one sum that is large or
    has a fraction, or two means that have fractions.
    """
    places = [place for place, cell in enumerate(row.cells) if cell][:_FIGURE_COLUMNS]
    are_sums = are_means = bool(places)
    significant_sums = significant_means = 0
    for place in places:
        cell, number = row.cells[place], _number(opened.fields[place].value, mark)
        aggregates = (call(name, number) for name in ("sum", "count", "min", "max"))
        query = exp.select(*aggregates).from_(relation(opened.rows)).where(is_above)
        [(total, count, low, high)], [figure] = local.rows("read", query), _figures([cell], mark, local)
        if figure is None or count < _FEWEST_ROWS_TO_SUMMARISE:
            return None
        decimals = len("".join(re.findall(rf"[{mark}](\d+)", cell))) + 2 * ("%" in cell)
        agrees = partial(math.isclose, figure, rel_tol=1e-12, abs_tol=0.500001 * 10.0**-decimals)
        are_sums, are_means = are_sums and agrees(total), are_means and agrees(total / count)
        if not are_sums and not are_means:
            return None
        significant_sums += not low <= figure <= high and bool(abs(figure) > _SMALL_NUMBER or figure % 1)
        significant_means += low < high and bool(figure % 1)
    if are_sums and (follows_sums or significant_sums):
        return row
    return row._replace(holds_means=True) if are_means and (follows_sums or significant_means > 1) else None


def _marks(opened: OpenSource, cells: Sequence[str]) -> Sequence[str]:
    """The decimal marks that the cells' column may have."""
    return DECIMAL_MARKS if opened.facts.get("delimiter") == ";" or "," in "".join(cells) else "."


def _number(cell: exp.Expr, mark: str) -> exp.Expr:
    """A cast reads most cells, at a fraction of the pattern's cost."""
    number = written_number(cell, mark)
    return call("coalesce", plain_number(cell), number) if mark == "." else number


def _labelled_sums(opened: OpenSource, is_kept: exp.Expr, last: int, local: DuckDB) -> list[Candidate]:
    candidates = _candidates(opened, is_kept, last, local)
    if not candidates:
        return []
    columns: list[_Column] = []
    word_columns = set()
    for place in _figure_columns(candidates):
        cells, readings = [each.cells[place] for each in candidates], []
        for mark in _marks(opened, cells):
            stretches, largest = _stretches(opened, place, mark, candidates, is_kept, local)
            if largest is not None:
                readings.append([*_checked(_figures(cells, mark, local), stretches, largest)])
        if readings:
            columns += max(readings, key=lambda reading: sum(len(each.matches) for each in reading))
        else:
            word_columns.add(place)
    bare = {position for position, each in enumerate(candidates) if _holds_no_data(each, word_columns)}
    found = bare if len(bare) * 2 > len(candidates) else set()
    for pool in _pools(candidates):
        agreeing = [column for column in columns if len(column.matches & pool) * 2 > len(pool)]
        signs = sum(len(column.significant & pool) for column in agreeing)
        closing = [
            candidates[each] for column in agreeing for each in column.significant & column.closing & pool
        ]
        is_unanimous = len(pool) > 1 and any(
            pool <= column.matches and pool & column.significant for column in agreeing
        )
        if signs > 1 or is_unanimous or (closing and not _has_ordinary_word(opened, closing[0], local)):
            found |= {each for each in pool if _is_matched(each, agreeing)}
    return [candidates[each] for each in sorted(found)]


def _candidates(opened: OpenSource, is_kept: exp.Expr, last: int, local: DuckDB) -> list[Candidate]:
    """To keep large files quick, only a column with a label in its first or last rows is searched."""
    rows, fields = relation(opened.rows), opened.fields[:_LABEL_COLUMNS]
    # The cells are unpivoted, since DuckDB would compile the long pattern again for each column.
    texts = unnested([exp.cast(column.value, "text") for column in fields])
    ends = exp.select(*texts).from_(rows).where(exp.or_(_ROW < FIRST_ROWS, last - _LAST_ROWS < _ROW))
    seen = exp.select("part").distinct().from_(relation(ends)).where(_is_label(exp.column("value")))
    if not (labelled := sorted(place for (place,) in local.rows("read", seen))):
        return []
    is_candidate = exp.or_(*(_is_label(fields[place].value) for place in labelled))
    query = (
        exp.select(_ROW, *(column.value for column in opened.fields)).from_(rows).where(is_kept, is_candidate)
    )
    found = local.rows("read", query.order_by(_ROW.desc()).limit(_MOST_CANDIDATES + 1))
    if len(found) > _MOST_CANDIDATES:  # the word is an ordinary value, but the last row may still hold sums
        found = found[: found[0][0] == last]
    candidates = []
    for row, *cells in reversed(found):
        cells = [strip(cell or "").replace("\u3000", " ") for cell in cells]
        places = [place for place in labelled if re.search(_LABEL, cells[place], re.ASCII)]
        others = ["" if place in places else cell for place, cell in enumerate(cells)]
        candidates.append(Candidate(row, cells[places[-1]] if places else "", others))
    return candidates


def _is_label(cell: exp.Expr) -> exp.Expr:
    return call("regexp_matches", call("replace", cell, "\u3000", " "), _LABEL)


def _figure_columns(candidates: Sequence[Candidate]) -> list[int]:
    """The columns in which the candidates have the most figures."""
    counts = Counter(
        place for each in candidates for place, cell in enumerate(each.cells) if re.match(r"\W*\d", cell)
    )
    return [place for place, _count in counts.most_common(_FIGURE_COLUMNS)]


def _figures(cells: Sequence[str], mark: str, local: DuckDB) -> list[float | None]:
    texts = exp.select(call("unnest", [cell.replace("\0", "") for cell in cells]).as_("cell"))
    query = exp.select(written_number(exp.column("cell"), mark)).from_(relation(texts))
    return [figure for (figure,) in local.rows("read", query)]


def _stretches(
    opened: OpenSource,
    place: int,
    mark: str,
    candidates: Sequence[Candidate],
    is_kept: exp.Expr,
    local: DuckDB,
) -> tuple[list[_Stretch], float | None]:
    """The ordinary rows before each candidate and after the last, and the largest of their numbers."""
    query = fill(
        "load/sums_between",
        rows=opened.rows,
        number=_number(opened.fields[place].value, mark),
        is_candidate=_ROW.isin(*(each.row for each in candidates)),
        is_kept=is_kept,
    )
    found = local.rows("read", query)
    stretches = [_Stretch()] * (len(candidates) + 1)
    for stretch, total, terms, _largest in found:
        stretches[stretch] = _Stretch(total, terms)
    return stretches, max((largest for *_figures, largest in found), default=None)


def _checked(
    figures: Sequence[float | None], stretches: Sequence[_Stretch], largest: float
) -> Iterator[_Column]:
    """Check the column twice: for sums that stand below their rows, and for sums that stand above."""
    filled = {each for each, figure in enumerate(figures) if figure is not None}
    for step in (1, -1):
        terms = dict(
            zip(range(len(figures))[::step], _terms(figures[::step], stretches[::step]), strict=True)
        )
        matches = {each for each, count in terms.items() if count is not None}
        usual = max([largest, *(abs(figures[each] or 0) for each in filled - matches)])
        significant = {
            each
            for each, figure in enumerate(figures)
            if figure and (terms[each] or 0) > 1 and (abs(figure) > min(usual, _SMALL_NUMBER) or figure % 1)
        }
        closing = set() if stretches[::step][-1].terms else {[*terms][-1]}
        yield _Column(filled, matches, significant, closing)


def _terms(figures: Sequence[float | None], stretches: Sequence[_Stretch]) -> Iterator[int | None]:
    """For each figure, how many ordinary numbers other than 0 are in it, or None if it is no sum.

    A sum covers the rows since the last candidate, since an earlier sum, or since the start.
    A candidate that is no sum may be one of those rows.
    """
    so_far, ordinary, starts = _Stretch(), _Stretch(), [_Stretch()]
    for figure, stretch in zip(figures, stretches, strict=False):
        so_far, ordinary = so_far.plus(stretch), ordinary.plus(stretch)
        if figure is None:
            yield None
            continue
        # Only a sum of sums reaches further back, and it follows one of them directly.
        earlier = reversed(starts) if so_far == starts[-1] else [starts[-1], starts[0]]
        spans = (stretch, ordinary, *(so_far.plus(start, -1) for start in earlier))
        span = next((s for s in spans if math.isclose(s.total, figure, rel_tol=_ROUNDING_OF_SUMS)), None)
        if span is None:
            so_far = so_far.plus(_Stretch(figure, 0))
        else:
            starts.append(so_far)
        yield None if span is None else span.terms


def _pools(candidates: Sequence[Candidate]) -> list[set[int]]:
    """Sets of candidates that are judged together, so that one chance match among many proves nothing."""
    by_label = defaultdict(set)
    for position, each in enumerate(candidates):
        by_label[each.label].add(position)
    repeated = [pool for pool in by_label.values() if len(pool) > 1]
    return [set(range(len(candidates))), *repeated, {0}, {len(candidates) - 1}]


def _is_matched(candidate: int, columns: Sequence[_Column]) -> bool:
    votes = [candidate in column.matches for column in columns if candidate in column.filled]
    return sum(votes) * 2 > len(votes) or any(candidate in column.significant for column in columns)


def _has_ordinary_word(opened: OpenSource, candidate: Candidate, local: DuckDB) -> bool:
    """Whether the row shares a word with another, as a real row shares its class."""
    shared = [
        call("trim", opened.fields[place].value).eq(exp.convert(word.replace("\0", "")))
        for place, word in candidate.words.items()
    ]
    others = exp.select("1").from_(relation(opened.rows)).where(_ROW.neq(candidate.row))
    return bool(shared and local.rows("read", others.where(exp.or_(*shared)).limit(1)))


def _holds_no_data(candidate: Candidate, word_columns: set[int]) -> bool:
    """Whether the word stands alone, or beside a count of a column's words, which no real row has."""
    has_count = any(as_number(candidate.cells[place]) is not None for place in word_columns)
    is_bare = bool(re.match(_BARE_WORD, candidate.label)) and not candidate.words
    return is_bare and (has_count or not any(candidate.cells))
