"""A message of the command, with a control wherever it names an option.

"Add --ignore 'id'." gets a button that does so, and "--target names the column" a list of the columns. Only a
message's template is searched, so a cell that looks like an option stays text.
"""

import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from markupsafe import Markup, escape

from ..base.messages import Message, verbatim
from ..base.text import printable
from ..option_values import flag, written
from ..options import OPTIONS
from .fields import FILES, LABELS
from .pages import language, macros
from .workspace import UPLOADS

_FIELD = r"\{\w+(?:!q)?(?::[\d,.]*[dfg]?)?\}"
# After its name, an option may have fields such as {name!q}={marker}, or a word.
_OPTION = re.compile(rf"(--[a-z]+(?:-[a-z]+)*)(?: (?:({_FIELD}(?:={_FIELD})?%?)|([A-Za-z0-9-]+%?)))?")
# A user knows an upload by its own name.
_UPLOADS_FOLDER = re.compile(rf"{re.escape(str(UPLOADS))}[/\\]\w+[/\\]")
_NAMES = {flag(name): name for name in LABELS}


@dataclass(frozen=True)
class Form:
    """What the controls of a page show. Each sends its one field to the page's own address."""

    options: Mapping[str, Any] = field(default_factory=dict)  # those in force
    columns: Sequence[str] = ()
    # The values of the column that an option such as --positive picks from, by option.
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The options that the page can set. Any other is only called by its label.
    offered: Collection[str] = tuple(LABELS)
    # The flags that the page has fields of its own for, each with its label and the field's id.
    own: Mapping[str, tuple[Message, str]] = field(default_factory=dict)

    def control(self, name: str, label_id: str = "", *, adds: bool = False) -> Markup:
        """With `adds`, a repeatable option's control gives one more value, and not all of them."""
        option, is_file = OPTIONS[name], name in FILES
        choices = option.choices or self.values.get(name) or (self.columns if option.metavar == "COL" else ())
        adds = adds and option.parse is not None
        value = None if adds else self.options.get(name, option.default)
        return Markup(macros("controls.html").field(name, option, value, choices, label_id, adds, is_file))

    def worded(self, message: Message) -> Markup:
        mark, controls = secrets.token_hex(8), list[Markup]()
        words = _UPLOADS_FOLDER.sub("", self._marked(message, mark, controls).say(language()))
        parts = printable(words).split(mark)
        return Markup().join(
            controls[int(part)] if place % 2 else escape(part) for place, part in enumerate(parts)
        )

    def _marked(self, part: Any, mark: str, controls: list[Markup]) -> Any:
        """The message in words, with each option replaced by its place in `controls` between two marks."""
        if isinstance(part, list | tuple):
            return [self._marked(each, mark, controls) for each in part]
        if not isinstance(part, Message) or language() in part.wordings:
            return part
        template, parameters = part.template(language()), part.parameters
        if str(parameters.get("option")).startswith("--"):
            template = template.replace(
                "{option}", parameters["option"].replace("{", "{{").replace("}", "}}")
            )

        def replace(match: re.Match[str]) -> str:
            name, own = _NAMES.get(match[1]), self.own.get(match[1])
            value, rest = _argument(name, match, parameters)
            if own:
                controls.append(Markup(macros("controls.html").pointer(*own, value)))
            elif name:
                controls.append(self._in_sentence(name, value))
            else:
                return match[0]
            return f"{mark}{len(controls) - 1}{mark}{rest}"

        marked = {name: self._marked(value, mark, controls) for name, value in parameters.items()}
        return verbatim(Message(_OPTION.sub(replace, template), marked).say(language()))

    def _in_sentence(self, name: str, value: str | None) -> Markup:
        option, draw = OPTIONS[name], macros("controls.html")
        if name not in self.offered:
            return Markup(draw.mention(LABELS[name], value))
        if option.type is bool and not self.options.get(name):
            return Markup(draw.button(name, "yes", LABELS[name], None))
        in_force = self.options.get(name)
        if value is None or name in FILES or (not option.parse and value == str(in_force)):
            return Markup(draw.labelled(LABELS[name], self.control(name, adds=not in_force)))
        if option.parse and any(each.partition("=")[0] == value for each in in_force or ()):
            # The message is about a value that was given, so it is there to be corrected.
            return Markup(draw.labelled(LABELS[name], self.control(name)))
        return Markup(draw.button("+" * bool(option.parse) + name, value, LABELS[name], value))


def _argument(
    name: str | None, match: re.Match[str], parameters: Mapping[str, Any]
) -> tuple[str | None, str]:
    """The value that a message gives an option, and the word after the option if that is only prose."""
    fields, word = match[2], match[3]
    if fields:
        values = {
            key: written(each) if isinstance(each, list | tuple) else each for key, each in parameters.items()
        }
        return Formatter().vformat(fields.replace("!q", ""), (), values), ""
    if word is None or word.isupper():  # such as FILE
        return None, ""
    ends_the_clause = match.string.startswith(tuple(",.，。；"), match.end())  # as in "--encoding gbk, or"
    if (name and word in OPTIONS[name].choices) or word[0].isdecimal() or ends_the_clause:
        return word, ""
    return None, f" {word}"
