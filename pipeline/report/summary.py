"""The screenful that ends a run."""

from ..store.run_file import RunFile
from ..text import Language
from .formulas import percent
from .overview import accuracies, settings_words, size_words
from .terminal import Line, line


def summary(run: RunFile, lang: Language) -> list[Line]:
    return [
        line(size_words(run, lang)),
        line(", ".join(settings_words(run, lang))),
        *(line(f"{each.words}: {percent(each.accuracy)}") for each in accuracies(run, lang)),
        line(str(run.path)),
    ]
