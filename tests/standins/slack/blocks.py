"""Block Kit's shapes and sizes. Anything unknown is refused, as Slack refuses it."""

import math
import re
from collections import Counter

from tests.standins.slack.workspace import Refusal

MESSAGE_SIZE = 13_200


class Invalid(Exception):
    pass


def need(condition, problem):
    if not condition:
        raise Invalid(problem)


def string(most=math.inf, least=1):
    return lambda value: need(
        isinstance(value, str) and least <= len(value) <= most, f"must have {least} to {most} characters"
    )


def one_of(*values):
    return lambda value: need(value in values, f"must be one of {values}")


def number(value):
    need(type(value) in (int, float) and math.isfinite(value), "must be a number")


def whole(most=math.inf):
    return lambda value: need(
        type(value) is int and 0 <= value <= most, f"must be a whole number, 0 to {most}"
    )


def many(check, most=math.inf, least=1):
    def each(values):
        need(isinstance(values, list) and least <= len(values) <= most, f"must have {least} to {most} items")
        for value in values:
            check(value)

    return each


def shape(required, optional=None, rule=None):
    fields = required | (optional or {})

    def check(value):
        need(isinstance(value, dict), "must be an object")
        need(not (missing := required.keys() - value.keys()), f"missing required field: {missing}")
        need(not (extra := value.keys() - fields.keys() - {"type"}), f"invalid additional property: {extra}")
        for name in value.keys() & fields.keys():
            try:
                fields[name](value[name])
            except Invalid as problem:
                raise Invalid(f"{name}: {problem}") from None
        if rule:
            rule(value)

    return check


def typed(**shapes):
    def check(value):
        need(isinstance(value, dict) and value.get("type") in shapes, f"type must be one of {list(shapes)}")
        shapes[value["type"]](value)

    return check


def unique(values, what):
    values = [value for value in values if value is not None]
    need(len(set(values)) == len(values), f"{what} must be unique")


def walk(node):
    """Every object inside the blocks."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from walk(child)


def size(node):
    return sum(len(o[key]) for o in walk(node) for key in ("text", "url") if isinstance(o.get(key), str))


def plain(most):
    return typed(plain_text=shape({"text": string(most)}, {"emoji": FLAG}))


def words(most):
    return typed(plain_text=plain(most), mrkdwn=shape({"text": string(most)}, {"verbatim": FLAG}))


def block(required, optional=None, rule=None):
    return shape(required, {"block_id": string(255)} | (optional or {}), rule)


def element(required, optional=None, rule=None):
    return shape(required, {"action_id": string(255)} | (optional or {}), rule)


def offered(menu):
    need("initial_option" not in menu or menu["initial_option"] in menu["options"], "unknown initial_option")


def table_rule(table):
    need(len({len(row) for row in table["rows"]}) == 1, "rows must be of one length")
    need(size(table) <= 10_000, "a table holds 10,000 characters")


def chart_rule(chart):
    categories = chart["axis_config"]["categories"]
    unique(categories, "categories")
    unique([series["name"] for series in chart["series"]], "series")
    for series in chart["series"]:
        need(sorted(p["label"] for p in series["data"]) == sorted(categories), "one point for each category")


FLAG = one_of(True, False)
STYLE = {"style": shape({}, dict.fromkeys(("bold", "italic", "strike", "code"), FLAG))}
TEXT = shape({"text": string()}, STYLE)
LINK = shape({"url": string(3000)}, {"text": string()} | STYLE)
INLINE = typed(
    text=TEXT,
    link=LINK,
    user=shape({"user_id": string()}, STYLE),
    channel=shape({"channel_id": string()}, STYLE),
    broadcast=shape({"range": one_of("here", "channel", "everyone")}),
    emoji=shape({"name": string()}),
    date=shape({"timestamp": number, "format": string()}, {"fallback": string()}),
)
RUN = shape({"elements": many(INLINE)}, {"border": whole(1)})
CODE = shape({"elements": many(typed(text=TEXT, link=LINK))}, {"border": whole(1)})
LIST = shape(
    {"style": one_of("bullet", "ordered"), "elements": many(typed(rich_text_section=RUN))},
    {"indent": whole(8), "offset": whole(), "border": whole(1)},
)
PROSE = typed(rich_text_section=RUN, rich_text_quote=RUN, rich_text_preformatted=CODE, rich_text_list=LIST)
RICH_TEXT = block({"elements": many(PROSE)})
OPTION = shape({"text": plain(75), "value": string(150)}, {"description": plain(75)})
CHOSEN = {"initial_option": OPTION}
BUTTON = {"value": string(2000), "url": string(3000), "style": one_of("primary", "danger")}
CONTROL = typed(
    button=element({"text": plain(75)}, BUTTON | {"accessibility_label": string(75)}),
    static_select=element({"options": many(OPTION, 100)}, CHOSEN | {"placeholder": plain(150)}, offered),
    radio_buttons=element({"options": many(OPTION, 10)}, CHOSEN, offered),
    overflow=element({"options": many(OPTION, 5)}),
)
TYPING = {"placeholder": plain(150), "initial_value": string(3000, 0), "multiline": FLAG}
FIELD = typed(
    plain_text_input=element({}, TYPING | {"max_length": number, "min_length": number}),
    static_select=CONTROL,
    radio_buttons=CONTROL,
)
THUMB = shape({"text": plain(75), "value": string(2000)}, {"accessibility_label": string(75)})
FEEDBACK = typed(feedback_buttons=element({"positive_button": THUMB, "negative_button": THUMB}))
CELL = typed(raw_text=shape({"text": string()}), rich_text=RICH_TEXT)
COLUMN = shape({}, {"align": one_of("left", "center", "right"), "is_wrapped": FLAG})
SERIES = shape({"name": string(20), "data": many(shape({"label": string(20), "value": number}), 20)})
AXES = shape({"categories": many(string(20), 20)}, {"x_label": string(50), "y_label": string(50)})
CHART = shape({"series": many(SERIES, 12), "axis_config": AXES}, rule=chart_rule)

ANYWHERE = {
    "header": block({"text": plain(150)}),
    "divider": block({}),
    "rich_text": RICH_TEXT,
    "context": block({"elements": many(words(3000), 10)}),
    "section": block(
        {},
        {"text": words(3000), "fields": many(words(2000), 10), "accessory": CONTROL, "expand": FLAG},
        lambda section: need("text" in section or "fields" in section, "a section needs text or fields"),
    ),
    "actions": block(
        {"elements": many(CONTROL, 25)},
        rule=lambda row: unique([item.get("action_id") for item in row["elements"]], "action_id"),
    ),
    "input": block(
        {"label": plain(2000), "element": FIELD},
        {"hint": plain(2000), "optional": FLAG, "dispatch_action": FLAG},
    ),
}
IN_MESSAGES = ANYWHERE | {
    "markdown": block({"text": string(12_000)}),
    "context_actions": block({"elements": many(FEEDBACK, 5)}),
    "table": block({"rows": many(many(CELL, 20), 100)}, {"column_settings": many(COLUMN, 20)}, table_rule),
    "data_visualization": block({"title": string(50), "chart": typed(bar=CHART, line=CHART, area=CHART)}),
}
ABOUT = {"callback_id": string(255), "private_metadata": string(3000, 0), "external_id": string(255)}
VIEW_BLOCKS = {"blocks": many(typed(**ANYWHERE), 100)}
MODAL = shape(
    VIEW_BLOCKS | {"title": plain(24)},
    ABOUT | {"submit": plain(24), "close": plain(24), "notify_on_close": FLAG, "clear_on_close": FLAG},
    lambda view: need(
        "submit" in view or all(b["type"] != "input" for b in view["blocks"]), "inputs need a submit button"
    ),
)
VIEWS = {"home": shape(VIEW_BLOCKS, ABOUT), "modal": MODAL}


def check_message(blocks):
    try:
        many(typed(**IN_MESSAGES), 50, 0)(blocks)
        unique([item.get("block_id") for item in blocks], "block_id")
        kinds = Counter(item["type"] for item in blocks)
        need(kinds["table"] <= 1, "only one table is allowed")
        need(kinds["data_visualization"] <= 2, "only two charts are allowed")
        markdown = "\n".join(item["text"] for item in blocks if item["type"] == "markdown")
        need(len(blocks) + len(re.findall("(?m)^#+ ", markdown)) <= 50, "each heading counts as a block")
    except Invalid as problem:
        raise Refusal("invalid_blocks", str(problem)) from None
    if size(blocks) > MESSAGE_SIZE:
        raise Refusal("msg_blocks_too_long")


def check_view(view, kind):
    try:
        typed(**{kind: VIEWS[kind]})(view)
        unique([item.get("block_id") for item in view["blocks"]], "block_id")
    except Invalid as problem:
        raise Refusal("invalid_arguments", str(problem)) from None
