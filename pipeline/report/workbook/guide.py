"""The workbook's first sheet: how to read it, and the tree with a link to each node's sheet."""

from ...conditions import path_words
from ...store.run_file import RunFile
from ...text import Language, Phrase
from .. import overview
from ..outline import folded_words, outline
from .cells import BOLD, HEADER, NOTE, TITLE, Sheet, node_sheet_name

_WIDTHS = (8, 11, 13, 72)
_WHOLE_TREE_LINES, _TOP_LINES = 300, 60
_STEPS = Phrase(
    "Each node's sheet chooses one split in five steps: count the rows of each value, count them by class, "
    "find each value's entropy, find its weight, and compare the attributes' gains. ✓ marks a self-check.",
    "每张“结点”表用五步选出一个划分：统计各取值的样本数、按类别统计、求各取值的信息熵、求权重、"
    "比较各属性的信息增益。✓ 表示验算通过。",
)
_LIVE = Phrase(
    "The figures are formulas that lead back to the Data sheet. Change a label there, or a blue threshold "
    "on a node's sheet, and the gains follow. Rows added below the data are not counted, and the tree "
    "keeps its shape. For a new tree, change your own table and run gaintree on that, not on this workbook.",
    "各表中的数字都是公式，最终来自“数据”表。改动其中的类别，增益会随之变化；蓝色的划分点也可以改。"
    "在下方新增的行不会计入，树的形状也不会变。要得到新的树，请修改原来的数据文件，"
    "再对它（而不是本工作簿）运行 gaintree。",
)
_TYPED = Phrase(
    "The rows themselves are not here, because {}. The counts, in blue, are values; the rest are formulas "
    "that follow them.",
    "由于{}，这里不含原始样本。蓝色的计数是数值，其余都是由它们算出的公式。",
)
_SAVE_A_COPY = Phrase(
    "Save any changes in another folder. If you saved them here, move this file away or give another --out "
    "before the next run: gaintree won't write over a file that was edited.",
    "如需保留改动，请另存到别的文件夹。如果已在原处保存，再次运行前请把本文件移走，或用 --out 换一个文件夹："
    "gaintree 不会覆盖被改动过的文件。",
)
_LEFT_OUT = Phrase(
    "{sheets:,} of the {splits:,} splits have a sheet. For any other node: gaintree explain run.duckdb NODE",
    "{splits:,} 个划分中有 {sheets:,} 个列有计算表。其他结点：gaintree explain run.duckdb 结点编号",
)
_TOP_ONLY = Phrase(
    "This is the top of the tree. Every leaf: gaintree export run.duckdb --format rules",
    "这里只列出树的上部。全部叶结点：gaintree export run.duckdb --format rules",
)


def write_guide(
    sheet: Sheet, run: RunFile, nodes: list[int], why_no_rows: Phrase | None, lang: Language
) -> None:
    """`nodes` are those that have a sheet."""
    tree, name = run.tree, run.settings["name"]
    for column, width in enumerate(_WIDTHS):
        sheet.page.set_column(column, column, width)
    sheet.put(
        0, 0, Phrase(f"{name}: the calculation, step by step", f"{name}：决策树的计算过程").say(lang), TITLE
    )
    size, settings = overview.size_words(run, lang), overview.settings_words(run, lang)
    paragraphs = [
        Phrase(
            f"{size}. Target: {tree.target.name}. Method: {', '.join(settings)}.",
            f"{size}。目标：{tree.target.name}。方法：{'，'.join(settings)}。",
        ).say(lang),
        _STEPS.say(lang),
        (_TYPED.say(lang).format(why_no_rows.say(lang)) if why_no_rows else _LIVE.say(lang)),
        _SAVE_A_COPY.say(lang),
    ]
    splits, sheets = int(tree.is_split.sum()), int(tree.is_split[nodes].sum())
    if sheets < splits:
        paragraphs.append(_LEFT_OUT.say(lang).format(sheets=sheets, splits=splits))
    for row, text in enumerate(paragraphs, 2):
        sheet.paragraph(row, len(_WIDTHS), text, sum(_WIDTHS))
    _write_tree(sheet, len(paragraphs) + 3, run, nodes, lang)


def _write_tree(sheet: Sheet, top: int, run: RunFile, nodes: list[int], lang: Language) -> None:
    tree = run.tree
    shape = overview.tree_words(tree, lang)
    names = (
        Phrase("Node", "结点"),
        Phrase("Rows", "样本数"),
        Phrase("Sheet", "计算表"),
        Phrase(f"Tree: {shape}", f"决策树：{shape}"),
    )
    for column, name in enumerate(names):
        sheet.put(top, column, name.say(lang), HEADER)

    def write(row: int, node: int | None, n: float, words: str) -> None:
        sheet.put(row, 0, node, NOTE | {"align": "center"})
        sheet.put(row, 1, n, {"num_format": "#,##0" if n == round(n) else "#,##0.000"})
        if node in nodes:
            name = node_sheet_name(node, lang)
            sheet.link(row, 2, name, name)
        sheet.put(row, 3, words, {"font_name": "Consolas"})

    entries = outline(tree, lang, whole=_WHOLE_TREE_LINES, top=_TOP_LINES, empty=overview.is_small(run))
    for row, entry in enumerate(entries, top + 1):
        ending = ""
        if entry.folded_leaves:
            ending = f" {folded_words(entry, lang)}"
        elif entry.node is not None and tree.is_leaf[entry.node]:
            ending = f" → {tree.label(entry.node)}"
        write(row, entry.node, entry.n, entry.guides + entry.words + ending)
    row = top + len(entries) + 1
    if any(entry.folded_leaves for entry in entries):
        sheet.put(row, 0, _TOP_ONLY.say(lang), NOTE)
    if removed := [node for node in nodes if tree.pruned[node]]:
        sheet.put(row + 1, 0, Phrase("Removed by pruning", "被剪去的结点").say(lang), BOLD)
        for place, node in enumerate(removed, row + 2):
            write(place, node, float(tree.n[node]), path_words(tree, node, lang))
