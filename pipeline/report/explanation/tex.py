"""Formulas and text as TeX. A formula is read from its plain text, so every worksheet's can be set."""

import re
import unicodedata

_SIGNS = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "Σ": r"\sum",
    "|": r"\vert",
    "…": r"\cdots",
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
_RAISED, _LOWERED = "[²³ᵛ]+", "[₀-₉ₖᵢₜ]+"
_ACCENTED = f"[A-Za-z][{''.join(_ACCENTS)}]"
_GREEK = "[α-ξπρσ-ωΔ]"
_AMOUNT = r"\d(?:[\d,.]*\d)?(?:e-\d+)?|\|D[^|\s]?\|"
_TOKEN = re.compile(
    rf"(?P<above>{_AMOUNT})/(?P<below>{_AMOUNT})|(?P<number>\d[\d.]*)e(?P<power>[-+]\d+)"
    r"|(?P<name>[A-Za-z][A-Za-z_]+(?: [a-z]{2,})*|[\u3400-\u9fff]+)"
    rf"|{_RAISED}|{_LOWERED}|{_ACCENTED}|, |."
)
# What the fonts of running text lack.
_SYMBOL = re.compile(rf"{_RAISED}|{_LOWERED}|D\u0303|{_GREEK}|[Σ≈≠≤≥→←✓✗]")


def tex_formula(text: str) -> str:
    """`6/17 × log₂(…)` as it stands between dollar signs."""
    return _TOKEN.sub(_token, unicodedata.normalize("NFD", text).replace("=\u0338", "≠")).strip()


def _token(match: re.Match[str]) -> str:
    text = match[0]
    if match["above"]:
        return rf"\frac{{{tex_formula(match['above'])}}}{{{tex_formula(match['below'])}}}"
    if match["number"]:
        return rf"{match['number']}\times 10^{{{int(match['power'])}}}"
    if match["name"]:
        return f"\\{text} " if text in ("log", "ln") else rf"\text{{{tex_text(text)}}}"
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
