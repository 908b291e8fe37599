from contextlib import ExitStack
from functools import cache

import pytest
from databases import NAMES, OPENERS


@pytest.fixture(scope="session")
def open_database(request):
    """Each engine starts when a test first asks for it, and serves all the others."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(OPENERS[name](request)))


@pytest.fixture(params=NAMES)
def database(request, open_database):
    return open_database(request.param)
