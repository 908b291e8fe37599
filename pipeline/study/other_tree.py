"""The tree that follows from a student's own split of the root, so that the nodes below it can be carried."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..base.messages import Language
from ..base.scratch import scratch_folder
from ..base.text import silent
from ..run.edit import Edit
from ..run.fit import fit
from ..run.prepare import prepare
from ..run.save import save
from ..store.run_file import RUN_FILE_NAME, RunFile
from .form import Form
from .paper import TABLE, Assignment, later_forms


def forms_below(
    folder: Path, assignment: Assignment | None, lang: Language, held: ExitStack, on: str, at: object = None
) -> list[Form]:
    """The later forms, had the root been split as by `regrow --on --at`. Their run stays open in `held`."""
    assert assignment is not None
    scratch = held.enter_context(scratch_folder())
    with prepare(folder / TABLE, assignment.options(folder, lang), scratch, silent) as dataset:
        dataset = replace(dataset, plan=Edit(0, on, at).own_plan(dataset.table, dataset.settings.missing))
        save(fit(dataset, dataset.settings, dataset.plan, silent), scratch / RUN_FILE_NAME, silent)
    return later_forms(held.enter_context(RunFile(scratch)))
