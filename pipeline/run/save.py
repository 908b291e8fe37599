"""`save`: write a `Fit` as a run file."""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..base.errors import speaking
from ..base.messages import _
from ..base.text import Progress
from ..model.comparison import Comparison
from ..model.reasons import ClassTie, Growth
from ..store.facts import store_account, store_columns
from ..store.insert import code_names, create_schema, insert_rows
from ..store.messages import MessageWriter
from ..store.nodes import store_nodes, store_pruning
from ..store.pruning_rows import store_pruning_rows
from ..store.reasons import growth_reasons, tied_classes, with_pruning
from ..store.record import Outcome, Record
from .assess import Assessment, assess
from .comparison import assess_comparison
from .fingerprint import fingerprints
from .fit import Fit


def save(fit: Fit, path: Path, progress: Progress) -> None:
    """The dataset stays open, so it can be fitted and saved again."""
    started, dataset, tree, whole = time.perf_counter(), fit.dataset, fit.tree, fit.whole
    local, table, messages = dataset.local, dataset.table, MessageWriter()
    with speaking(dataset.lang), local.writing(path, cells=table.row_count * len(table.columns)):
        if isinstance(tree.target, Comparison):
            assessment = assess_comparison(fit)
        else:
            progress(_("Measuring accuracy").say(dataset.lang))
            assessment = assess(fit)
        create_schema(local, spreads=fit.settings.spreads, target=tree.target)
        scores = assessment.scores.tables() if assessment.scores else {}
        for name, rows in (scores | assessment.tables).items():
            insert_rows(local, name, rows)

        progress(_("Writing {nodes:,} nodes", nodes=len(tree)).say(dataset.lang))
        store_columns(local, table, messages)
        if dataset.rows:
            dataset.rows.store()
        fit.steps.store()
        store_nodes(local, tree, table, assessment.node_sql, _reasons(fit, messages))
        store_pruning(local, whole.decisions)
        store_pruning_rows(local, whole.unlimited, whole.decisions, table, dataset.held_out.get("validation"))
        entries = _record(fit, assessment, started).entries([each.name for each in tree.attributes])
        store_account(local, entries, table.notices, assessment.notices, messages)


def _reasons(fit: Fit, messages: MessageWriter) -> dict[str, Any]:
    """The columns of `stored_nodes` that say why each node is as it is."""
    grown = fit.whole.grown
    as_grown = growth_reasons(grown, fit.method, fit.steps.ties, fit.steps.overruled, messages)
    return {
        "growth": code_names(Growth, grown.growth),
        "growth_reason": as_grown,
        "reason": with_pruning(as_grown, fit.whole.decisions, fit.tree.target, messages),
        "class_tie": code_names(ClassTie, grown.class_tie),
        "tied_classes": tied_classes(grown),
    }


def _record(fit: Fit, assessment: Assessment, started: float) -> Record:
    dataset, table = fit.dataset, fit.dataset.table
    outcome = Outcome(
        **fingerprints(table),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=round(dataset.seconds + fit.seconds + time.perf_counter() - started, 3),
        rows=table.cases,
        source_rows=table.row_count,
        dialect=table.engine.dialect,
        weight_column=assessment.node_sql.weight_column if fit.settings.spreads else None,
        design_effect=assessment.design_effect,
        held_out_on=assessment.held_out_on,
        given_away_by=assessment.given_away_by,
    )
    facts = {
        **table.facts,
        **assessment.facts,
        **fit.tree.target.facts(),
        "target": fit.tree.target.name,
        **{role: (column := table.with_role(role)) and column.name for role in ("count", "weight")},
        "entity": table.entity,
    }
    return Record(
        asked=dataset.options, settings=fit.settings, origin=dataset.origin, outcome=outcome, facts=facts
    )
