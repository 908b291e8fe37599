"""How the reports present a numeric target: means, standard deviations, R² and errors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...base.messages import Message, _, plural
from ...base.sql_builder import read_sql
from ...base.text import rounded_to_tell
from ...store.run_file import RunFile
from ..blocks import Block, Column, Heading, Table, bold_first
from ..measures import HIGHER, LOWER, Scale, Verdict
from ..overview import by_trust
from ..wording import percent
from .base import NO_BETTER, PredictionView, Quality, json_count


@dataclass(frozen=True)
class GoodnessOfFit(Quality):
    """The baseline always guesses the mean."""

    r2: float
    rmse: float
    mae: float
    baseline_rmse: float
    baseline_mae: float

    @property
    def score(self) -> float:
        return self.r2

    @property
    def beats_baseline(self) -> bool:
        return self.rmse < self.baseline_rmse

    def beside_baseline(self) -> tuple[str, str]:
        return _r2_text(self.r2), ""


def _r2_text(r2: float) -> str:
    return f"{r2:z,.3f}"


class NumbersView(PredictionView):
    macros = "numbers.html"
    score_metric = "r2"
    size_title = _("R² by size")
    values_table = "means"
    against_name = _("difference")

    @property
    def rate_name(self) -> Message:
        return _("mean")

    def _rate_text(self, rate: float) -> str:
        return rounded_to_tell(rate, 10 * float(self.tree.deviations[0]))

    def _deviation_text(self, node: int) -> str:
        return self.tree.rounded(self.tree.deviations[node])

    def against(self, rate: float) -> str:
        return "+" * (rate > self.average) + self._rate_text(rate - self.average)

    def findings_title(self, *, low: bool = False) -> tuple[Message, Message]:
        """Means below the average are among the findings too, so there are no low ones."""
        title = _("Where {name} is far from its mean", name=self.tree.target.name)
        return title, _("{figure} overall", figure=self._rate_text(self.average))

    def stands_out(self, where: Message, rows: Message, rate: float, elsewhere: float) -> Message:
        figures = {"rows": rows, "mean": self._rate_text(rate), "elsewhere": self._rate_text(elsewhere)}
        parts: dict[str, Any] = {"name": self.tree.target.name, "where": where, **figures}
        if rate > elsewhere:
            return _(
                "{name} is high where {where}: it averages {mean} in {rows}, against {elsewhere} elsewhere.",
                **parts,
            )
        return _(
            "{name} is low where {where}: it averages {mean} in {rows}, against {elsewhere} elsewhere.",
            **parts,
        )

    def nothing_stands_out(self) -> Message:
        mean = self._rate_text(self.average)
        return _(
            "No segment stands out: {name} averages {mean} overall.", name=self.tree.target.name, mean=mean
        )

    def coverage(self, segments: int, share: float, excess: float) -> Message:
        return plural(
            "This segment makes up {share} of the table.",
            "These {n} segments make up {share} of the table.",
            n=segments,
            share=percent(share),
        )

    def excess_meaning(self) -> Message:
        return _(
            "Excess is the segment's total of {name}, less what it would be at the overall mean.",
            name=self.tree.target.name,
        )

    def rate_then_and_now(self, read: Message, then: str, now: str) -> Message:
        figures = {"read": read, "name": self.tree.target.name, "now": now, "then": then}
        return _("{read}. The mean of {name} is {now}, against {then} in training.", **figures)

    def target_at(self, node: int) -> Message:
        mean, deviation = self.tree.label(node), self._deviation_text(node)
        return _("mean {mean}, standard deviation {deviation}", mean=mean, deviation=deviation)

    def node_columns(self, nodes: Sequence[int | None], *, is_small: bool) -> list[Column]:
        def cells(figure: Callable[[int], str]) -> list[str]:
            return ["" if node is None or not self.tree.n[node] else figure(node) for node in nodes]

        return [
            Column(_("mean"), cells(self.tree.label)),
            Column(_("std. dev."), cells(self._deviation_text)),
        ]

    def answer_text(self, node: int, prediction: Any) -> str:
        return self.tree.rounded_at(node, prediction)

    def leaf_label(self, node: int) -> str:
        return self.tree.label(node)

    def rule(self, node: int, conditions: str) -> Message:
        return _(
            "if {conditions} then {target} = {label}  "
            "(node {node}, n = {n:count}, standard deviation {deviation})",
            conditions=conditions,
            target=self.tree.target.name,
            label=self.tree.label(node),
            node=node,
            n=self.tree.rows[node],
            deviation=self._deviation_text(node),
        )

    def json_answer(self, node: int) -> dict[str, Any]:
        return {
            "n": json_count(self.tree.n[node]),
            "prediction": float(self.tree.prediction[node]),
            "standard_deviation": float(self.tree.deviations[node]),
        }

    def qualities(self, run: RunFile) -> list[GoodnessOfFit]:
        return [GoodnessOfFit(**row) for row in by_trust(run, run.records(read_sql("report/fit")))]

    def quality_columns(self, run: RunFile) -> dict[str, Column]:
        found = self.qualities(run)
        errors = {
            "rmse": _("RMSE"),
            "baseline_rmse": _("baseline"),
            "mae": _("MAE"),
            "baseline_mae": _("baseline"),
        }
        return {
            "on": Column(_("measured on"), [each.words for each in found], "<"),
            "r2": bold_first(Column(_("R²"), [_r2_text(each.r2) for each in found])),
        } | {
            key: Column(heading, [self.tree.rounded(getattr(each, key)) for each in found])
            for key, heading in errors.items()
        }

    def quality_blocks(self, run: RunFile) -> Iterator[Block]:
        baseline = _("the baseline always guesses the mean, {mean}", mean=self.tree.label(0))
        yield Heading(_("Goodness of fit"), baseline)
        yield Table.of(self.quality_columns(run).values())

    def scales(self, run: RunFile) -> dict[str, Scale]:
        written = self.tree.rounded
        return {
            "mae": Scale(
                _("average error (MAE)"), written, LOWER, _("How far a prediction is off, on average.")
            ),
            "rmse": Scale(
                _("RMSE"), written, LOWER, _("An average of the errors in which large ones count for more.")
            ),
            "r2": Scale(
                _("R²"), _r2_text, HIGHER, _("The share of the variance that it explains; 1 is all.")
            ),
        }

    def baselines(self) -> dict[str, tuple[str, Message]]:
        guess = _("always guessing {label}", label=self.tree.label(0))
        return {"mae": ("baseline_mae", guess), "rmse": ("baseline_rmse", guess)}

    def verdict(self, run: RunFile) -> Verdict:
        best, scales, baselines = self.qualities(run)[0], self.scales(run), self.baselines()
        mae, rmse = (
            scales[key].measure(key, getattr(best, key), getattr(best, baseline), guess)
            for key, (baseline, guess) in baselines.items()
        )
        sentence = _(
            "The tree's predictions of {name} are off by {error} on average, against {baseline} for always "
            "guessing the mean, {mean}.",
            name=self.tree.target.name,
            error=mae.value,
            baseline=mae.baseline,
            mean=self.tree.label(0),
        )
        caveats = best.caveats() + [NO_BETTER] * (not best.beats_baseline)
        return Verdict(sentence, [mae, rmse, scales["r2"].measure("r2", best.r2)], caveats)

    def skill(self, metrics: Mapping[str, float]) -> tuple[str, float]:
        """By MAE, since a few large amounts can halve R² where nothing has changed."""
        baseline = metrics.get("baseline_mae")
        return "mae", 1 - metrics["mae"] / baseline if baseline else 0

    def score_text(self, score: float) -> str:
        return _r2_text(score)

    def cost_of_cutting(self, part: str, whole: str, on: Message) -> Message:
        return _("Its R² is then {part}, against {whole} uncut ({on}).", part=part, whole=whole, on=on)
