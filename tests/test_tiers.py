"""The quick tier and the slow one, as tiers.py divides them."""

import subprocess
import sys

import pytest
from support import ROOT
from tiers import EVERY_CASE_IS_QUICK, SLOW_TESTS, function_of, matches

# Every test of these files needs a browser.
WHOLLY_SLOW = {
    "tests/app/test_browser.py",
    "tests/report/test_firefox.py",
    "tests/report/test_page_browser.py",
    "tests/report/test_page_design.py",
    "tests/report/test_page_history.py",
}


def collected(marks):
    line = [sys.executable, "-m", "pytest", "--collect-only", "--verbosity=-1"]
    line += ["-m", f"{marks} and not engines"]
    listed = subprocess.check_output(line, cwd=ROOT, encoding="utf-8")
    return [test for test in listed.splitlines() if test.startswith("tests/") and "::" in test]


@pytest.fixture(scope="module")
def quick():
    return collected("not slow")


@pytest.fixture(scope="module")
def slow():
    return collected("slow")


def files(tests):
    return {test.partition("::")[0] for test in tests}


def matching_none(patterns, tests):
    return [pattern for pattern in patterns if not any(matches(test, [pattern]) for test in tests)]


def test_every_pattern_names_a_file():
    patterns = (*SLOW_TESTS, *EVERY_CASE_IS_QUICK)
    assert [name for name in files(patterns) if not (ROOT / "tests" / name).is_file()] == []


def test_in_the_whole_suite_every_pattern_matches_a_test(quick, slow):
    assert matching_none(SLOW_TESTS, slow) == []
    assert matching_none(EVERY_CASE_IS_QUICK, quick) == []


def test_in_the_whole_suite_every_file_has_a_quick_test(quick, slow):
    assert files(slow) - files(quick) == WHOLLY_SLOW


def test_in_the_whole_suite_a_parametrised_test_is_in_both_tiers(quick, slow):
    function = "learn/test_weka.py::test_j48"
    assert [function_of(test) for test in quick].count(function) == 2
    assert function in map(function_of, slow)
    assert set(quick).isdisjoint(slow)
