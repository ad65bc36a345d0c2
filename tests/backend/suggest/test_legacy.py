import random

import numpy as np
import pytest

from keykin.core.cache import Cache
from keykin.core.errors import KeykinError
from keykin.core.records import Ad, Query
from keykin.suggest.build import build_model
from keykin.suggest.corpus import gather
from keykin.suggest.legacy import thesaurus as mythes
from keykin.suggest.legacy.thesaurus import Thesaurus, pack_thesaurus
from keykin.suggest.methods import BuildOptions
from keykin.suggest.suggester import Suggester
from keykin.suggest.types import Request

THESAURUS = """UTF-8
|1
-|nothing
Sofa|2
(noun)|seat (generic term)|Couch|sofa|stool (antonym)
(noun)|settee|stool
café|1
   (s.) |bica|(um) cimbalino
hot|2
(синоним)|warm
(антоним)|cold
"""


@pytest.fixture
def thesaurus(tmp_path):
    (tmp_path / "th.dat").write_text(THESAURUS, encoding="utf-8")
    return tmp_path / "th.dat"


@pytest.fixture
def legacy(thesaurus):
    def build(users=(), queries=()):
        """`users` says how many advertisers use each keyword."""
        ads = [Ad(keyword, f"a{n}", [keyword]) for keyword, count in dict(users).items() for n in range(count)]
        corpus = gather(ads, [Query(text, count, None) for text, count in dict(queries).items()])
        model = build_model(corpus, BuildOptions(thesaurus=str(thesaurus)), ["synonyms", "legacy"])
        suggester = Suggester(model, Cache(None), 2)
        return lambda *typed, **more: suggester.suggest("legacy", Request(list(typed), **more), "new").suggestions

    return build


def texts(suggestions):
    return [suggestion.keyword for suggestion in suggestions]


def test_the_three_sources_take_turns_each_in_its_own_order(legacy):
    suggest = legacy({"sofa bed": 2, "red sofa": 4, "table": 3}, {"sofa sale": 50, "buy sofa": 900, "red sofa": 7})
    found = suggest("sofa")
    assert texts(found) == ["buy sofa", "red sofa", "couch", "sofa sale", "sofa bed", "settee", "seat"]
    assert [suggestion.reason for suggestion in found[:3]] == [
        "contains “sofa”, searched for 900 times",
        "contains “sofa”, used by 4 advertisers",
        "related to “sofa” in the thesaurus",
    ]
    assert [suggestion.searches for suggestion in found[:2]] == [900, None]


def test_accepted_keywords_and_the_title_are_not_seeds(legacy):
    suggest = legacy({"sofa bed": 2, "oak table": 2})
    assert texts(suggest("sofa", "table", accepted=["sofa"], title="sofa")) == ["oak table"]


def test_each_seed_gets_a_turn_in_the_thesaurus(legacy):
    assert texts(legacy()("sofa", "café", "hot")) == ["couch", "bica", "warm", "settee", "cimbalino", "seat"]


def test_containing_means_whole_words_in_order(legacy):
    suggest = legacy(dict.fromkeys(["red car hire", "car-hire lisbon", "hire car now", "scar hire co", "car hired"], 2))
    assert texts(suggest("car hire")) == ["red car hire", "car-hire lisbon"]


def test_containing_agrees_with_a_plain_search(legacy):
    chance = random.Random(0)
    phrases = sorted({" ".join(chance.choices("abc", k=chance.randint(1, 7))) for _ in range(300)})
    suggest = legacy(dict.fromkeys(phrases, 2))
    for _ in range(100):
        seeds = chance.sample(phrases, 2)
        expected = {text for text in phrases for seed in seeds if f" {seed} " in f" {text} "} - set(seeds)
        assert set(texts(suggest(*seeds, limit=500))) == expected


def test_a_model_answers_without_the_thesaurus_file(legacy, thesaurus):
    suggest = legacy()
    thesaurus.unlink()
    assert texts(suggest("hot")) == ["warm"]


@pytest.mark.parametrize(("name", "encoding"), [("ISO8859-1", "latin-1"), ("UTF-8", "utf-8-sig")])
def test_a_file_is_read_in_the_encoding_that_it_names(thesaurus, name, encoding):
    thesaurus.write_bytes(f"{name}\r\npão|1\r\n-|carcaça\r\n\r\n".encode(encoding))
    assert Thesaurus(pack_thesaurus([thesaurus])).related("pão") == ["carcaça"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a MyThes thesaurus"),
        (b"sofa,couch\n", "not a MyThes thesaurus"),
        (b"UTF-8\np\xe3o|1\n-|x\n", "encoding"),
        (b"UTF-8\n2\nhot|6\nsofa|40\n", "line 2"),
        (b"UTF-8\nsofa|1\n-|couch\n-|settee\n", "line 4"),
    ],
)
def test_a_file_that_is_no_thesaurus_is_refused(thesaurus, content, message):
    thesaurus.write_bytes(content)
    with pytest.raises(KeykinError, match=message):
        pack_thesaurus([thesaurus])


def test_a_missing_file_is_refused_but_the_system_may_have_none(tmp_path, monkeypatch):
    with pytest.raises(KeykinError, match="KEYKIN_THESAURUS"):
        mythes.thesaurus_files(str(tmp_path / "missing.dat"))
    monkeypatch.setattr(mythes, "SYSTEM_FOLDER", tmp_path / "missing")
    assert Thesaurus(pack_thesaurus(mythes.thesaurus_files(None))).related("sofa") == []


def test_debians_english_thesaurus_gives_no_antonyms():
    related = Thesaurus(pack_thesaurus(mythes.thesaurus_files(None))).related("cheap")
    assert "inexpensive" in related
    assert "expensive" not in related
    assert not any("(" in term for term in related)


def test_a_large_thesaurus_is_packed_again_when_it_changes_or_its_copy_is_damaged(thesaurus, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    thesaurus.write_text(THESAURUS + f"long|1\n-|{'x' * 1_000_000}\n", encoding="utf-8")
    first = {name: array.copy() for name, array in pack_thesaurus([thesaurus]).items()}
    (kept,) = (tmp_path / "cache/keykin").glob("*/*blocks.npy")
    for content in kept.read_bytes(), kept.read_bytes()[:200], b"":
        kept.write_bytes(content)
        assert all(np.array_equal(array, first[name]) for name, array in pack_thesaurus([thesaurus]).items())
    thesaurus.write_text(thesaurus.read_text().replace("warm", "scalding"))
    assert Thesaurus(pack_thesaurus([thesaurus])).related("hot") == ["scalding"]
