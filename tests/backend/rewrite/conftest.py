import pytest

from keykin.rewrite.encoder import Encoder
from keykin.rewrite.settings import RewriteSettings


@pytest.fixture(scope="package")
def encoder():
    return Encoder(RewriteSettings().rewrite_encoder)
