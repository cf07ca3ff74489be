"""`specialists eval claims`: does the check pass the supported sentences, and only those?"""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from evals.bench import Bench, Report, save
from evals.costs import Calls, tokens_in
from evals.provenance import Provenance
from evals.reporting import Share, failures, paragraph, table
from evals.rows import Row, read_rows, write_rows
from specialists.check.checker import Checker, Outcome
from specialists.check.rules import Draft, Rejection, Rules
from specialists.check.verdicts import NO_VERDICT
from specialists.disk import check_out
from specialists.documents.page import Block, Heading, Note, Page
from specialists.evidence.findings import Finding, Quote
from specialists.failures import Failure
from specialists.model.client import open_client
from specialists.model.llm import LLM
from specialists.record import Record

_REPLY_TOKENS = 20


class Claim(Row):
    sentence: str
    evidence: str
    supported: bool
    language: str = "en"

    @property
    def finding(self) -> Finding:
        quote = Quote(doc=1, first=1, last=1, text=self.evidence, title="", origin="web", tier="secondary")
        return Finding(id="S1", claim="", quotes=(quote,), tier="secondary", confidence="medium")

    @property
    def draft(self) -> Draft:
        return Draft(self.sentence, ("S1",))


class Judged(Record):
    id: str | int
    passed: bool
    reason: str = ""
    failed: bool | None = None  # no verdict came: a run would not print the sentence, but nothing was judged


class Result(Record):
    provenance: Provenance
    by_code: list[Judged]
    with_model: list[Judged]


def evaluate(bench: Bench, file: Path, *, use_model: bool, sample: int | None, out: Path | None) -> Report:
    claims = read_rows(file, Claim, sample)
    check_out(out, file)
    folder = bench.folder("claims")
    by_code = list(map(_by_code, claims))
    asked = sum(row.passed for row in by_code)
    with_model = asyncio.run(_with_model(bench, claims, asked)) if use_model else []
    result = Result(provenance=bench.provenance(len(claims)), by_code=by_code, with_model=with_model)
    failed = [row.reason for row in with_model if row.failed]
    blocks = (
        Heading(text=f"Claims: {file.name}", level=1),
        *_scores("The code layer alone", claims, by_code),
        *(_scores("With the model", claims, with_model) if use_model else ()),
        *failures(failed),
        *(
            [paragraph("Only rows that code passed can fail, so the rest lean towards cuts.")]
            if failed
            else ()
        ),
        Note(text=str(result.provenance)),
    )
    save(folder, result, page := Page(blocks=blocks))
    if out:
        write_rows(out, with_model or by_code, ["id", "passed", "reason", "failed"])
    return Report(page, folder, ok=not failed or len(failed) < asked)


def _by_code(claim: Claim) -> Judged:
    return _judged(claim, Rules({"S1": claim.finding}, claim.language).apply(claim.draft))


async def _with_model(bench: Bench, claims: Sequence[Claim], asked: int) -> list[Judged]:
    async with open_client(bench.settings) as client:
        material = sum(tokens_in(claim.sentence, claim.evidence) for claim in claims) // len(claims)
        size = tokens_in(bench.instructions.read("check")) + material
        bench.expect([Calls(asked, bench.settings.fast_model, size, _REPLY_TOKENS)])
        return await bench.each("Checking", claims, lambda claim: _by_both(bench.llm(client), claim))


async def _by_both(llm: LLM, claim: Claim) -> Judged:
    try:
        (outcome,) = await Checker(llm, [claim.finding], "", claim.language).sentences([claim.draft])
    except Failure as failure:
        return Judged(id=claim.id, passed=False, reason=str(failure), failed=True)
    return _judged(claim, outcome)


def _judged(claim: Claim, outcome: Draft | Outcome) -> Judged:
    if isinstance(outcome, Rejection):
        return Judged(id=claim.id, passed=False, reason=outcome.reason, failed=outcome == NO_VERDICT or None)
    return Judged(id=claim.id, passed=True)


def _scores(title: str, claims: Sequence[Claim], rows: Sequence[Judged]) -> Iterator[Block]:
    pairs = list(zip(claims, rows, strict=True))
    names = sorted({claim.dataset for claim in claims})
    sets = [(name, [pair for pair in pairs if pair[0].dataset == name]) for name in names]
    header = ["Data set", "Balanced accuracy", "False passes", "False cuts", "Failed calls"]
    return table(title, header, ([name, *_score(part)] for name, part in [*sets, ("all", pairs)]))


def _score(pairs: Sequence[tuple[Claim, Judged]]) -> tuple[str, Share, Share, int]:
    judged = [(claim, row) for claim, row in pairs if not row.failed]
    passes = Share.of(row.passed for claim, row in judged if not claim.supported)
    cuts = Share.of(not row.passed for claim, row in judged if claim.supported)
    balanced = f"{1 - (passes.rate + cuts.rate) / 2:.1%}" if passes.total and cuts.total else "–"
    return balanced, passes, cuts, len(pairs) - len(judged)
