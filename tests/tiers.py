"""Which tests `make test` leaves to `make test-all`. conftest.py marks them `slow`.

The quick tier runs every test that is not named as slow here, but of a parametrised test only the first
and the last case. A pattern matches FILE::FUNCTION, with the file's path under tests/.
"""

from collections import defaultdict
from fnmatch import fnmatchcase

# A test that uses one of these starts a browser or LibreOffice.
SLOW_FIXTURES = {"browser", "firefox", "recalculated"}

SLOW_TESTS = (
    # These run other programs, or other projects' checks.
    "app/test_class_screen.py::test_the_commands_that_it_shows_*",
    "app/test_guards.py::test_a_port_*",
    "app/test_works.py::test_a_comparison_*",
    "app/test_works.py::test_a_named_run_*",
    "app/test_works.py::test_long_work_*",
    "report/test_number_formats.py::test_a_spreadsheet_shows_*",
    "report/test_short_solution.py::test_a_long_sheet_*",
    "report/test_short_solution.py::test_the_pages_in_*",
    "score/test_export_dbt.py::test_dbt_builds_*",
    "score/test_sklearn.py::test_estimator_checks",
    "study/test_marking.py::*_in_libreoffice",
    "study/test_solution.py::test_the_latex_compiles_*",
    "study/test_solution.py::test_the_markdown_becomes_a_word_file_*",
    "test_docs.py::test_the_examples_run",
    "test_install.py::test_the_main_job_runs_once_installed",
    "test_tiers.py::test_in_the_whole_suite_*",
    "windows/test_readme.py::test_the_commands_run_twice",
    # These are simulations, or need large tables. Smaller tests cover the same features.
    "compare/test_trials.py::test_many_runs_*",
    "learn/test_odd_tables.py::test_two_thousand_alternating_labels_*",
    "report/test_page.py::test_five_thousand_leaves_*",
    "score/test_findings.py::test_the_top_interval_holds_the_truth_*",
    "score/test_recheck_entities.py::test_no_group_stands_out_*",
    "learn/test_pruning_and_judging.py::test_leave_one_out_*",
    "load/test_dates.py::test_each_form_is_read_everywhere",
    "score/test_entities.py::test_noise_gives_no_finding",
    "score/test_low_and_short_findings.py::test_noise_gives_*",
    "score/test_low_and_short_findings.py::test_the_intervals_of_*",
    "study/test_class.py::test_in_a_class_of_thirty_*",
    "score/test_entities.py::test_the_order_of_rows_*",
    "score/test_mismatch.py::test_a_groups_run_knows_its_own_rows",
)

# The quick tier runs every case of these, because each case is a feature, such as a file format.
EVERY_CASE_IS_QUICK = (
    "engines/test_addresses.py::*",
    "learn/test_textbooks.py::*",
    "load/test_load_cells.py::*",
    "load/test_load_formats.py::*",
    "score/test_export_formats.py::*",
    "study/test_slips.py::*",
    "test_api.py::*",
    "test_command.py::test_export_replaces_*",
    "test_docs.py::test_links_lead_somewhere",
)


def function_of(test_id):
    return test_id.removeprefix("tests/").partition("[")[0]


def matches(test_id, patterns):
    return any(fnmatchcase(function_of(test_id), pattern) for pattern in patterns)


def slow_among(tests):
    cases = defaultdict(list)
    for test in tests:
        if SLOW_FIXTURES.intersection(test.fixturenames) or matches(test.nodeid, SLOW_TESTS):
            yield test
        elif not (test.get_closest_marker("engines") or matches(test.nodeid, EVERY_CASE_IS_QUICK)):
            cases[function_of(test.nodeid)].append(test)
    for of_one_function in cases.values():
        yield from of_one_function[1:-1]
