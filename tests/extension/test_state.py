"""After any sequence of steps, the log explains each published ad exactly, under the right advertiser."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

SEEDS = 600


def explained(letters):
    """Each publish with the origins that its session's log gives. As in the backend, a repeat changes nothing."""
    origins, accounts, events, published = defaultdict(dict), {}, defaultdict(set), {}
    for letter in letters:
        session, body = letter["session"], letter["body"]
        assert accounts.setdefault(session, letter["account"]) == letter["account"]
        if letter["kind"] == "open" and not events[session]:
            origins[session] = dict.fromkeys(body["keywords"], "initial")
        elif letter["kind"] == "publish":
            assert published.setdefault(session, body) == body, "one publish overwrote another"
            assert set(body["keywords"]) == set(origins[session])
        elif letter["kind"] == "event" and body["id"] not in events[session]:
            events[session].add(body["id"])
            assert session not in published
            assert (body["keyword"] in origins[session]) == (body["type"] == "removed")
            if origins[session].pop(body["keyword"], None) is None:
                origins[session][body["keyword"]] = body["type"]
    return [{"account": accounts[session], "origins": origins[session]} for session in published]


def test_seeded_random_sequences():
    command = ["node", Path(__file__).with_name("sequences.js"), "0", str(SEEDS)]
    plays = [json.loads(line) for line in subprocess.run(command, capture_output=True, check=True).stdout.splitlines()]
    assert sum(len(play["saves"]) for play in plays) > 3 * SEEDS
    for play in plays:
        assert explained(play["letters"]) == play["saves"], (play["seed"], play["steps"])
