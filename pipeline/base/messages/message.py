"""A message is an id with parameters. It becomes words only when its reader's language is known."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any, Self

from ..text import count, quote
from .arguments import with_arguments
from .catalogue import Language, system_language, translations


@dataclass(frozen=True)
class Message:
    """The id is the English template, as gettext has it. It takes the fields of `str.format`, and also:

    - `{name!q}` quotes a user's text, shortened and made printable;
    - a field after an option, as in `--ignore {name!q}`, is written whole and quoted for the user's shell;
    - `{n:count}` writes a number of rows, which may be a fraction;
    - a parameter may be a message, or a list, which is joined as the language joins lists.
    """

    id: str
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    plural_id: str | None = None  # chosen by the parameter n
    # The text in each language as a run file stored it, since a later release may have changed the id.
    wordings: Mapping[Language, str] = field(default_factory=dict, compare=False)

    def say(self, lang: Language) -> str:
        if lang in self.wordings:
            return self.wordings[lang]
        template = self.template(lang)
        if "{" not in template:
            return template
        return _Wording(lang).vformat(with_arguments(template, self.parameters), (), self.parameters)

    def template(self, lang: Language) -> str:
        catalogue = translations(lang)
        if self.plural_id is None:
            return catalogue.gettext(self.id)
        n = self.parameters["n"]
        return catalogue.ngettext(self.id, self.plural_id, int(n) if n % 1 == 0 else 2)

    def to_json(self) -> str:
        return json.dumps(self, default=_as_plain, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        message: Self = json.loads(text, object_hook=lambda entry: cls(**entry) if "id" in entry else entry)
        return message


def _as_plain(value: Any) -> Any:
    if isinstance(value, Message):
        return {name: part for name, part in vars(value).items() if part}
    return value.item() if hasattr(value, "item") else str(value)


def _(english: str, /, **parameters: Any) -> Message:
    """A message. The id must be a string literal, because `make messages` finds ids by reading the source."""
    return Message(english, parameters)


def plural(one: str, several: str, /, *, n: float, **parameters: Any) -> Message:
    return Message(one, {"n": n, **parameters}, several)


def verbatim(text: str) -> Message:
    """Text that is the same in every language, such as a name."""
    return Message("{text}", {"text": text})


def sentences(first: Message, *others: Message | None) -> Message:
    """The messages joined as sentences, with the spacing that the language uses."""
    for other in filter(None, others):
        first = _("{sentence} {next_sentence}", sentence=first, next_sentence=other)
    return first


def at_most(items: Sequence[Any], most: int = 12) -> list[Any]:
    """The first items of a list for a message, with an ellipsis for the rest."""
    return [*items[:most], verbatim("…")] if len(items) > most else list(items)


def worded(show: Callable[[str], None], lang: Language | None) -> Callable[[Message], None]:
    """A function that words a message, in this language or else the system's, and passes it to `show`."""
    return lambda message: show(message.say(lang or system_language()))


_SEPARATOR = _(", ")


class _Wording(Formatter):
    def __init__(self, lang: Language) -> None:
        self._lang = lang

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if isinstance(value, Message):
            return value.say(self._lang)
        if isinstance(value, list | tuple):
            return [self.convert_field(item, conversion) for item in value]
        return quote(str(value)) if conversion == "q" else super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list):
            return _SEPARATOR.say(self._lang).join(self.format_field(item, format_spec) for item in value)
        return count(value) if format_spec == "count" else format(value, format_spec)
