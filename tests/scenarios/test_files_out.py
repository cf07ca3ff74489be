"""A document and its file in one request."""

import re

import pytest

from tests.rig import documents
from tests.talk import sets


def test_a_question_that_asks_for_a_file_gets_the_file_and_the_document(rig):
    rig.claude.behave("router", sets(export="pdf"))
    thread = rig.ask("Compare Notion vs Obsidian")
    rig.settle()

    [file] = thread.files
    assert re.fullmatch(r"compare-notion-vs-obsidian-\w{10}\.pdf", file.name)
    assert file.content.startswith(b"%PDF")
    assert documents(thread) == thread.messages[-1:]


@pytest.mark.parametrize(("kind", "why"), [("csv", "no table"), ("docx", "switched off uploads")])
def test_the_document_arrives_even_if_its_file_cannot(rig, kind, why):
    rig.claude.behave("router", sets(export=kind))
    rig.slack.faults.fail("files.getUploadURLExternal", "file_uploads_disabled", times=None)
    thread = rig.ask("Tell me about spaced repetition")
    rig.settle()

    assert len(documents(thread)) == 1
    assert why in thread.text
