from itertools import count

import pytest
from hypothesis import HealthCheck, settings

import gaintree

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def learn(tmp_path):
    """Run on a source, into a fresh folder, with no reports and no cross-validation unless asked."""
    folders = count()

    def run(source, **options):
        defaults = {"out": tmp_path / f"run-{next(folders)}", "no_report": True, "cv": 0}
        return gaintree.run(source, **defaults | options)

    return run
