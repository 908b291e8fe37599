"""Both pages in a second browser."""

import shutil
import socket

import pytest
from support import DATA
from test_batch import batch


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("firefox is not on PATH")
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    log, workspace = str(tmp_path / "firefox.log"), str(tmp_path)
    driver = Marionette(bin=program, port=port, headless=True, gecko_log=log, workspace=workspace)
    try:
        driver.start_session()
        driver.timeout.implicit = 60
        yield driver
    finally:
        driver.cleanup()


def test_a_link_of_the_index_a_node_and_the_link_back_can_be_clicked(firefox, tmp_path):
    result = batch(DATA / "weather.csv", out=tmp_path / "all", no_report=False)
    index = (result.path / "index.html").as_uri()
    firefox.navigate(index)
    firefox.find_element("link text", "weather.csv").click()
    firefox.find_element("css selector", "[data-node='3'] .box").click()
    assert firefox.find_element("id", "panel").text.startswith("Node 3\noutlook = sunny")
    assert firefox.get_url().endswith("/weather/report.html#node=3")
    firefox.find_element("css selector", "nav a").click()
    assert firefox.get_url() == index
