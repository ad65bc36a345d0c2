import pytest

from support.exports import Importer


@pytest.fixture
def load(backend, tmp_path):
    return Importer(backend, tmp_path)


@pytest.fixture
def load_on_any(any_backend, tmp_path):
    return Importer(any_backend, tmp_path)
