"""The commands that make a work's run again, from the folder in which the app was started."""

from pathlib import Path

from ..base.shell import path_argument
from ..base.text import folder_name
from ..option_values import as_typed
from ..run.folder import DEFAULT_OUT
from .work import Step, Work


def command(verb: str, paths: list[str | Path], *words: str, **options: object) -> str:
    typed = (each for name, value in options.items() for each in as_typed(name, value))
    return " ".join(["gaintree", verb, *(path_argument(Path(each)) for each in paths), *words, *typed])


def commands(work: Work) -> list[str]:
    options, steps = dict(work.options), list[Step]()
    for step in work.steps:
        # A resize goes into the command before it, as a run's folds would otherwise keep more of its splits.
        steps.append(
            steps.pop()._replace(max_leaves=step.max_leaves) if step.node is None and steps else step
        )
    if work.command == "open":
        lines, start = [], Path(work.sources[0])
    else:
        if steps and steps[0].node is None:
            options["max_leaves"] = steps.pop(0).max_leaves
        start = _folder(work)
        verb = options.pop("question", "run")
        lines = [command(verb, list(work.sources), **options, out=start.as_posix() if steps else None)]
    for step in steps:
        node = [] if step.node is None else [str(step.node)]
        edit = {"on": step.on, "at": step.at, "leaf": bool(node) and step.on is None}
        lines.append(
            command(
                "regrow", [start], *node, **edit, max_leaves=step.max_leaves, out=_folder(work).as_posix()
            )
        )
        start = _folder(work)
    return lines


def _folder(work: Work) -> Path:
    return DEFAULT_OUT / f"{folder_name(Path(work.name).stem)}-edited"
