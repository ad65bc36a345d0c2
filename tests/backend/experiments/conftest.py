import pytest

from support.logs import Editors


@pytest.fixture
def editors(backend):
    return Editors(backend)
