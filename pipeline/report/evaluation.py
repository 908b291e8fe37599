"""The result of `gaintree evaluate`: its figures, and the same as text, CSV, JSON or a page."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from ..base.messages import Language, Message, _, sentences
from ..base.text import count
from ..model.comparison import Comparison
from ..options import Options, Source
from ..score.evaluate import EvaluatedFinding, EvaluatedMetric, EvaluationFigures, Verdict, evaluate_run
from ..store.output_file import EVALUATION, check_replaceable, save_export
from ..store.privacy import masking
from ..store.run_file import RunFile
from .blocks import BLANK_LINE, Block, Cell, Column, Document, Heading, Paragraph, Table, Text, as_lines, note
from .findings import Finding, findings
from .holding import Checked, holding
from .kinds import prediction_view
from .lines import BOLD, DIM, GOOD, Line, as_text
from .measures import Scale
from .overview import judged_on, unit
from .page.render import render
from .wording import Words, joined, percent

_VERDICTS = {
    "holds": _("holds"),
    "faded": _("faded"),
    "gone": _("gone"),
    "reversed": _("reversed"),
    "unclear": _("unclear"),
}
_MEANINGS = {
    "holds": _("Holds: it stands out about as much as it did."),
    "faded": _("Faded: it stands out, but clearly less."),
    "gone": _("Gone: it has no rows, or no longer stands out."),
    "reversed": _("Reversed: it now lies clearly on the other side of the average."),
    "few_rows": _("Unclear: there are too few rows to tell."),
    "no_labels": _("Unclear: none of its rows has a label."),
    "mismatch": _("No verdict: it would rest on the cells that are unlike training's, named above."),
}
# The customary limits of the population stability index (PSI).
_SMALL_SHIFT, _LARGE_SHIFT = 0.1, 0.25


class _Section(NamedTuple):
    name: str  # its id on the page
    title: Message
    notes: list[Message]
    columns: dict[str, Column]
    # For each row of the table: its figures, and in a table of findings the finding.
    records: Sequence[EvaluatedFinding | EvaluatedMetric] = ()
    found: Sequence[Finding] = ()

    @property
    def table(self) -> Table | None:
        return Table.of(self.columns.values()) if self.columns else None


class Evaluation:
    """The figures of `evaluate`, usable after the run is closed. Printed, it is the command's table."""

    def __init__(self, run: RunFile, figures: EvaluationFigures, lang: Language) -> None:
        self._figures, self._lang, self._name = figures, lang, run.record.origin.name
        self.rows, self.rate_then, self.rate_now = figures.rows, figures.rate_then, figures.rate_now
        self.psi, self.psi_by_chance = figures.psi, figures.psi_by_chance
        self.findings = [_for_programs(each) for each in figures.findings]
        self.low_findings = [_for_programs(each) for each in figures.low_findings]
        self.metrics: list[EvaluatedMetric] = figures.metrics
        self.notices = [notice.say(lang) for notice in figures.notices]
        self.labelled_rows = figures.labelled_rows
        self.warnings = [masking(run).apply(each.message).say(lang) for each in figures.mismatches]
        self._lead = list(_lead(run, figures))
        self._shown_notices = [masking(run).apply(notice) for notice in figures.notices]
        self._view = prediction_view(run.tree)
        high, low = (_checked(run, figures, low=low) for low in (False, True))
        self.outcome, self._answer = holding(run, figures, [*high, *low])
        self.answer = self._answer.say(lang)
        self._made = _(
            "Checked on {today}, against a tree that was learned on {then}.",
            today=datetime.now(UTC).date().isoformat(),
            then=run.record.outcome.created[:10],
        )
        self._sections = [
            _findings(run, figures, "findings", _("Findings, then → now"), high),
            *([_findings(run, figures, "low_findings", _("Low findings, then → now"), low)] if low else []),
            *([_metrics(run, figures)] if self.metrics else []),
            _shift(figures),
        ]

    def lines(self) -> list[Line]:
        blocks: list[Block] = [Paragraph(Text(each, BOLD), indent=0) for each in self.warnings]
        blocks.append(Paragraph(Text(self._answer, BOLD), indent=0))
        blocks += [Paragraph(each, indent=0) for each in self._lead]
        for section in self._sections:
            blocks += [Heading(section.title), *filter(None, [section.table]), *map(note, section.notes)]
        blocks += [BLANK_LINE, Paragraph(Text(self._made, DIM), indent=0)]
        return list(as_lines(Document(blocks, self._lang)))

    def to_csv(self) -> str:
        """A row for each finding. The low ones are left out, since their ranks would repeat the others'."""
        text = io.StringIO()
        writer = csv.DictWriter(text, EvaluatedFinding._fields, lineterminator="\n")
        writer.writeheader()
        writer.writerows(each._asdict() for each in self.findings)
        return text.getvalue()

    def to_json(self) -> str:
        lists = {
            "findings": [each._asdict() for each in self.findings],
            "low_findings": [each._asdict() for each in self.low_findings],
            "slight_mismatches": [each._asdict() for each in self._figures.slight_mismatches],
            "metrics": [each._asdict() for each in self.metrics],
            "mismatches": [each._asdict() for each in self._figures.mismatches],
            "group": self._figures.group and self._figures.group.say(self._lang),
            "notices": self.notices,
            "warnings": self.warnings,
            "outcome": self.outcome,
            "answer": self.answer,
        }
        return json.dumps(vars(self._figures) | lists, ensure_ascii=False, indent=2) + "\n"

    def to_html(self) -> str:
        """A page that works offline. Its warnings and notices quote only cells that the report may show."""
        return render(
            "evaluation.html",
            lang=self._lang,
            name=self._name,
            source=self._figures.source,
            warnings=self.warnings,
            answer=self._answer,
            outcome=self.outcome,
            made=self._made,
            lead=self._lead,
            notices=self._shown_notices,
            view=self._view,
            average_then=self.rate_then,
            average_now=self.rate_now,
            sections=self._sections,
        )

    def __repr__(self) -> str:
        return as_text(self.lines())


def _for_programs(finding: EvaluatedFinding) -> EvaluatedFinding:
    """Programs know four verdicts, so to them a reversed segment is gone, and its reason says why."""
    return finding._replace(verdict="gone", reason="reversed") if finding.verdict == "reversed" else finding


def evaluate(run: RunFile, source: Source, options: Options, lang: Language, out: Path | None) -> Evaluation:
    if isinstance(run.tree.target, Comparison):
        run.tree.target.refuse_to_judge()
    if out is not None:
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError(_("--out writes a page, so end its name in .html. --format prints CSV or JSON."))
        check_replaceable(out, EVALUATION)
    measured_on = {row["evaluated_on"] for row in run.records("select distinct evaluated_on from metrics")}
    then_on = next(on for on in judged_on(run) if on in measured_on)
    result = Evaluation(run, evaluate_run(run, source, options, then_on), lang)
    if out is not None:
        save_export(result.to_html(), out, EVALUATION)
    return result


def _lead(run: RunFile, figures: EvaluationFigures) -> Iterator[Message]:
    view, name = prediction_view(run.tree), run.tree.target.name
    read = _("{about}: {message}", about=figures.source, message=unit(run).count(figures.rows))
    now, then = view.rate_text(figures.rate_now), view.rate_text(figures.rate_then)
    if 0 < figures.labelled_rows < figures.rows:
        read = _(
            "{read}, of which {n:count} have a value of {name!q}",
            read=read,
            n=figures.labelled_rows,
            name=name,
        )
    if not figures.labelled_rows:
        yield _("{read}, with no {name!q}, so only sizes are compared.", read=read, name=name)
    elif figures.rate_now is None:
        yield _("{read}. Since the labels are in doubt, only sizes are compared.", read=read)
    else:
        yield view.rate_then_and_now(read, then, now)
    yield from _which_rows(run, figures)
    if run.tree.target.is_weighted:
        yield _("Rates, means and shares are weighted.")
    yield from (masking(run).apply(each.message) for each in figures.slight_mismatches)


def _tally(found: Sequence[EvaluatedFinding]) -> Iterator[Message]:
    if verdicts := Counter(filter(None, (each.verdict or each.reason for each in found))):
        tally = {
            "holds": _("{n} holding", n=verdicts["holds"]),
            "faded": _("{n} faded", n=verdicts["faded"]),
            "gone": _("{n} gone", n=verdicts["gone"]),
            "reversed": _("{n} reversed", n=verdicts["reversed"]),
            "unclear": _("{n} unclear", n=verdicts["unclear"]),
            "mismatch": _("{n} with no verdict", n=verdicts["mismatch"]),
        }
        yield _("Findings: {tally}.", tally=[words for each, words in tally.items() if each in verdicts])


def _shift(figures: EvaluationFigures) -> _Section:
    beyond_chance = figures.psi - figures.psi_by_chance
    if beyond_chance < _SMALL_SHIFT or figures.psi < 2 * figures.psi_by_chance:
        shift = _("The rows show no clear shift among the leaves.")
    elif any(each.kind != "label" for each in figures.mismatches):
        shift = _("The cells named above move rows among the leaves, so a real shift can't be told apart.")
    elif beyond_chance < _LARGE_SHIFT:
        shift = _("The rows have shifted somewhat among the leaves.")
    else:
        shift = _("The rows have shifted a lot among the leaves.")
    psi = _(
        "PSI is {psi:.3f}; chance alone gives {chance:.3f}.", psi=figures.psi, chance=figures.psi_by_chance
    )
    meaning = _(
        "PSI, the population stability index, says how far the leaves' shares of the rows have moved. "
        "Lower is better: under {small} is small, and over {large} is large.",
        small=_SMALL_SHIFT,
        large=_LARGE_SHIFT,
    )
    return _Section("shift", _("The mix of rows"), [sentences(shift, psi), meaning], {})


def _which_rows(run: RunFile, figures: EvaluationFigures) -> Iterator[Message]:
    if figures.group and figures.other_groups_rows is None:
        yield _(
            "The rows have no {name!q}, so all are taken to be of this run's group, {group}.",
            name=run.dividing_column,
            group=figures.group,
        )
    elif figures.other_groups_rows:
        yield _(
            "Those are the rows of this run's group, {group}. Other groups' rows are left out: {n:,}.",
            group=figures.group,
            n=figures.other_groups_rows,
        )
    if 0 < figures.labelled_rows < figures.rows and figures.rate_now is not None:
        yield _(
            "Sizes count all the rows. Rates, verdicts and scores count only those with a label, "
            "which leaves out {rows}.",
            rows=unit(run).count(figures.rows - figures.labelled_rows),
        )
    if figures.absent_key:
        yield _(
            "The rows have no {name!q}, so they are taken to be as alike as training's. "
            "Add that column for exact intervals.",
            name=figures.absent_key,
        )
    if figures.rate_now is not None and not figures.metrics:
        yield _("Since some labels are in doubt, the whole tree is not scored.")


def _meanings(run: RunFile, figures: EvaluationFigures, found: Sequence[EvaluatedFinding]) -> list[Message]:
    """What each verdict in the table means, or why it is unclear."""
    name, positive = run.tree.target.name, run.settings["positive"]
    if positive is not None and not figures.rate_now:
        alike = _("Unclear: no row has {event}, so no segment can stand out.", event=f"{name} = {positive}")
    else:
        alike = _("Unclear: {name!q} is the same in every row, so no segment can stand out.", name=name)
    shown = {each.reason or each.verdict for each in found}
    return [meaning for key, meaning in (_MEANINGS | {"one_class": alike}).items() if key in shown]


def _checked(run: RunFile, figures: EvaluationFigures, *, low: bool) -> list[Checked]:
    evaluated = figures.low_findings if low else figures.findings
    return [Checked(*pair) for pair in zip(findings(run, len(evaluated), low=low), evaluated, strict=True)]


def _findings(
    run: RunFile, figures: EvaluationFigures, name: str, title: Message, checked: Sequence[Checked]
) -> _Section:
    if not checked:
        return _Section(name, title, [_("The run has no findings.")], {})
    view, found = prediction_view(run.tree), [each.now for each in checked]
    columns = {
        "rank": Column("#", [Text(str(each.rank), DIM) for each in found]),
        "rows": Column(
            unit(run).plural, [f"{count(each.rows_then)} → {count(each.rows_now)}" for each in found]
        ),
        "share": Column(
            _("share"), [f"{percent(each.share_then)} → {percent(each.share_now)}" for each in found]
        ),
    }
    if figures.rate_now is not None:
        if figures.labelled_rows < figures.rows:
            columns["labelled"] = Column(_("with a label"), [count(each.labelled_now) for each in found])
        rates = [f"{view.rate_text(each.rate_then)} → {view.rate_text(each.rate_now)}" for each in found]
        intervals = [view.interval(each.rate_low, each.rate_high) for each in found]
        columns |= {
            "rate": Column(view.rate_name, rates),
            "interval": Column(_("95% interval now"), intervals),
            "verdict": Column(_("verdict"), [_verdict_cell(each.verdict) for each in found]),
        }
    columns["segment"] = Column(_("segment"), [each.finding.segment for each in checked], "<")
    notes = [*_tally(found), *_meanings(run, figures, found)]
    return _Section(name, title, notes, columns, found, [each.finding for each in checked])


def _verdict_cell(verdict: Verdict | None) -> Cell:
    return Text(_VERDICTS[verdict], GOOD if verdict == "holds" else BOLD) if verdict else "–"


def _metrics(run: RunFile, figures: EvaluationFigures) -> _Section:
    view, positive = prediction_view(run.tree), run.settings["positive"]
    by_name = {each.metric: each for each in figures.metrics if each.label in (None, positive)}
    shown: list[tuple[EvaluatedMetric, Words, Scale, Words]] = []
    for key, scale in view.scales(run).items():
        if key in by_name:
            shown.append((by_name[key], scale.name, scale, scale.explained))
            baseline, guess = view.baselines().get(key, ("", ""))
            if baseline in by_name:
                shown.append((by_name[baseline], joined("  ", guess), scale, _("The figure to beat.")))
    records, names, scales, meanings = zip(*shown, strict=True)

    def texts(when: str) -> list[str]:
        values = (getattr(each, when) for each in records)
        return [
            "–" if value is None else scale.written(value)
            for value, scale in zip(values, scales, strict=True)
        ]

    columns = {
        "name": Column("", names, "<"),
        "then": Column(_("then ({rows})", rows=judged_on(run)[figures.then_on]), texts("then")),
        "now": Column(_("now"), texts("now")),
        "meaning": Column("", [Text(each, DIM) for each in meanings], "<"),
    }
    caveat = _("The cells named above may have made these scores worse.")
    return _Section("metrics", _("The whole tree"), [caveat] if figures.mismatches else [], columns, records)
