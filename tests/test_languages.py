"""Errors and help speak by --lang, else the table's language, else the system's."""

import inspect
import os
import re

import click
import pytest
from rich.cells import cell_len
from support import DATA, command, command_process, write_csv

import gaintree
from gaintree.cli.commands import gaintree as commands
from gaintree.cli.language import CLICK_WORDS

MELONS, WEATHER = DATA / "watermelon.csv", DATA / "weather.csv"
CHINESE = re.compile("[\u4e00-\u9fff]")


def on_a_system_in(locale, *arguments):
    return command_process(*arguments, env=os.environ | {"LC_ALL": locale, "COLUMNS": "80"})


@pytest.mark.parametrize(
    ("system", "source", "options", "said"),
    [
        ("en_US", WEATHER, {"target": "plya", "lang": "zh"}, "没有名为 'plya' 的列，是不是 'play'？"),
        ("zh_CN", MELONS, {"target": "好爪", "lang": "en"}, "There is no column '好爪'"),
        ("en_US", MELONS, {"target": "好爪"}, "没有名为 '好爪' 的列。现有的列是 '编号'、'色泽'、"),
        ("zh_CN", WEATHER, {"target": "plya"}, "There is no column 'plya'; did you mean 'play'?"),
        ("en_US", MELONS, {"prefer": "色译"}, "没有名为 '色译' 的列"),
        ("zh_CN", "absent.csv", {}, "找不到文件 absent.csv。"),
        ("fr_FR", "absent.csv", {}, "There is no file absent.csv."),
        ("en_US", "absent.csv", {"lang": "zh"}, "找不到文件 absent.csv。"),
        ("en_US", MELONS, {"cv": 1, "lang": "zh"}, "--cv 至少要 2 折"),
    ],
)
def test_an_errors_language(learn, monkeypatch, system, source, options, said):
    monkeypatch.setenv("LC_ALL", f"{system}.UTF-8")
    with pytest.raises(gaintree.InputError, match=re.escape(said)):
        learn(source, **options)


def test_a_bad_line_is_told_in_the_headers_language(learn, tmp_path):
    rows = [["青绿", "蜷缩", "是"]] * 5 + [["乌黑", "否"]]
    with pytest.raises(gaintree.InputError, match="第 7 行有 2 个单元格，而表有 3 列"):
        learn(write_csv(tmp_path / "t.csv", ["色泽", "根蒂", "好瓜"], rows))


def test_progress_and_later_errors_speak_the_runs_language(learn):
    steps = []
    run = learn(MELONS, progress=steps.append)
    assert steps[0] == "Reading watermelon" and all(map(CHINESE.search, steps[1:])) and len(steps) > 2
    with pytest.raises(gaintree.InputError, match="缺少决策树要用到的"):
        run.predict(WEATHER)
    assert "找不到文件 absent.sql。" in command("sql", run.path, "absent.sql").stderr
    assert "There is no file absent.sql." in command("--lang=en", "sql", run.path, "absent.sql").stderr


def test_help_is_in_chinese_and_fits_the_screen():
    shown = on_a_system_in("en_US", "run", "--help", "--lang", "zh").stdout
    assert shown.startswith("用法： gaintree run") and "选项:" in shown and "显示本帮助" in shown
    assert "要预测的列" in shown and "默认：auto" in shown and "efault" not in shown
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert "命令:" in on_a_system_in("zh_CN.UTF-8", "--help").stdout
    assert not CHINESE.search(on_a_system_in("zh_CN.UTF-8", "--lang", "en", "--help").stdout)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--targte", "x"], "没有 '--targte' 这个选项。"),
        (["--method", "id4"], "'--method' 的取值无效：只能是 'auto', 'id3'"),
        (["--max-depth", "1.5"], "'1.5' 不是整数。"),
        (["--min-gain", "x"], "'x' 不是数值。"),
    ],
)
def test_a_usage_error_is_in_chinese(arguments, said):
    done = on_a_system_in("zh_CN.UTF-8", "run", MELONS, *arguments)
    assert done.returncode == 2 and said in done.stderr


def test_a_missing_argument_is_named_in_chinese():
    done = command("run", "--lang", "zh")
    assert (done.returncode, done.stderr) == (2, "gaintree: 请给出要读取的数据表（SOURCE）。\n")


def test_the_usual_mistakes_in_a_query_are_named_in_chinese(learn):
    run = learn(MELONS)
    for query, said in {"from gain": "表名", "selec 1": "语法", "select gian from gains": "列名"}.items():
        with pytest.raises(gaintree.InputError, match=said):
            run.sql(query)


def test_every_command_takes_lang():
    for each in (commands, *commands.commands.values()):
        assert "lang" in [option.name for option in each.params]


def test_clicks_words_are_those_that_it_uses():
    modules = (click.core, click.decorators, click.exceptions, click.formatting, click.parser, click.types)
    source = "".join(map(inspect.getsource, modules))
    assert [word.id for word in CLICK_WORDS if f'"{word.id}"' not in source] == []
