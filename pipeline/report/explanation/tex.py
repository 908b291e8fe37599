"""Formulas and text as TeX. A formula is read from its plain text, so every worksheet's can be set."""

import re
import unicodedata
from collections.abc import Iterator

from rich.cells import cell_len

_SIGNS = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "Σ": r"\sum",
    "|": r"\mid",
    # These have no partner, being in a piece of a long formula.
    "(": r"\text{(}",
    ")": r"\text{)}",
    "…": r"\cdots",
    "√": r"\surd",  # its bracket is in another piece of a long formula
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "✓": r"\checkmark",
    "✗": r"\times",
    ",": "{,}",
    "%": r"\%",
    "{": r"\{",
    "}": r"\}",
}
_ACCENTS = {"\u0303": r"\tilde", "\u0304": r"\bar", "\u0302": r"\hat"}
_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\textquotedbl{}",
    # In braces, these don't become an argument of the line break before them.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
}
_RAISED, _LOWERED = "[¹²³⁴ᵛ]+", "[₀-₉ₖᵢₜ]+"
_ACCENTED = f"[A-Za-z][{''.join(_ACCENTS)}]"
_GREEK = "[α-ξπρσ-ωΔ]"
_AMOUNT = r"\d(?:[\d,.]*\d)?(?:e-\d+)?|\|D[^|\s]?\|"
# Text whose brackets pair up, two deep.
_BALANCED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_TOKEN = re.compile(
    rf"(?P<above>{_AMOUNT})/(?P<below>{_AMOUNT})|(?P<number>\d[\d.]*)e(?P<power>[-+]\d+)"
    r"|(?P<name>[A-Za-z][A-Za-z_]+(?: [a-z']{2,})*|[\u3400-\u9fff]+)"
    rf"|\|(?P<size>[DT][^|\s]?)\||(?P<root>√)?\((?P<inside>{_BALANCED})\)"
    rf"|{_RAISED}|{_LOWERED}|{_ACCENTED}|, |."
)
# Books write 2/5 log₂ 2/5, with no sign or brackets.
_TIMES_LOG = re.compile(rf"× (log[₀-₉]+|ln)\(((?:{_AMOUNT})/(?:{_AMOUNT}))\)")
_FRACTION = re.compile(rf"({_AMOUNT})/({_AMOUNT})")
# LibreOffice sets every equation at 12 points, and cuts off one that is wider than its cell.
_POINTS_A_CHARACTER = 6
# What the fonts of running text lack.
_SYMBOL = re.compile(rf"{_RAISED}|{_LOWERED}|D\u0303|{_GREEK}|[Σ≈≠≤≥→←✓✗]")


def tex_formula(text: str) -> str:
    """`6/17 × log₂(…)` as it stands between dollar signs."""
    text = unicodedata.normalize("NFD", text).replace("=\u0338", "≠")
    return re.sub(" +", " ", _TOKEN.sub(_token, _TIMES_LOG.sub(r"\1 \2", text))).strip()


def typeset_width(text: str) -> int:
    """About how many points wide the formula is, erring on the wide side."""
    stacked = _FRACTION.sub(lambda match: max(match.groups(), key=len), _TIMES_LOG.sub(r"\1 \2", text))
    return cell_len(stacked) * _POINTS_A_CHARACTER


def in_pieces(text: str, room: int) -> Iterator[tuple[str, str]]:
    """A formula's pieces, each with the sign before it. A line may break between them.

    Only a formula that is wider than `room` has several. A sign that starts it is always kept apart,
    because LibreOffice can't show an equation that starts with one.
    """
    parts = re.split("(^[=→≈] ?| [=→≈+] )" if typeset_width(text) > room else "(^[=→≈] ?)", text)
    pieces = zip(["", *parts[1::2]], parts[::2], strict=True)
    return ((sign, piece) for sign, piece in pieces if sign or piece)


def _token(match: re.Match[str]) -> str:
    text = match[0]
    if match["above"]:
        return rf"\frac{{{tex_formula(match['above'])}}}{{{tex_formula(match['below'])}}}"
    if match["number"]:
        return rf"{match['number']}\times 10^{{{int(match['power'])}}}"
    if match["name"]:
        return f"\\{text} " if text in ("log", "ln", "max") else r"\text{" + text.replace("_", r"\_") + "}"
    if match["size"]:
        return rf"\left\vert {tex_formula(match['size'])}\right\vert "
    if (inside := match["inside"]) is not None:
        inside = tex_formula(inside)
        if match["root"]:
            return rf"\sqrt{{{inside}}}"
        # LibreOffice can raise only a whole bracket to a power.
        is_whole = r"\frac" in inside or match.string.startswith("²", match.end())
        return rf"\left({inside}\right)" if is_whole else f"({inside})"
    return _symbol(text)


def _symbol(text: str) -> str:
    for pattern, mark in ((_RAISED, "^"), (_LOWERED, "_")):
        if re.fullmatch(pattern, text):
            return f"{mark}{{{unicodedata.normalize('NFKC', text)}}}"
    if re.fullmatch(_ACCENTED, text):
        return f"{_ACCENTS[text[1]]}{{{text[0]}}}"
    if re.fullmatch(_GREEK, text):
        name = unicodedata.name(text).split()[-1].replace("LAMDA", "LAMBDA")
        return f"\\{name.title() if text.isupper() else name.lower()} "
    sign = _SIGNS.get(text, text)
    return f"{sign} " if sign.startswith("\\") else sign


def tex_text(text: str) -> str:
    """Any text, so that TeX prints it and obeys none of it."""
    escaped = "".join(_ESCAPES.get(character, character) for character in text)
    # Two hyphens would join into a dash, even across braces.
    escaped = re.sub("-(?=-)", r"-\\kern0pt", escaped)
    return _SYMBOL.sub(lambda symbol: rf"\({tex_formula(symbol[0])}\)", escaped)
