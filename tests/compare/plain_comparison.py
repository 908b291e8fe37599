"""A comparison's arithmetic, row by row and with no arrays, for the real learner to agree with.

A row is a dict with `side` ("a" or "b"), the outcome `y`, the weight `w`, and its attributes.
"""

from itertools import pairwise
from math import comb, inf, log, log2

FEWEST = 5 - 1e-6


def weight(rows):
    return sum(row["w"] for row in rows)


def effective(rows):
    return weight(rows) ** 2 / sum(row["w"] ** 2 for row in rows) if rows else 0


def on(side, rows):
    return [row for row in rows if row["side"] == side]


def total(rows):
    return sum(row["w"] * row["y"] for row in rows)


def mean(rows):
    return total(rows) / weight(rows) if rows else None


def spread(rows):
    centre = mean(rows)
    return sum((row["w"] * (row["y"] - centre)) ** 2 for row in rows) / sum(row["w"] ** 2 for row in rows)


def variance(rows):
    return spread(rows) * effective(rows) / (effective(rows) - 1) if len(rows) > 1 else 0


def z2(figures):
    """Welch's, from two pairs of a figure and its variance."""
    (x1, v1), (x2, v2) = figures
    return (x1 - x2) ** 2 / (v1 + v2) if v1 > 1e-20 < v2 else 0


def difference(part, node):
    variances = (max(variance(on(s, part)), variance(on(s, node))) / effective(on(s, part)) for s in "ab")
    return mean(on("b", part)) - mean(on("a", part)), sum(variances)


def share(part, node):
    part, node = ([row | {"y": row["side"] == "b"} for row in rows] for rows in (part, node))
    return mean(part), max(spread(part), spread(node)) / effective(part)


def level(part, node):
    is_one_side = any(len(on(s, part)) == len(on(s, node)) == len(part) for s in "ab")
    means = {s: mean(node if is_one_side else on(s, node)) for s in "ab"}
    variances = {s: max(variance(on(s, part)), variance(on(s, node))) for s in "ab"}
    return (
        sum(row["w"] * (row["y"] - means[row["side"]]) for row in part) / weight(part),
        sum(row["w"] ** 2 * variances[row["side"]] for row in part) / weight(part) ** 2,
    )


def evidence(question, left, right):
    """-inf for a split that is not offered."""
    node, parts = left + right, (left, right)
    if question == "total":
        size, own = (sum(row["w"] * abs(row["y"]) for row in rows) for rows in (node, left))
        change, own_change = (total(on("b", rows)) - total(on("a", rows)) for rows in (node, left))
        s = own / size
        found = (own_change - s * change) ** 2 / (size * s * (1 - s)) if 1e-12 < s < 1 - 1e-12 else 0
        return found if found > 1e-12 * size else -inf
    has_both_sides = all(effective(on(s, part)) > FEWEST for part in parts for s in "ab")
    found = z2(difference(part, node) for part in parts) if has_both_sides else 0
    if min(map(effective, parts)) < FEWEST or (question == "effect" and not has_both_sides):
        return -inf
    if question == "change":
        mix = [z2(figure(part, node) for part in parts) for figure in (share, level)]
        found += 1 / (1 / mix[0] + 1 / mix[1]) if all(mix) else 0
    return found / (2 * log(2))


def best_set(question, rows, name, _everyone):
    """The best short set's evidence, and the bits that name it."""
    values, chosen, best = list(dict.fromkeys(row[name] for row in rows)), [], (-inf, 0)
    for size in range(1, min(1 if question == "total" else 3, len(values) - 1) + 1):
        scores = {
            value: evidence(
                question,
                [row for row in rows if row[name] in (*chosen, value)],
                [row for row in rows if row[name] not in (*chosen, value)],
            )
            for value in values
            if value not in chosen
        }
        chosen.append(max(scores, key=scores.get))
        if (score := scores[chosen[-1]]) == -inf:
            break
        shorter = min(size, len(values) - size)
        sets = comb(len(values), shorter) / (2 if 2 * shorter == len(values) else 1)
        bits = 0 if question == "total" else log2(sets) + shorter - 1
        if score - bits > best[0] - best[1] + 1e-7:
            best = score, bits
    return best


def best_threshold(question, rows, name, everyone):
    """The rows with no value join either side, or form one of their own."""
    known, missing = ([row for row in rows if (row[name] is None) == lacks] for lacks in (False, True))
    scores = [evidence(question, known, missing)] if known and missing else []
    for at, _next in pairwise(sorted({row[name] for row in known})):
        left, right = ([row for row in known if (row[name] <= at) == is_left] for is_left in (True, False))
        if question != "total" or min(len(left), len(right)) >= 0.02 * len(everyone):
            scores.append(
                max(evidence(question, left + missing, right), evidence(question, left, right + missing))
            )
    offered = [score for score in scores if score > -inf]
    return max(offered, default=-inf), 0 if question == "total" else log2(max(len(offered), 1))


def figures(question, rows, everyone):
    """The columns of a node's row in `comparison`."""
    a, b = on("a", rows), on("b", rows)
    r_a, r_b = map(total if question == "total" else mean, (a, b))
    found = {"n_a": weight(a), "n_b": weight(b), "value_a": r_a, "value_b": r_b}
    found["difference"] = None if None in (r_a, r_b) else r_b - r_a
    if question == "total":
        found["contribution"] = r_b - r_a
    if question == "change":
        w_a, w_b = weight(a) / weight(on("a", everyone)), weight(b) / weight(on("b", everyone))
        found["from_rate"] = w_b * (found["difference"] or 0)
        found["from_mix"] = (w_b - w_a) * ((r_b if r_a is None else r_a) - mean(on("a", everyone)))
        found["contribution"] = found["from_rate"] + found["from_mix"]
    return found
