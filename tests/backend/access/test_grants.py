import math

import pytest

from keykin.access.grants import create_token
from keykin.core.errors import KeykinError
from support.exports import Importer

FILES = {
    "ads": "Ad group,Keyword\nTea,sencha\n",
    "queries": "query,count\nsencha,9\n",
    "documents": '{"url": "1", "title": "Kettle"}',
}


@pytest.mark.parametrize("kind", FILES)
def test_a_token_needs_a_name_once_a_named_advertiser_has_imported_anything(any_backend, tmp_path, kind):
    load = Importer(any_backend, tmp_path)
    load(kind, FILES[kind], advertiser="default")
    load("queries", FILES["queries"], advertiser=None)
    load("documents", FILES["documents"], advertiser=None)
    assert create_token(any_backend.store, "advertiser", None)
    load(kind, FILES[kind], advertiser="acme")
    with pytest.raises(KeykinError, match="whose token"):
        create_token(any_backend.store, "advertiser", None)


def test_a_lifetime_that_is_no_number_does_not_give_an_endless_token(backend):
    with pytest.raises(KeykinError, match="lifetime"):
        create_token(backend.store, "admin", None, math.nan)
