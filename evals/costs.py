"""What an evaluation is likely to cost, worked out before it starts."""

from collections.abc import Iterable
from typing import NamedTuple

import genai_prices

from specialists.model.transcript import CHARACTERS_PER_TOKEN
from specialists.settings import ModelSettings

_SEARCH_USD = 0.01
SEARCH_TOKENS = 11_000  # the results of one search, which the model is charged for reading


class Calls(NamedTuple):
    """So many calls, each of about this size."""

    times: int
    model: str
    input_tokens: int
    output_tokens: int
    searches: int = 0


def tokens_in(*texts: str) -> int:
    return sum(map(len, texts)) // CHARACTERS_PER_TOKEN


def writing(times: int, settings: ModelSettings) -> list[Calls]:
    """A document from findings: an analysis or a story, the Writer, rewrites and the check."""
    return [Calls(3 * times, settings.model, 5000, 700), Calls(10 * times, settings.fast_model, 1500, 50)]


def whole_runs(times: int, settings: ModelSettings) -> list[Calls]:
    return [
        Calls(2 * times, settings.fast_model, 2000, 150),
        Calls(5 * times, settings.fast_model, SEARCH_TOKENS, 100, searches=1),
        Calls(4 * times, settings.model, 4500, 400),
        *writing(times, settings),
    ]


def estimate(expected: Iterable[Calls]) -> float | None:
    """In dollars, with no discount for cached prompts. None if a model has no known price."""
    try:
        return sum(calls.times * _price(calls) for calls in expected)
    except LookupError:
        return None


def _price(calls: Calls) -> float:
    usage = genai_prices.Usage(input_tokens=calls.input_tokens, output_tokens=calls.output_tokens)
    price = genai_prices.calc_price(usage, calls.model, provider_id="anthropic")
    return float(price.total_price) + calls.searches * _SEARCH_USD
