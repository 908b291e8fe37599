import pytest
from postgres_server import postgres_server
from sites import DuckDBSite, PostgresSite, SparkSite


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    return DuckDBSite(tmp_path_factory.mktemp("duckdb"))


@pytest.fixture(scope="session")
def postgres():
    import psycopg

    with postgres_server() as url, psycopg.connect(url, autocommit=True) as admin:
        yield PostgresSite(admin, url)


@pytest.fixture(scope="session")
def spark(cluster):
    return SparkSite(cluster[0])


@pytest.fixture(scope="session")
def connect(cluster):
    return SparkSite(*cluster)


@pytest.fixture(params=["duckdb", "postgres", "spark", "connect"])
def site(request):
    return request.getfixturevalue(request.param)
