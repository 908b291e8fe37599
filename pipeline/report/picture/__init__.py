"""The tree as a picture that stands alone: tree.svg, and the one for a slide."""

from collections.abc import Iterator
from typing import NamedTuple

from ...base.messages import Language, _, plural
from ...store.run_file import RunFile
from ..comparison import compared
from ..findings import Finding
from ..sizes import best_leaves, first_sight
from ..wording import Words, joined, say
from .chart import chart_svg
from .colours import DARK_THEME, FAINT, INK, PAPER
from .drawing import Picture
from .faces import BADGE_WIDTH, Badge, badge_svg
from .layouts import MARGIN, in_view
from .text import FONTS, shortened, text_svg, text_width, tooltip_svg

_MOST_CARDS, _MOST_DEPTH = 600, 25
_KEY_SIZE, _KEY_PITCH, _KEY_NAME_ROOM, _NARROWEST_PICTURE = 12, 20, 200, 480
_KEY_FINDING_ROOM = 1100


def tree_svg(
    run: RunFile,
    lang: Language | None = None,
    *,
    max_leaves: int | None = None,
    direction: str = "right",
    follows_theme: bool = False,
) -> str:
    """The tree as SVG. Without `follows_theme` it stays light, as a slide or a notebook needs."""
    lang = lang or run.lang
    if max_leaves is None:
        picture = Picture(run, lang, _MOST_CARDS, _MOST_DEPTH, first_sight(run))
    else:
        # Room for so many leaves, the splits above them and any stand-ins.
        room = _MOST_CARDS + 3 * max_leaves, _MOST_DEPTH + max_leaves
        picture = Picture(run, lang, *room, best_leaves(run, max_leaves))
    drawing, width, height = picture.drawing(direction)
    title = _("Decision tree for {target}", target=run.tree.target.name).say(picture.lang)
    chart, chart_width, top = "", 0, 0
    if comparison := compared(run):
        title, (chart, chart_width, top) = comparison.view.title.say(lang), chart_svg(comparison, lang)
    key, key_width, key_height = _key_svg(picture, max(width, _NARROWEST_PICTURE), top)
    # The chart has every leaf, so a tree that would dwarf it is drawn only if an option for trees is given.
    is_asked_for = (max_leaves, direction) != (None, "right")
    if comparison and not is_asked_for and (width > chart_width or not comparison.has_segments):
        key, drawing, width, height = "", "", chart_width, top
    else:
        width, height = max(width, key_width, chart_width), height + key_height
    theme = (
        f' class="gaintree"><style>{DARK_THEME}</style>'
        if follows_theme
        else ' style="color-scheme:only light">'
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" xml:lang="{picture.lang}" fill="{INK}" '
        f'font-family="{FONTS}"{theme}{tooltip_svg(title)}'
        f'<rect class="blank" width="100%" height="100%" fill="{PAPER}"/>{chart}{key}'
        f'<g transform="translate(0 {key_height})">{drawing}</g></svg>\n'
    )


def _key_svg(picture: Picture, room: int, top: int) -> tuple[str, int, int]:
    """The target, its classes' colours, the findings and the notes; and their width and lower edge."""
    target = shortened(picture.tree.target.name, _KEY_SIZE, _KEY_NAME_ROOM)
    y = top + MARGIN + _KEY_SIZE
    parts = [text_svg(target, MARGIN, y, _KEY_SIZE, ' font-weight="bold"')]
    x = 2 * MARGIN + text_width(target, _KEY_SIZE)
    for colour, meaning in picture.painter.colours.key():
        name = say(meaning, picture.lang)
        width = text_width(name, _KEY_SIZE) + 28
        if x + width > room:
            x, y = MARGIN, y + _KEY_PITCH
        parts.append(f'<rect x="{x}" y="{y - 10}" width="11" height="11" rx="2" fill="{colour}"/>')
        parts.append(text_svg(name, x + 16, y, _KEY_SIZE))
        x += width
    for line in (*_finding_lines(picture), *(_KeyLine(each, is_note=True) for each in _notes(picture))):
        words = say(line.words, picture.lang)
        x, y = MARGIN + (0 if line.is_note else BADGE_WIDTH), y + _KEY_PITCH
        parts.append(badge_svg(line.badge, MARGIN + 7, y - 4) if line.badge else "")
        parts.append(text_svg(words, x, y, _KEY_SIZE, FAINT if line.is_note else ""))
        # With a tenth to spare, for a wider font.
        room = max(room, x + text_width(words, 1.1 * _KEY_SIZE) + MARGIN)
    return "".join(parts), room, y + 4


def _undrawn_finding(picture: Picture, finding: Finding) -> list[str]:
    """The key's lines for a finding that has no card in view. Two findings may differ in any condition."""
    lang, joint = picture.lang, _(" and ").say(picture.lang)
    first, *others = (
        shortened(each.say(lang), _KEY_SIZE, _KEY_FINDING_ROOM) for each in finding.brief_conditions
    )
    figures = picture.painter.colours.finding_words(finding)
    lines = [_("{about}: {message}", about=figures, message=first).say(lang)]
    for condition in others:
        if text_width(longer := lines[-1] + joint + condition, _KEY_SIZE) <= _KEY_FINDING_ROOM:
            lines[-1] = longer
        else:
            lines.append(joint.lstrip() + condition)
    return lines


class _KeyLine(NamedTuple):
    words: Words
    badge: Badge | None = None
    is_note: bool = False


def _finding_lines(picture: Picture) -> Iterator[_KeyLine]:
    shown = {card.node for card, _parent in in_view(picture.cards[0])}
    found = [*picture.findings, *picture.low_findings]
    for finding in (each for each in found if each.node in shown):
        yield _KeyLine(picture.painter.colours.finding_words(finding), Badge(finding.rank, finding.is_low))
    if undrawn := [each for each in found if each.node not in shown]:
        hidden = plural(
            "This finding has no box in the picture:",
            "These findings have no box in the picture:",
            n=len(undrawn),
        )
        yield _KeyLine(hidden, is_note=True)
    for finding in undrawn:
        first, *others = _undrawn_finding(picture, finding)
        yield _KeyLine(first, Badge(finding.rank, finding.is_low))
        yield from map(_KeyLine, others)


def _notes(picture: Picture) -> Iterator[Words]:
    yield picture.painter.caption()
    if picture.best:
        yield picture.best.words
    else:
        yield from (joined(words, " ", command) for words, command in picture.omissions())
