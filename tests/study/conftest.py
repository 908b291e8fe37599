import pytest
from support import DATA

import gaintree


@pytest.fixture(scope="package")
def exercises(tmp_path_factory):
    return gaintree.exercise(tmp_path_factory.mktemp("class"), seed=["ann", "bo", "cy", "di"], lang="en")


@pytest.fixture(scope="package")
def melons(tmp_path_factory):
    return gaintree.run(
        DATA / "watermelon.csv", out=tmp_path_factory.mktemp("run"), no_report=True, lang="en"
    )
