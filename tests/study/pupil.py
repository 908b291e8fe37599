"""A student who works any English exercise from its worksheet alone, by the textbooks' rules."""

import math
from collections import Counter
from itertools import pairwise

import openpyxl
from student import ENTROPY, LABELS, WEIGHT, entropy

GINI = "Gini(Dᵛ) = 1 − Σ pₖ²"
CHOICE = ("The attribute to split on",)
_FIELDS = ("Your name", "This node's path", "The attribute to split on", "Right as a leaf")


def tally(rows):
    return [sum(weight for row, weight in rows if row["ripe"] == label) for label in LABELS]


def total(rows):
    return sum(tally(rows))


class Pupil:
    """`root` is the attribute that is wrongly put first. With `worst`, each threshold or partition is."""

    def __init__(self, worksheet, method="id3", *, base=2, root=None, worst=False):
        self.book, self.method = openpyxl.load_workbook(worksheet), method
        self.base, self.worst = base, worst
        self.nodes = []  # the cells of each node that splits, the root first
        self._grow([(row, 1) for row in self._rows("Data")], self._rows("Validation"), root)

    def _rows(self, name):
        header, *rows = self.book[name].values if name in self.book else [()]
        return [dict(zip(header[1:], row[1:], strict=True)) for row in rows]

    def _impurity(self, rows):
        if self.method == "cart":
            return 1 - sum((n / total(rows)) ** 2 for n in tally(rows))
        return entropy(tally(rows), self.base)

    def _after(self, name, branches, known):
        parts = [[each for each in known if test(each[0][name])] for test in branches.values()]
        return sum(total(part) / total(known) * self._impurity(part) for part in parts)

    def _ways(self, name, values):
        if name == "sugar":
            middles = [(low + high) / 2 for low, high in pairwise(values)]
            return {t: {"≤ t": t.__ge__, "> t": t.__lt__} for t in middles}
        if self.method == "cart" and len({row[name] for row in self._rows("Data")} - {None}) > 2:
            return {each: {"that value": each.__eq__, "the others": each.__ne__} for each in values}
        return {None: {each: each.__eq__ for each in values}}

    def _counted(self, owner, rows):
        cells = {(*owner, label): n for label, n in zip(LABELS, tally(rows), strict=True)}
        return cells | {(*owner, "Rows |Dᵛ|"): total(rows)}

    def _work(self, name, rows, cells):
        """Returns the attribute's score and its branches."""
        known = [(row, weight) for row, weight in rows if row[name] is not None]
        if len(values := sorted({row[name] for row, _ in known})) < 2:
            return -math.inf, None
        ways = self._ways(name, values)
        way = (max if self.worst else min)(ways, key=lambda each: self._after(name, ways[each], known))
        sizes = [total(rows) - total(known)]
        for value, test in ways[way].items():
            part = [each for each in known if test(each[0][name])]
            cells |= self._counted((name, value), part) | {(name, value, WEIGHT): total(part) / total(known)}
            cells[name, value, ENTROPY] = cells[name, value, GINI] = self._impurity(part)
            sizes.append(total(part))
        if len(known) < len(rows):
            cells |= self._counted((name, "(missing)"), [each for each in rows if each[0][name] is None])
        after, share = self._after(name, ways[way], known), total(known) / total(rows)
        gain, split_info = share * (self._impurity(known) - after), entropy(sizes, self.base)
        figures = {"Best split": way, "ρ = |D̃| / |D|": share, "Split information": split_info}
        figures |= dict.fromkeys(("Ent(D̃)", "Gini(D̃)"), self._impurity(known))
        figures |= dict.fromkeys(("Conditional entropy", "Gini index"), after)
        figures |= {"Gain": gain, "Fall in Gini": gain, "Gain ratio": gain / split_info}
        cells |= {(name, heading): figure for heading, figure in figures.items()}
        return gain / split_info if self.method == "c45" else gain, ways[way]

    def _grow(self, rows, validation, name=None, inherited=None):
        """Returns how many validation rows the subtree gets right."""
        counts = tally(rows)
        label = LABELS[counts[1] > counts[0]] if rows else inherited
        as_leaf = Counter(row["ripe"] for row in validation)[label]
        if not all(counts):
            return as_leaf
        cells = self._counted(("D", "all rows"), rows)
        cells |= {("D", "all rows", each): self._impurity(rows) for each in (ENTROPY, GINI)}
        worked = {each: self._work(each, rows, cells) for each in list(rows[0][0])[:-1]}
        cells[CHOICE] = name = name or max(worked, key=lambda each: worked[each][0])
        self.nodes.append(cells)
        known = [each for each in rows if each[0][name] is not None]
        as_split, left_over = 0, validation
        for test in worked[name][1].values():
            part = [each for each in known if test(each[0][name])]
            part += [(row, w * total(part) / total(known)) for row, w in rows if row[name] is None]
            as_split += self._grow(part, [row for row in validation if test(row[name])], None, label)
            left_over = [row for row in left_over if not test(row[name])]
        as_split += sum(row["ripe"] == label for row in left_over)
        cells |= {("Right as a leaf",): as_leaf, ("Right as a split",): as_split}
        cells["Cut it?",] = "yes" if as_leaf > as_split else "no"
        return max(as_leaf, as_split)

    def hand_in(self, path, change=lambda key, cell: cell, *, name="", places=3):
        """The nodes below the root go on the sheets in reverse, since any order will do."""
        tabs = [tab for tab in self.book if tab.title.startswith("Worksheet")]
        nodes = [self.nodes[0] | {("Your name",): name}, *reversed(self.nodes[1:])]
        for tab, cells in zip(tabs, nodes, strict=False):
            for key, cell in slots(tab).items():
                value = change(key, cells[key]) if key in cells else None
                cell.value = (
                    round(value, places) if isinstance(value, float) and key[-1] != "Best split" else value
                )
        self.book.save(path)
        return path


def slots(tab):
    """The yellow cells, by their rows' labels and their headings."""
    found, headings = {}, []
    for row in tab.iter_rows():
        if row[0].value in ("Attribute", *_FIELDS):
            headings = [cell.value for cell in row]
        yellow = [cell for cell in row if cell.fill.fgColor.rgb == "FFFFFBE6"]
        labels = [cell.value for cell in row[: yellow[0].column - 1]] if yellow else []
        found |= {(*labels, headings[cell.column - 1]): cell for cell in yellow}
    return found
