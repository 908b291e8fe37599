from itertools import count

import pytest
from load_support import stored

from gaintree.engines.duckdb import DuckDB
from gaintree.load import load, load_like
from gaintree.options import Options


@pytest.fixture
def local(tmp_path):
    engine = DuckDB(tmp_path / "scratch", Options(threads=2))
    yield engine
    engine.close()


@pytest.fixture
def save(tmp_path):
    """Text with a line break, or bytes, becomes a file. Anything else is a source already."""
    numbers = count()

    def save(content, name=None):
        if isinstance(content, str) and ("\n" in content or "\r" in content):
            content = content.encode()
        if not isinstance(content, bytes):
            return content
        path = tmp_path / (name or f"table{next(numbers)}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return save


@pytest.fixture
def read(local, save):
    return lambda source, **options: load(save(source), Options(**options), local)


@pytest.fixture
def read_like(local, save):
    def read_like(source, trained, need_target=True, **options):
        return load_like(save(source), stored(trained), Options(**options), local, need_target=need_target)

    return read_like
