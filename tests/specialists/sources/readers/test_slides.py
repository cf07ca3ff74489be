import datetime
import io

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from specialists.sources.readers.slides import read_slides


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def shapes(deck):
    return deck.slides.add_slide(deck.slide_layouts[5]).shapes


def texts(deck):
    file = io.BytesIO()
    deck.save(file)
    return [line.text for line in read_slides(file)]


def add_chart(shapes, figures, values):
    figures.add_series("Units", values)
    return shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 99, 99, figures).chart


@pytest.mark.parametrize("place", ["title", "box", "cell"])
def test_raised_and_struck_text(deck, shapes, place):
    holder = {
        "title": shapes.title,
        "box": shapes.add_textbox(0, 0, 9, 9),
        "cell": shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0),
    }[place]
    for text, style in [
        ("$90", {"strike": "sngStrike"}),
        ("$45", {"strike": "noStrike", "baseline": "0"}),
        ("1", {"baseline": "30000"}),
        (" million from 120", {}),
        ("2", {"baseline": "30000"}),
    ]:
        run = holder.text_frame.paragraphs[0].add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(style)
    assert texts(deck) == ["$45 [1] million from 120^2"]


def test_a_tick_in_wingdings(deck, shapes):
    shapes.title.text = "SSO "
    run = shapes.title.text_frame.paragraphs[0].add_run()
    run.text, run.font.name = "ü", "Wingdings"
    assert texts(deck) == ["SSO ✓"]


@pytest.mark.parametrize(("from_1904", "expected"), [("0", "2024-01-01 | 5"), ("1", "2028-01-02 | 5")])
def test_chart_dates_are_dates_and_years_stay_years(deck, shapes, from_1904, expected):
    days, years = CategoryChartData(), CategoryChartData()
    days.categories, years.categories = [datetime.date(2024, 1, 1)], [2024]
    add_chart(shapes, days, [5])._chartSpace.xpath("c:date1904")[0].set("val", from_1904)
    add_chart(shapes, years, [6])
    assert texts(deck) == [expected, "2024 | 6"]


def test_chart_categories_of_two_levels(deck, shapes):
    figures = CategoryChartData()
    for year in ("2023", "2024"):
        figures.add_category(year).add_sub_category("Q1")
    add_chart(shapes, figures, [5, 6])
    assert texts(deck) == ["2023 Q1 | 5", "2024 Q1 | 6"]
