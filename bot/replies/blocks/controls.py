"""Buttons and menus."""

from collections.abc import Sequence

from bot.replies.blocks import actions
from bot.replies.blocks.actions import Press
from bot.replies.blocks.text import Json, plain_text, shorten
from specialists.documents.wording import Phrases
from specialists.host import ExportKind

_LABEL_LENGTH = 75
_CHOICE_LENGTH = 1500
_BUTTONS = 25
_FILES: dict[ExportKind, str] = {"md": "Markdown", "docx": "Word", "pdf": "PDF", "csv": "CSV"}


def row(*elements: Json) -> Json:
    return {"type": "actions", "elements": list(elements)}


def button(label: str, action_id: str, press: Press) -> Json:
    return {"type": "button", "action_id": action_id, **_option(label, press)}


def choices(options: Sequence[str], request_id: str) -> Json:
    return row(
        *(
            button(option, f"{actions.CHOICE}-{number}", Press(request_id, shorten(option, _CHOICE_LENGTH)))
            for number, option in enumerate(options[:_BUTTONS])
        )
    )


def papers(request_id: str, phrases: Phrases, has_table: bool) -> Json:
    menu = {
        "type": "static_select",
        "action_id": actions.EXPORT,
        "placeholder": plain_text(phrases("export"), _LABEL_LENGTH),
        "options": [
            _option(name, Press(request_id, kind))
            for kind, name in _FILES.items()
            if has_table or kind != "csv"
        ],
    }
    return row(button(phrases("evidence"), actions.EVIDENCE, Press(request_id)), menu)


def feedback(request_id: str) -> Json:
    buttons = {
        "type": "feedback_buttons",
        "action_id": actions.FEEDBACK,
        "positive_button": _option("👍", Press(request_id, actions.GOOD)),
        "negative_button": _option("👎", Press(request_id, actions.BAD)),
    }
    return {"type": "context_actions", "elements": [buttons]}


def _option(label: str, press: Press) -> Json:
    return {"text": plain_text(label, _LABEL_LENGTH), "value": press.value}
