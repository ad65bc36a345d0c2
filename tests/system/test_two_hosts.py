import shutil
from itertools import cycle

from support.markets import small_market
from support.product import Keykin, Session, http_client


def test_a_session_alternates_between_two_servers_and_loses_nothing(tmp_path, postgres_url, redis_url):
    shared = {"KEYKIN_DATABASE_URL": postgres_url, "KEYKIN_REDIS_URL": redis_url}
    (tmp_path / "b").mkdir()
    builder, other = Keykin(tmp_path, **shared), Keykin(tmp_path / "b", **shared)
    builder.load(small_market())
    shutil.copytree(builder.home / "models", other.home / "models", symlinks=True)
    builder.run("experiment", "start", "split", "synonyms=1", "blend=1")

    with (
        builder.serving() as first,
        other.serving() as second,
        http_client(base_url=first.url) as to_first,
        http_client(base_url=second.url) as to_second,
    ):
        hosts = cycle([to_second, to_first])
        session = Session(to_first, other.token("acme"))
        keywords = ["orange", "blue"]
        for iteration in 1, 2, 3:
            session.http = next(hosts)
            answer = session.round(*keywords, id=f"round-{iteration}")
            session.http = next(hosts)
            assert session.round(*keywords, id=f"round-{iteration}") == answer
            keywords.append(answer["suggestions"][0]["keyword"])
            session.http = next(hosts)
            session.log("accepted", keywords[-1], answer["iteration"], 1)
        session.publish(*keywords, id="paint")

    events = other.lines("export", "events")
    assert [(event["keyword"], event["iteration"], event["mismatch"]) for event in events] == [
        (keyword, iteration, False) for iteration, keyword in enumerate(keywords[2:], 1)
    ]
    assert builder.lines("export", "ads", "--advertiser", "acme")[0]["keywords"] == keywords
    assert list(other.home.glob("*.db")) == []
