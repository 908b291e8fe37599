"""report.html."""

from ..store.run_file import RunFile
from ..text import Language
from .picture import tree_svg


def report_html(run: RunFile, lang: Language) -> str:
    return f'<!doctype html><meta charset="utf-8"><title>gaintree</title>{tree_svg(run, lang)}'
