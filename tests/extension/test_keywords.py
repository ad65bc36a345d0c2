"""The panel's keyword rules agree with the backend's."""

import json
import random
import subprocess
import unicodedata

from keykin.core.settings import EXTENSION, SHARED
from keykin.suggest.suggester import allowed
from keykin.suggest.types import Request, Rules, Suggestion
from keykin.text.keywords import fault, parse

AWKWARD = [*' \t\n\x00\x1c\x85\xa0\xad\u200b\u2028\u3000\ufeff\ud800-+[]"“”［＋ßİΣςǅﬁ\u0301é😀ab', "c++", "  "]


def in_node(function, values):
    script = f"""import * as rules from {json.dumps((EXTENSION / "common/keywords.js").as_uri())};
    import {{ readFileSync }} from "node:fs";
    console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map({function})));"""
    command = ["node", "--input-type=module", "--eval", script]
    return json.loads(
        subprocess.run(command, input=json.dumps(values).encode(), capture_output=True, check=True).stdout
    )


def parsed_in_node(texts):
    return in_node("(text) => Object.values(rules.parseKeyword(text))", texts)


def test_shared_vectors():
    vectors = json.loads((SHARED / "keyword-vectors.json").read_text())["parsed"]
    expected = [[vector["text"], vector["negative"], vector["match"]] for vector in vectors]
    assert parsed_in_node([vector["typed"] for vector in vectors]) == expected


def test_shared_negatives():
    vectors = json.loads((SHARED / "keyword-vectors.json").read_text())["negatives"]
    blocks = "({negative, keyword}) => rules.blockedBy([negative])(rules.parseKeyword(keyword).keyword)"
    assert in_node(blocks, vectors) == [vector["blocks"] for vector in vectors]


def test_seeded_random_text():
    chance = random.Random(0)
    # Python and Node know different versions of Unicode, so only characters that both know.
    known = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    texts = [
        "".join(chance.choice(AWKWARD if chance.random() < 0.8 else known) for _ in range(chance.randrange(12)))
        for _ in range(30_000)
    ]
    texts += [*known, *(letter * length for letter in "a😀" for length in (255, 256))]
    usable = in_node("(text) => rules.isUsable(rules.parseKeyword(text).keyword)", texts)
    theirs = zip(texts, parsed_in_node(texts), usable, strict=True)
    assert [
        text for text, parsed, ok in theirs if (list(parse(text)), not fault(parse(text).text)) != (parsed, ok)
    ] == []


def test_negatives_and_rules_refuse_the_same_keywords():
    chance = random.Random(0)

    def phrase():
        return " ".join(chance.choices(["red", "reds", "shoe", "red-shoe", "a&b", "😀"], k=chance.randint(1, 3)))

    cases = [(phrase(), [chance.choice(["{}", '"{}"', "[{}]"]).format(phrase())]) for _ in range(2000)]
    rules = {"max_length": 9, "max_words": 2, "forbidden_symbols": "&"}
    test = (
        f"([keyword, negatives]) => rules.obeys(keyword, {json.dumps(rules)}) && !rules.blockedBy(negatives)(keyword)"
    )
    requests = [
        Request(keywords=[], negatives=[parse(text) for text in texts], rules=Rules(**rules)) for _, texts in cases
    ]
    ours = [
        any(allowed([Suggestion(keyword=keyword, score=1, reason="")], request, set()))
        for (keyword, _), request in zip(cases, requests, strict=True)
    ]
    assert in_node(test, cases) == ours
    assert 0 < sum(ours) < len(ours)
