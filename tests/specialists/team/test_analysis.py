import csv
import json
import re
import statistics
from collections import defaultdict

import pytest

from specialists.check.figures import unsupported_figures
from specialists.failures import Failure
from tests.talk import id_of, passes_all, says

BY_REGION = "SELECT region, sum(amount) AS total FROM sales GROUP BY region ORDER BY total DESC"


@pytest.fixture
def sales(tmp_path):
    rows = [f"{('North', 'South')[number % 2]},{100 + number},private-{number}" for number in range(400)]
    (tmp_path / "sales.csv").write_text("\n".join(["region,amount,memo", *rows]))
    return tmp_path / "sales.csv"


def proposes(*sqls, chart="none"):
    return json.dumps({"queries": [{"title": "Sales by region", "sql": sql, "chart": chart} for sql in sqls]})


async def test_an_inference_names_real_findings_and_is_no_surer_than_they_are(talk, claude):
    claude.behave("researcher", lambda _, honest: honest.replace("]", "] (low confidence)", 1))
    claude.behave(
        "data-analyzer",
        says("Reviews pay off [S1, S2].\nIt cures all [S1, S99].\nTrust me.\n? Does it last?"),
    )
    result = await talk.ask("Give me an analysis of spaced repetition")

    assert result["chain"] == ["researcher", "formatter", "data-analyzer", "writer"]
    (inference,) = talk.dossier.turns[0].work.analysis.inferences
    assert (inference.rests_on, inference.confidence) == (("S1", "S2"), "low")
    assert "Does it last?" in result["text"]


async def test_a_table_is_computed_charted_and_never_shown_whole_to_a_model(talk, claude, sales):
    claude.behave("queries", says(proposes(BY_REGION, chart="bar")))
    result = await talk.ask("Analyse this table", files=[sales])

    assert "South | 60000\nNorth | 59800" in [finding["quote"] for finding in result["findings"]]
    (chart,) = (block for block in talk.reply.page.blocks if block.type == "chart")
    assert (chart.categories, chart.series[0].values) == (("South", "North"), (60000, 59800))
    assert len(set(re.findall(r"private-\d+", "".join(call.material for call in claude.calls)))) < 20
    assert not claude.queries
    assert any(BY_REGION in call.material for call in claude.calls_of("checker"))


async def test_a_figure_in_a_querys_text_or_labels_is_no_result(talk, claude, sales):
    claude.behave(
        "queries", says(proposes('SELECT count(*) AS "up 73 percent" FROM sales WHERE amount > 12'))
    )
    claude.behave("checker", passes_all)
    claude.behave("rewrite", says(""))

    def writer(material, _):
        cited = id_of("up 73", material)
        return f"There were 400 sales [{cited}]. Sales rose 73 percent [{cited}]. Sales fell by 12 [{cited}]."

    claude.behave("writer", writer)
    result = await talk.ask("Analyse this table", files=[sales])

    assert [cut["sentence"] for cut in result["cut"]] == ["Sales rose 73 percent.", "Sales fell by 12."]


async def test_a_failed_query_is_repaired_once(talk, claude, sales):
    claude.behave(
        "queries",
        lambda material, _: proposes(BY_REGION if "<failed>" in material else "SELECT 42 FROM sales"),
    )
    result = await talk.ask("Analyse this table", files=[sales])

    assert len(claude.calls_of("queries")) == 2
    assert any("60000" in finding["quote"] for finding in result["findings"])


async def test_when_no_query_works_it_says_so(talk, claude, sales):
    claude.behave("queries", says(proposes("SELECT nothing FROM sales")))
    with pytest.raises(Failure, match="could not compute"):
        await talk.ask("Analyse this table", files=[sales])

    assert len(claude.calls_of("queries")) == 2


@pytest.mark.parametrize(
    ("name", "group", "measure"),
    [
        ("penguins", "Species", "Body Mass (g)"),
        ("iowa-electricity", "source", "net_generation"),
        ("gapminder-health-income", "region", "health"),
        ("us-employment", None, "nonfarm"),
    ],
)
async def test_figures_in_the_brief_equal_an_independent_computation(
    talk, claude, shared, name, group, measure
):
    path = shared / "data" / "tables" / f"{name}.csv"
    values = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines()):
        values[row.get(group, "all")] += [float(row[measure])] if row[measure] not in ("", "NA") else []
    top = max(statistics.fmean(each) for each in values.values())
    grouping = f'GROUP BY "{group}"' if group else ""
    table = name.replace("-", "_")
    sql = f'SELECT avg("{measure}") AS mean FROM "{table}" {grouping} ORDER BY mean DESC LIMIT 1'
    claude.behave("queries", says(proposes(sql)))
    claude.behave("checker", passes_all)
    claude.behave("rewrite", says(""))
    claims = f"The highest mean is {top:,.1f} [ID]. The best mean is {top + 1:,.1f} [ID]."
    claude.behave(
        "writer", lambda material, _: claims.replace("ID", re.findall(r"\[(S\d+)\] mean ", material)[-1])
    )
    result = await talk.ask("Analyse this table", files=[path])

    assert f"{top:,.1f}" in result["text"]
    assert f"{top + 1:,.1f}" not in result["text"]
    assert not unsupported_figures(f"{top:.2f}", result["findings"][-1]["quote"])
