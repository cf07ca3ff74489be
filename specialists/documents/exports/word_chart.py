"""A chart that Word draws itself. Office shares one chart format, which python-pptx writes."""

# python-pptx's charts have no annotations.
# mypy: allow-untyped-calls

from itertools import cycle

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm
from pptx.chart.chart import Chart as OfficeChart
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml as parse_chart
from pptx.util import Pt

from specialists.documents.exports import style
from specialists.documents.markdown import printable
from specialists.documents.page import Chart

_FRAME = """<wp:inline {namespaces}><wp:extent cx="{width}" cy="{height}"/><wp:docPr id="{id}" name="Chart"/>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
<c:chart r:id="{relation}"/></a:graphicData></a:graphic></wp:inline>"""


def add_chart(document: Document, chart: Chart) -> None:
    if not (chart.categories and chart.series):
        return
    package = document.part.package
    name = package.next_partname("/word/charts/chart%d.xml")
    part = Part(name, CONTENT_TYPE.DML_CHART, _chart_xml(chart), package)
    bars = len(chart.categories) * len(chart.series)
    frame = _FRAME.format(
        namespaces=nsdecls("wp", "a", "c", "r"),
        width=Mm(165),
        height=Mm(75 if chart.kind == "line" else min(160, 30 + 6 * bars)),
        id=document.part.next_id,
        relation=document.part.relate_to(part, RELATIONSHIP_TYPE.CHART),
    )
    document.add_paragraph().add_run()._r.add_drawing(parse_xml(frame))


def _chart_xml(chart: Chart) -> bytes:
    data = CategoryChartData()
    data.categories = [printable(category) for category in chart.categories]
    for series in chart.series:
        data.add_series(printable(series.name), series.values)
    is_line = chart.kind == "line"
    xml = parse_chart(data.xml_bytes(XL_CHART_TYPE.LINE if is_line else XL_CHART_TYPE.BAR_CLUSTERED))
    drawn = OfficeChart(xml, None)
    drawn.has_title, drawn.has_legend = False, True
    drawn.font.name, drawn.font.size = style.OFFICE_FONT, Pt(9)
    drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    drawn.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    drawn.value_axis.major_gridlines.format.line.color.rgb = RGBColor.from_string(style.RULE)
    for line, colour in zip(drawn.series, cycle(map(RGBColor.from_string, style.SERIES))):
        line.format.line.color.rgb = colour
        if not is_line:
            line.format.fill.solid()
            line.format.fill.fore_color.rgb = colour
            line.data_labels.show_value = True
    if not is_line:
        drawn.category_axis.reverse_order = True
        drawn.value_axis.visible = drawn.value_axis.has_major_gridlines = False
        drawn.plots[0].gap_width = 50
    return serialize_part_xml(xml)
