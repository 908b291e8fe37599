"""The table of options, and what is generated from it or must agree with it."""

import json
import shlex
from dataclasses import fields
from fractions import Fraction

import numpy as np
import pytest
from support import DATA

from gaintree.cli.commands import gaintree as commands
from gaintree.comparison_options import COMPARING
from gaintree.option_values import as_typed
from gaintree.options import OPTIONS, Options
from gaintree.sklearn import GainTreeClassifier, GainTreeRegressor

ASKED = Options(
    no_header=True,
    target="will it rain?",
    na={"age": [999, -1]},
    ignore=["id", "owner's name"],
    derive={"late": "delay >= 15"},
    ordinal={"size": ["S", "M, or so", '12"']},
    bands={"age": [25, 35.5]},
    cost={"<=50K": 1 / 3, ">50K": 20},
    method="c45",
    max_depth=0,
    min_leaf="5%",
    min_gain=0.01,
)


def parsed(command, words):
    return commands.commands[command].make_context(command, ["table.csv", *words]).params


@pytest.mark.parametrize("command", ["run", "batch"])
def test_a_command_has_every_option_with_the_default_of_the_api(command):
    given = parsed(command, [])
    assert Options(**{name: given[name] for name in OPTIONS if name not in COMPARING}) == Options()


def test_options_are_rebuilt_from_their_fields():
    assert Options(**{each.name: getattr(ASKED, each.name) for each in fields(Options)}) == ASKED


def test_options_as_typed_give_the_same_options():
    line = " ".join(typed for name in OPTIONS for typed in as_typed(name, getattr(ASKED, name)))
    given = parsed("run", shlex.split(line))
    assert Options(**{name: given[name] for name in OPTIONS if name not in COMPARING}) == ASKED


def test_an_option_is_typed_plainly():
    assert as_typed("cost", {"very bad": 5.0, "good": 0.5}) == ["--cost 'very bad=5'", "--cost good=0.5"]
    assert as_typed("max_depth", 0) == ["--max-depth 0"]
    assert as_typed("max_depth", None) == as_typed("no_entity", False) == as_typed("first", ()) == []


@pytest.mark.parametrize("estimator", [GainTreeClassifier, GainTreeRegressor])
def test_an_estimators_parameters_are_options_with_the_same_defaults(estimator):
    parameters = estimator().get_params()
    parameters.pop("class_weight", None)
    assert set(parameters) <= set(OPTIONS)
    # An estimator passes on only the parameters that are not None.
    assert Options(**{name: value for name, value in parameters.items() if value is not None}) == Options()


def test_the_classifier_has_every_option_that_is_about_learning():
    reading = {"table", "query", "sheet", "encoding", "delimiter", "no_header", "date_order", "decimal"}
    reading |= {"transpose", "class_counts"}
    given_to_fit = {"target", "count", "weight"}
    evaluation = {"validation", "cv", "test", "holdout", "holdout_by"}
    output = {"out", "no_report", "lang"}
    absent = set(OPTIONS) - set(GainTreeClassifier().get_params())
    assert absent == {*reading, "keep_case", *given_to_fit, *evaluation, *output, *COMPARING}


def test_none_leaves_any_option_unset():
    assert Options(**dict.fromkeys(set(OPTIONS) - {"method"})) == Options()


def test_any_kind_of_number_is_recorded_as_a_plain_one(learn):
    run = learn(DATA / "weather.csv", min_gain=Fraction(1, 100), max_depth=np.int8(2), keep_case=np.True_)
    assert json.loads(run.settings["asked"]) == {"keep_case": True, "max_depth": 2, "min_gain": 0.01, "cv": 0}
    regrown = run.regrow(0, leaf=True, no_report=True)
    assert regrown.settings["asked"] == run.settings["asked"]
