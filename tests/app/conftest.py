import pytest
from serving import served


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """The real command, serving from a folder of its own."""
    with served(tmp_path_factory.mktemp("app")) as server:
        yield server


@pytest.fixture
def open_app(browser, app):
    """Opens a new browser at a server's printed address. The test also fails on an error in a script."""
    contexts, faults = [], []

    def open_app(server=app, **settings):
        contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **settings}))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        page = contexts[-1].new_page()
        page.goto(server.address)
        return page

    yield open_app
    for context in contexts:
        context.close()
    assert faults == []
