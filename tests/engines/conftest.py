import pytest
from postgres_server import postgres_server
from sites import DuckDBSite, PostgresSite, SparkSite
from spark_cluster import spark_cluster


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    return DuckDBSite(tmp_path_factory.mktemp("duckdb"))


@pytest.fixture(scope="session")
def postgres():
    import psycopg

    with postgres_server() as url, psycopg.connect(url, autocommit=True) as admin:
        yield PostgresSite(admin, url)


@pytest.fixture(scope="session")
def cluster():
    # Short jobs are over before the optimising compiler would pay.
    with spark_cluster(java_options="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") as (session, url):
        # A zone with summer time, which no result may depend on.
        session.conf.set("spark.sql.session.timeZone", "America/New_York")
        yield session, url


@pytest.fixture(scope="session")
def spark(cluster):
    return SparkSite(cluster[0])


@pytest.fixture(scope="session")
def connect(cluster):
    return SparkSite(*cluster)


@pytest.fixture(params=["duckdb", "postgres", "spark", "connect"])
def site(request):
    return request.getfixturevalue(request.param)
