"""The screenful that ends a run."""

from ...store.run_file import RunFile
from ...text import Language, Phrase, count
from ...tree import Tree
from .. import REPORT_NAMES, overview
from ..formulas import CRITERION_NAMES, candidate_remark, figure, percent
from ..outline import Entry, folded_words, outline
from ..steps import read_steps
from .lines import BOLD, DIM, GOOD, Cell, Line, Span, command, heading, line, note, table

NODE, ROWS = Phrase("node", "结点"), Phrase("rows", "样本数")
_WHOLE_TREE_LINES, _TOP_LINES = 48, 24
_MOST_GAINS_OF_A_SMALL_TABLE, _MOST_GAINS = 10, 5
_MOST_CLASS_COLUMNS = 4
_MOST_FINDINGS = 3
_BAR_CELLS = 20
_FILES = dict(
    zip(
        REPORT_NAMES,
        (
            Phrase("the findings and the tree, for a browser", "结论与决策树，用浏览器打开"),
            Phrase("the hand calculation, in formulas", "带公式的手算过程"),
            Phrase("the picture", "决策树图"),
        ),
        strict=True,
    )
)


def summary(run: RunFile, lang: Language) -> list[Line]:
    parts = (_account, _root_gains, _tree, _findings, _accuracy, _files)
    return [each for part in parts for each in part(run, lang)]


def _account(run: RunFile, lang: Language) -> list[Line]:
    comma, colon, semicolon = (
        Phrase(*marks).say(lang) for marks in ((", ", "，"), (": ", "："), ("; ", "；"))
    )
    read = semicolon.join([overview.size_words(run, lang), *overview.reading_words(run, lang)])
    rows: list[tuple[Phrase, Cell]] = [
        (Phrase("Read", "数据"), [Span(run.settings["name"], BOLD), Span(colon + read)]),
        (
            Phrase("Target", "目标"),
            [Span(run.tree.target.name, BOLD), Span(colon + overview.class_words(run.tree, 0, lang))],
        ),
        (Phrase("Method", "方法"), comma.join(overview.settings_words(run, lang))),
    ]
    for place, words in enumerate(overview.set_aside_words(run, lang)):
        rows.append((Phrase("", "") if place else Phrase("Set aside", "未使用"), words))
    return table([(Span(name.say(lang), DIM), words) for name, words in rows], "<<", indent=0)


def _root_gains(run: RunFile, lang: Language) -> list[Line]:
    root, criterion = read_steps(run, [0])[0], run.settings["criterion"]
    ranked = root.ranked(criterion)
    if not ranked:
        return []
    shown = ranked[: _MOST_GAINS_OF_A_SMALL_TABLE if overview.is_small(run) else _MOST_GAINS]
    longest = max(candidate.gain for candidate in shown) or 1
    rows: list[list[Cell]] = []
    for candidate in shown:
        scores = {"gain": [], "gain-ratio": [candidate.gain_ratio], "gini": [candidate.gini]}[criterion]
        remark = candidate_remark(candidate, run.settings["method"], lang)
        bar = "■" * round(_BAR_CELLS * candidate.gain / longest) if criterion == "gain" else ""
        style = GOOD if candidate.chosen else DIM
        figures = [figure(each) for each in (candidate.gain, *scores)]
        rows.append([candidate.title, *figures, Span(f"{bar} {remark}".strip(), style)])
    header = (
        []
        if criterion == "gain"
        else ["", *(CRITERION_NAMES[key].say(lang) for key in ("gain", criterion)), ""]
    )
    lines = heading(
        Phrase("Gains at the root", "根结点的信息增益").say(lang), f"Ent(D) = {figure(root.entropy)}"
    )
    lines += table(rows, "<><" if criterion == "gain" else "<>><", header)
    if more := len(ranked) - len(shown):
        words = Phrase(f"… and {more:,} more: ", f"… 另有 {more:,} 个属性：")
        lines.append(note(words.say(lang) + command("explain", run)))
    return lines


def _tree(run: RunFile, lang: Language) -> list[Line]:
    tree, is_small = run.tree, overview.is_small(run)
    entries = outline(tree, lang, whole=_WHOLE_TREE_LINES, top=_TOP_LINES, empty=is_small)
    lines = heading(Phrase("Tree", "决策树").say(lang), overview.tree_words(tree, lang))
    lines += node_table(run, entries, lang)
    if not tree.is_split[0]:
        lines.append(note(read_steps(run, [0])[0].reason.say(lang)))
    if any(entry.folded_leaves for entry in entries):
        words = Phrase("This is the top of the tree. Every leaf: ", "这里只列出树的上部。全部叶结点：")
        lines.append(note(words.say(lang) + command("export", run, "--format rules")))
    return lines


def node_table(run: RunFile, entries: list[Entry], lang: Language) -> list[Line]:
    """The figures come first, so that they line up however long or deep the conditions are."""
    tree = run.tree
    if overview.is_small(run) and len(tree.labels) <= _MOST_CLASS_COLUMNS:
        names = list(tree.labels)
    elif len(tree.labels) == 2:
        names = [run.settings["positive"]]
    else:
        names = [Phrase("purity", "纯度").say(lang)]

    def figures(node: int | None) -> list[str]:
        if node is not None and len(names) == len(tree.labels):
            return [count(n) for n in tree.counts[node]]
        if node is None or not tree.n[node]:
            return [""] * len(names)
        label = tree.labels.index(names[0]) if len(tree.labels) == 2 else tree.prediction[node]
        return [percent(tree.distribution(node)[label])]

    rows: list[list[Cell]] = [
        [
            Span("" if entry.node is None else str(entry.node), DIM),
            count(entry.n),
            *figures(entry.node),
            _entry_words(tree, entry, lang),
        ]
        for entry in entries
    ]
    return table(rows, ">" * (len(names) + 2) + "<", [NODE.say(lang), ROWS.say(lang), *names, ""])


def _entry_words(tree: Tree, entry: Entry, lang: Language) -> Line:
    spans = [Span(entry.guides, DIM), Span(entry.words)]
    if entry.folded_leaves:
        spans.append(Span(f" {folded_words(entry, lang)}", DIM))
    elif entry.node is not None and not tree.is_split[entry.node]:
        spans += [Span(" → ", DIM), Span(tree.label(entry.node), BOLD)]
        if not entry.n:
            spans.append(Span(Phrase(" (no rows)", "（无样本）").say(lang), DIM))
    return spans


def _findings(run: RunFile, lang: Language) -> list[Line]:
    found = [] if overview.is_small(run) else overview.findings(run, lang, _MOST_FINDINGS)
    if not found:
        return []
    positive, average = run.settings["positive"], percent(overview.positive_rate(run))
    event = f"{run.tree.target.name} = {positive}"
    lines = heading(
        Phrase(f"Where {event} is concentrated", f"{event} 集中的群体").say(lang),
        Phrase(f"{average} of all rows", f"总体为 {average}").say(lang),
    )
    rows: list[list[Cell]] = [
        [
            Span(str(each.node), DIM),
            count(each.n),
            Span(percent(each.positive_rate), BOLD),
            f"{each.lift:,.1f}×",
            each.words,
        ]
        for each in found
    ]
    return lines + table(
        rows, ">>>><", [NODE.say(lang), ROWS.say(lang), positive, Phrase("lift", "提升度").say(lang), ""]
    )


def _accuracy(run: RunFile, lang: Language) -> list[Line]:
    commonest, positive = run.tree.label(0), run.settings["positive"]
    header = [
        Phrase("measured on", "评估数据"),
        Phrase("right", "判对"),
        Phrase("accuracy", "精度"),
        Phrase("baseline", "基线"),
        Phrase(f"recall of {positive}", f"“{positive}”的查全率"),
    ]
    rows: list[list[Cell]] = [
        [
            each.words,
            f"{each.right:,}/{each.rows:,}",
            Span(percent(each.accuracy), "" if place else BOLD),
            percent(each.baseline),
            percent(each.recall),
        ]
        for place, each in enumerate(overview.accuracies(run, lang))
    ]
    baseline = Phrase(f"the baseline always guesses {commonest}", f"基线：一律猜“{commonest}”")
    lines = heading(Phrase("Accuracy", "精度").say(lang), baseline.say(lang))
    return lines + table(rows, "<>>>>", [name.say(lang) for name in header])


def _files(run: RunFile, lang: Language) -> list[Line]:
    files = {run.path.with_name(name): words for name, words in _FILES.items()}
    files[run.path] = Phrase(
        "every step as a table, for gaintree sql", "每一步的数据表，可用 gaintree sql 查询"
    )
    rows: list[list[Cell]] = [
        [str(path), Span(words.say(lang), DIM)] for path, words in files.items() if path.is_file()
    ]
    next_step = Phrase("Any node's arithmetic, by its number: ", "按编号查看任一结点的计算过程：")
    return [
        *heading(Phrase("Files", "文件").say(lang)),
        *table(rows, "<<"),
        line(),
        line(next_step.say(lang), Span(command("explain", run, "0"), BOLD)),
    ]
