"""index.html, in a real browser."""

import sys

import pytest
from support import DATA, write_csv
from test_batch import batch


def open_index(browser, result):
    page, events = browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    address = (result.path / "index.html").as_uri()
    page.goto(address)
    assert events == [address]
    return page


@pytest.mark.parametrize(
    ("lang", "expected"),
    [
        ("en", "100.0% baseline 52.9% training rows 47.1% 好瓜 = 是 纹理 = 清晰"),
        (None, "100.0% 基线 52.9% 训练集 47.1% 好瓜 = 是 纹理 = 清晰"),
    ],
)
def test_the_index_shows_each_runs_figures_and_each_failure(browser, tmp_path, lang, expected):
    page = open_index(browser, batch(DATA / "watermelon.csv", "absent.csv", out=tmp_path, lang=lang))
    assert " ".join(page.inner_text("#runs tbody tr").split()).startswith(
        f"watermelon.csv 17 9 纹理 {expected}"
    )
    assert {"en": "There is no file absent.csv", None: "找不到文件 absent.csv"}[lang] in page.inner_text(
        "#failed"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the names are not those of Windows files")
def test_users_text_stays_text_and_links_survive_odd_names(browser, tmp_path):
    names = ["<b>50%20 #1?.csv", "javascript:alert(1).csv", "西瓜 & 'co\x1b[31m.csv"]
    rows = [["<img src=x>", "</td>{0}"], ["plain", "<=50K"], ["plain", "<=50K"]] * 10
    files = [write_csv(tmp_path / name, ["</script><b>", "=1+1"], rows) for name in names]
    result = batch(*files, out=tmp_path / "all", no_report=False)
    page = open_index(browser, result)
    assert page.locator("#runs tbody a").all_inner_texts() == [
        name.replace("\x1b", "\\x1b") for name in names
    ]
    assert "</script><b> = <img src=x>" in page.inner_text(".finding")
    assert "=1+1 = </td>{0}" in page.inner_text("#runs")
    for place, outcome in enumerate(result.outcomes):
        page.locator("#runs tbody a").nth(place).click()
        assert page.url == (result.path / outcome.folder / "report.html").as_uri()
        page.go_back()
