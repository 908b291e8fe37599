"""How the reports present a target of classes: counts, rates, lift, accuracy and ranking."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from ...base.messages import Message, _, plural
from ...base.sql_builder import read_sql
from ...base.text import count, measured
from ...model.classes import Classes
from ...model.settings import TEXTBOOK_ROWS
from ...score.scoring import node_probability
from ...store.run_file import RunFile
from ..blocks import Block, Column, Heading, Table, bold_first, note
from ..measures import HIGHER, LOWER, Measure, Scale, Verdict
from ..overview import by_trust, is_small, unit
from ..wording import Words, and_more, largest, percent, rounded
from .base import NO_BETTER, PredictionView, Quality, json_count

_MOST_LISTED, _MOST_COLUMNS, _MOST_IN_A_MATRIX = 6, 4, 30
_RARE = 0.25
# What a ranking at random gives.
_BY_CHANCE = {"auc": 0.5, "top_tenth": 0.1}


@dataclass(frozen=True)
class Accuracy(Quality):
    # Under survey weights, `rows` and `right` are sums of weights.
    rows: float
    right: float
    accuracy: float
    baseline: float
    # Costs are per row, under --cost. The baseline always guesses the cheapest class.
    cost: float | None
    baseline_cost: float | None
    # The other figures are those of the positive class.
    recall: float | None  # None if it has no rows
    precision: float
    auc: float | None
    top_tenth: float | None  # the share of all positive rows that is in the top-ranked tenth

    @property
    def score(self) -> float:
        return self.accuracy if self.cost is None else self.cost

    @property
    def beats_baseline(self) -> bool:
        if self.cost is None or self.baseline_cost is None:
            return self.accuracy > self.baseline
        return self.cost < self.baseline_cost

    def beside_baseline(self) -> tuple[str, str]:
        if self.cost is None or self.baseline_cost is None:
            return percent(self.accuracy), percent(self.baseline)
        return rounded(self.cost), rounded(self.baseline_cost)


def _cost_text(cost: float) -> str:
    return f"{cost:,.2f}" if cost >= 0.1 else measured(float(f"{cost:.2g}"))


def _three_places(figure: float) -> str:
    return f"{figure:z.3f}"


class MatrixRow(NamedTuple):
    label: str
    cells: list[float]  # the rows that were predicted as each shown class
    total: float  # includes the rows that were predicted as a class that is not shown
    recall: float | None
    precision: float | None


class ConfusionMatrix(NamedTuple):
    rows: list[MatrixRow]
    left_out: int  # how many classes are not shown


class ClassesView(PredictionView):
    macros = "classes.html"
    values_table = "label_counts"
    against_name = _("lift")

    @property
    def _target(self) -> Classes:
        return cast(Classes, self.tree.target)

    @property
    def rate_name(self) -> str:
        """The positive class."""
        return self.tree.labels[self._target.rate_index]

    @property
    def _event(self) -> str:
        return f"{self._target.name} = {self.rate_name}"

    def _rate_text(self, rate: float) -> str:
        return percent(rate)

    def against(self, rate: float) -> str:
        if not self.average:
            return "–"
        lift = rate / self.average
        return f"{lift:.2f}×" if 0 < lift < 0.1 else f"{lift:,.1f}×"

    def findings_title(self, *, low: bool = False) -> tuple[Message, Message]:
        event = self._event
        title = (
            _("Where {event} is rare", event=event)
            if low
            else _("Where {event} is concentrated", event=event)
        )
        return title, _("{figure} overall", figure=percent(self.average))

    def stands_out(self, where: Message, rows: Message, rate: float, elsewhere: float) -> Message:
        figures = {"rows": rows, "rate": percent(rate), "elsewhere": percent(elsewhere)}
        parts: dict[str, Any] = {"event": self._event, "where": where, **figures}
        if rate > elsewhere:
            return _(
                "{event} is concentrated where {where}: {rate} of {rows}, against {elsewhere} elsewhere.",
                **parts,
            )
        return _("{event} is rare where {where}: {rate} of {rows}, against {elsewhere} elsewhere.", **parts)

    def nothing_stands_out(self) -> Message:
        return _(
            "No segment stands out: {rate} have {event} overall.",
            rate=percent(self.average),
            event=self._event,
        )

    def coverage(self, segments: int, share: float, excess: float) -> Message:
        caught = round(share + excess / (self.average * self.tree.n[0]), 12)
        return plural(
            "This segment makes up {share} of the table, and {caught} of all with {event}.",
            "These {n} segments make up {share} of the table, and {caught} of all with {event}.",
            n=segments,
            share=percent(share),
            caught=percent(caught),
            event=self._event,
        )

    def excess_meaning(self) -> Message:
        return _(
            "Lift is the rate over the overall rate. Excess is how many more, or fewer, have {event} than at "
            "the overall rate.",
            event=self._event,
        )

    def rate_then_and_now(self, read: Message, then: str, now: str) -> Message:
        figures = {"read": read, "now": now, "then": then}
        return _("{read}. {now} have {event}, against {then} in training.", event=self._event, **figures)

    def target_at(self, node: int) -> Message | list[Words]:
        """`No (5,174), Yes (1,869)`. If there are many classes, only the commonest are named."""
        counts = self.tree.counts[node].tolist()
        shown = [
            _("{label} ({n:count})", label=self.tree.labels[label], n=counts[label])
            for label in largest(counts, _MOST_LISTED)
        ]
        return and_more(shown, sum(map(bool, counts)) - len(shown))

    @cached_property
    def is_one_answer(self) -> bool:
        tree = self.tree
        answers = tree.prediction[tree.is_leaf & (tree.n > 0)]
        return bool(
            round(tree.rows[0]) > TEXTBOOK_ROWS and len(answers) > 1 and (answers == answers[0]).all()
        )

    def leaf_words(self, node: int) -> Words:
        if not self.is_one_answer:
            return self.tree.label(node)
        rate = percent(float(self.tree.distribution(node)[self._target.rate_index]))
        return _("{rate} {label}", rate=rate, label=self.rate_name)

    def leaf_notes(self) -> list[Message]:
        words = _(
            "All these leaves predict {answer}, so each shows its rate of {label} instead.",
            answer=self.tree.label(0),
            label=self.rate_name,
        )
        return [words] if self.is_one_answer else []

    def node_columns(self, nodes: Sequence[int | None], *, is_small: bool) -> list[Column]:
        """A hand calculation gets the count of each class. Otherwise there is one share."""
        tree = self.tree
        if is_small and len(tree.labels) <= _MOST_COLUMNS:
            return [
                Column(name, ["" if node is None else count(tree.counts[node, label]) for node in nodes])
                for label, name in enumerate(tree.labels)
            ]
        has_rates = len(tree.labels) == 2 or self.is_one_answer

        def share(node: int) -> str:
            label = self._target.rate_index if has_rates else tree.prediction[node]
            return percent(float(tree.distribution(node)[label]))

        shares = ["" if node is None or not tree.n[node] else share(node) for node in nodes]
        return [Column(self.rate_name if has_rates else _("purity"), shares)]

    def answer_text(self, node: int, prediction: Any) -> str:
        return str(prediction)

    def answer_notes(self) -> list[Message]:
        words = _("Under --cost the answer is the cheapest class, which may not be the likeliest.")
        return [words] if self._target.costs else []

    def leaf_label(self, node: int) -> str:
        return f"{self.tree.label(node)} ({percent(node_probability(self.tree, node))})"

    def rule(self, node: int, conditions: str) -> Message:
        return _(
            "if {conditions} then {target} = {label}  (node {node}, n = {n:count}, confidence {share})",
            conditions=conditions,
            target=self._target.name,
            label=self.tree.label(node),
            node=node,
            n=self.tree.rows[node],
            share=percent(node_probability(self.tree, node)),
        )

    def json_head(self) -> dict[str, Any]:
        costs = self._target.costs
        return {"labels": self.tree.labels, **({"costs": costs} if costs else {})}

    def json_answer(self, node: int) -> dict[str, Any]:
        return {
            "counts": [json_count(n) for n in self.tree.counts[node].tolist()],
            "prediction": self.tree.label(node),
            "probability": node_probability(self.tree, node),
        }

    def qualities(self, run: RunFile) -> list[Accuracy]:
        rows = run.records(read_sql("report/accuracy"), [self.rate_name])
        return [Accuracy(**row) for row in by_trust(run, rows)]

    def quality_columns(self, run: RunFile) -> dict[str, Column]:
        found, guesses = self.qualities(run), {key: guess for key, (_name, guess) in self.baselines().items()}
        columns = {"on": Column(_("measured on"), [each.words for each in found], "<")}
        if found[0].cost is not None:
            columns["cost"] = Column(unit(run).cost, [measured(each.cost or 0) for each in found])
            costs = [measured(each.baseline_cost or 0) for each in found]
            columns["baseline_cost"] = Column(guesses["cost"], costs)
        elif not self._target.is_weighted:
            columns["right"] = Column(_("right"), [f"{each.right:,}/{each.rows:,}" for each in found])
        recalls = [self.rate_text(each.recall) for each in found]
        return columns | {
            "accuracy": Column(_("accuracy"), [percent(each.accuracy) for each in found]),
            "baseline": Column(guesses["accuracy"], [percent(each.baseline) for each in found]),
            "recall": Column(_("recall of {label}", label=self.rate_name), recalls),
        }

    def quality_blocks(self, run: RunFile) -> Iterator[Block]:
        columns = self.quality_columns(run)
        if self.leads_with_ranking(run):
            columns["auc"] = Column(
                "AUC",
                [_three_places(each.auc) if each.auc is not None else "–" for each in self.qualities(run)],
            )
        main = self.score_metric
        yield Heading(_("Cost"), LOWER) if self._target.costs else Heading(_("Accuracy"))
        yield Table.of((columns | {main: bold_first(columns[main])}).values())
        if self._target.costs and is_small(run):
            yield note(self.verdict(run).sentence)

    def scales(self, run: RunFile) -> dict[str, Scale]:
        label, costs = self.rate_name, self._target.costs
        scales = {
            "cost": Scale(unit(run).cost, _cost_text, LOWER, self._cost_meaning()),
            "accuracy": Scale(
                _("accuracy"),
                percent,
                HIGHER,
                _("How often it is right. It gives up some of this to avoid the costly mistakes.")
                if costs
                else _("How often it is right."),
            ),
            "auc": Scale(
                _("ranking (AUC)"),
                _three_places,
                HIGHER,
                _("The chance that it ranks a row of {label!q} above another row.", label=label),
            ),
            "top_tenth": Scale(
                _("{label} in the top tenth", label=label),
                percent,
                HIGHER,
                _("The share of all {label!q} in the tenth that it ranks first.", label=label),
            ),
            "recall": Scale(
                _("recall of {label}", label=label),
                percent,
                HIGHER,
                _("The share of all {label!q} that it finds.", label=label),
            ),
            "precision": Scale(
                _("precision of {label}", label=label),
                percent,
                HIGHER,
                _("How often it is right when it says {label!q}.", label=label),
            ),
            "log_loss": Scale(
                _("log loss"),
                _three_places,
                LOWER,
                _("How far off its probabilities are; sure mistakes count most."),
            ),
            "brier": Scale(
                _("Brier score"), _three_places, LOWER, _("The mean squared error of its probabilities.")
            ),
        }
        first = ["cost"] * bool(costs) + ["auc", "top_tenth"] * self.leads_with_ranking(run)
        return {key: scales[key] for key in (*first, *scales) if costs or key != "cost"}

    def _cost_meaning(self) -> Message:
        costly = [
            _("a missed {label!q} costs {cost}", label=label, cost=measured(cost))
            for label, cost in zip(self.tree.labels, self._target.costs, strict=False)
        ]
        named = and_more(costly[:_MOST_COLUMNS], len(costly) - _MOST_COLUMNS)
        return _("What its mistakes cost on average: {costs}.", costs=named)

    def baselines(self) -> dict[str, tuple[str, Message]]:
        cheapest, commonest = self.tree.label(0), self.tree.labels[self.tree.commonest_class]
        return {
            "cost": ("baseline_cost", _("always guessing {label}", label=cheapest)),
            "accuracy": ("baseline", _("always guessing {label}", label=commonest)),
        }

    def verdict(self, run: RunFile) -> Verdict:
        best, baselines = self.qualities(run)[0], self.baselines()
        left_out = {"log_loss", "brier"}
        if not self._has_class_of_interest(run):
            left_out |= {"auc", "top_tenth", "recall", "precision"}
        if self.is_one_answer or not self.tree.is_split[0]:
            left_out |= {"recall", "precision"}
        measures = []
        for key, scale in self.scales(run).items():
            if key in left_out or (figure := getattr(best, key)) is None:
                continue
            if key in baselines:
                name, guess = baselines[key]
                measures.append(scale.measure(key, figure, getattr(best, name), guess))
            else:
                chance = _BY_CHANCE.get(key)
                measures.append(scale.measure(key, figure, chance, _("by chance") if chance else ""))
        caveats = best.caveats()
        if self.is_one_answer:
            caveats.append(
                _(
                    "The tree always predicts {answer}, so use its rates and not its answers.",
                    answer=self.tree.label(0),
                )
            )
        elif not best.beats_baseline:
            caveats.append(NO_BETTER)
        return Verdict(self._verdict_sentence(run, best, measures[0]), measures, caveats)

    def _verdict_sentence(self, run: RunFile, best: Accuracy, main: Measure) -> Message:
        figures: dict[str, Any] = {
            "value": main.value,
            "baseline": main.baseline,
            "guess": main.baseline_name,
        }
        if main.key == "auc":
            return _(
                "The tenth of the table that the tree ranks first holds {share} of all with {event}, "
                "against 10% by chance.",
                share=self.rate_text(best.top_tenth),
                event=self._event,
            )
        if main.key == "accuracy":
            return _("The tree is right {value} of the time, against {baseline} for {guess}.", **figures)
        figures["cost"] = main.name
        if not (main.baseline_figure and best.beats_baseline):
            return _(
                "The {cost} is {value}, against {baseline} for {guess}, so the tree saves nothing.", **figures
            )
        saved = main.baseline_figure - main.figure
        share: Words = percent(saved / main.baseline_figure)
        if not self._target.is_weighted:
            total = self.excess_text(saved * best.rows).removeprefix("+")
            share = _(
                "{share}, or {total} over {rows}", share=share, total=total, rows=unit(run).count(best.rows)
            )
        return _(
            "The {cost} is {value}, against {baseline} for {guess}, so the tree saves {saved}.",
            saved=share,
            **figures,
        )

    def skill(self, metrics: Mapping[str, float]) -> tuple[str, float]:
        if metrics.get("baseline_cost"):
            return "cost", 1 - metrics["cost"] / metrics["baseline_cost"]
        if len(self.tree.labels) == 2 and "auc" in metrics:
            return "auc", 2 * metrics["auc"] - 1
        baseline = metrics.get("baseline", 1)
        return "accuracy", (metrics["accuracy"] - baseline) / (1 - baseline) if baseline < 1 else 0

    def informative_share(self, rate: float) -> float:
        return min(rate, 1 - rate)

    @property
    def score_metric(self) -> str:
        return "cost" if self._target.costs else "accuracy"

    @property
    def size_title(self) -> Message:
        return _("Cost by size") if self._target.costs else _("Accuracy by size")

    @property
    def score_direction(self) -> Message:
        return LOWER if self._target.costs else HIGHER

    def score_text(self, score: float) -> str:
        return measured(score) if self._target.costs else percent(score)

    def cost_of_cutting(self, part: str, whole: str, on: Message) -> Message:
        figures = {"part": part, "whole": whole, "on": on}
        if self._target.costs:
            return _("Its average cost is then {part}, against {whole} uncut ({on}).", **figures)
        return _("Its accuracy is then {part}, against {whole} uncut ({on}).", **figures)

    def _has_class_of_interest(self, run: RunFile) -> bool:
        return len(self.tree.labels) == 2 or run.record.asked.positive is not None

    def leads_with_ranking(self, run: RunFile) -> bool:
        """Whether ranking comes before accuracy: never predicting a rare class is accurate but useless."""
        is_rare = self.average < _RARE or self.is_one_answer
        if not self._has_class_of_interest(run) or is_small(run) or not is_rare:
            return False
        return self.qualities(run)[0].auc is not None

    def cumulative_gains(self, run: RunFile, evaluated_on: str) -> list[dict[str, float]]:
        """The points of the gains curve. A small table has none, since a hand calculation needs none."""
        query = "select share, caught from cumulative_gains where evaluated_on = ? order by share"
        return [] if is_small(run) else run.records(query, [evaluated_on])

    def confusion_matrices(self, run: RunFile) -> list[ConfusionMatrix]:
        return [self._confusion_matrix(run, each.evaluated_on) for each in self.qualities(run)]

    def _confusion_matrix(self, run: RunFile, evaluated_on: str) -> ConfusionMatrix:
        """The matrix has the classes in order, or only the commonest if there are very many."""
        cells: Counter[tuple[str, str]] = Counter()
        totals = Counter(dict.fromkeys(self.tree.labels, 0))
        query = "select * from confusion where evaluated_on = ? order by actual"
        for row in run.records(query, [evaluated_on]):
            cells[row["actual"], row["predicted"]] += row["n"]
            totals[row["actual"]] += row["n"]
        metrics = run.records("select * from metrics where evaluated_on = ?", [evaluated_on])
        value = {(row["metric"], row["label"]): row["value"] for row in metrics}
        commonest = dict(totals.most_common(_MOST_IN_A_MATRIX))
        shown = [label for label in totals if label in commonest]
        rows = [
            MatrixRow(
                label,
                [cells[label, predicted] for predicted in shown],
                totals[label],
                value.get(("recall", label)),
                value.get(("precision", label)),
            )
            for label in shown
        ]
        return ConfusionMatrix(rows, len(totals) - len(shown))
