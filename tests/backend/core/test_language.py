import re
from pathlib import Path

import keykin
from keykin.core.routes.language import portuguese

SOURCE = Path(keykin.__file__).parent
QUOTED = r"""("[^"\n]*"|'[^'\n]*')"""


def source_of(*patterns):
    return "\n".join(file.read_text() for pattern in patterns for file in SOURCE.glob(pattern))


def test_everything_that_the_workspace_says_is_in_portuguese_too():
    templates = source_of("**/console/*.html")
    code = source_of("workspace/**/*.py")
    said = re.findall(rf"\b(?:t|translated)\(\s*{QUOTED}", templates + source_of("**/*.py"))
    said += re.findall(rf"""\b(?:entry|sortable)\([^,]+,(?: order,)? "\w+", {QUOTED}""", templates)
    said += re.findall(rf"(?:KeykinError|NotFoundError)\(\s*{QUOTED}", code)
    assert len(said) > 150
    assert sorted({text[1:-1] for text in said} - set(portuguese())) == []


def test_each_translation_is_in_use_and_keeps_its_blanks():
    everything = source_of("**/*.html", "**/*.py")
    for english, translation in portuguese().items():
        assert english in everything, english
        assert sorted(re.findall(r"{\w+}|\|", english)) == sorted(re.findall(r"{\w+}|\|", translation)), english
