import re

import pytest

from specialists.documents.wording import CATALOGUES, catalogue
from specialists.roster import Route
from specialists.routing.commands import recognise

pytestmark = pytest.mark.parametrize(
    "language", sorted(path.stem for path in CATALOGUES.glob("*.toml") if path.stem != "en")
)


def placeholders(language):
    phrases = catalogue(language).items()
    return {key: sorted(re.findall(r"\{.*?\}", text)) for key, text in phrases if not key.endswith("_one")}


def test_every_key_is_there_with_the_same_placeholders(language):
    assert placeholders(language) == placeholders("en")


def test_the_commands_that_it_teaches_work(language):
    phrases = catalogue(language)
    taught = re.findall("[„“«「](.+?)[“”»」]", phrases["help"].splitlines()[-1])
    assert [recognise(command).route for command in taught] == [Route.STOP, Route.ONLY]
    assert recognise(re.split("[:：]", phrases["no_topic"])[1]).topic
