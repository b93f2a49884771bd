{# The styles of a Word document, which follow those of the PDF. #}
{% set ink, muted, highlight = "1F2328", "57606A", accent[1:] %}
{% macro style(name, paragraph="", text="", base="Normal", next="") %}
<w:style w:type="paragraph" w:styleId="{{ name | title | replace(' ', '') }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>
{%- if next %}<w:next w:val="{{ next }}"/>{% endif %}<w:qFormat/><w:pPr>{{ paragraph | safe }}</w:pPr><w:rPr>{{ text | safe }}</w:rPr></w:style>
{% endmacro %}
{% macro space(before, after) %}<w:spacing w:before="{{ (before * 20) | int }}" w:after="{{ (after * 20) | int }}" w:line="240" w:lineRule="auto"/>{% endmacro %}
{% macro type(points, colour=ink, bold=false, italic=false) %}
{% if bold %}<w:b/>{% endif %}{% if italic %}<w:i/>{% endif %}<w:color w:val="{{ colour }}"/><w:sz w:val="{{ (points * 2) | int }}"/>
{%- endmacro %}
{% macro rule(side, eighths, colour, gap) %}<w:{{ side }} w:val="single" w:sz="{{ eighths }}" w:space="{{ gap }}" w:color="{{ colour }}"/>{% endmacro %}
{% macro panel(colour, fill) %}
<w:keepLines/><w:pBdr>{{ rule("top", 4, fill, 3) }}{{ rule("left", 18, colour, 6) }}{{ rule("bottom", 4, fill, 3) }}</w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{{ space(6, 8) }}<w:ind w:left="160"/>
{%- endmacro %}
{% set keep = "<w:keepNext/>" | safe %}
<w:styles>
<w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="{{ family }}" w:hAnsi="{{ family }}"/>{{ type(10) }}<w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:after="110" w:line="240" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
{{ style("Title", space(0, 3), type(23, highlight, bold=true), next="Normal") }}
{{ style("Subtitle", space(0, 2), type(12)) }}
{{ style("Byline", space(0, 10), type(10, muted)) }}
{{ style("Facts", "<w:pBdr>" | safe ~ rule("top", 12, highlight, 6) ~ rule("bottom", 4, "B6BCC3", 6) ~ "</w:pBdr>" | safe) }}
{{ style("heading 1", keep ~ space(16, 1) ~ '<w:outlineLvl w:val="0"/>' | safe, type(14, highlight, bold=true), next="Normal") }}
{{ style("heading 2", keep ~ space(10, 3) ~ '<w:outlineLvl w:val="1"/>' | safe, type(10.5, bold=true), next="Normal") }}
{{ style("Question", keep, type(10, muted, italic=true), next="Normal") }}
{{ style("Finding", "", type(10.5)) }}
{{ style("Alert", panel("B45309", "FDF5E9")) }}
{{ style("Note", panel(highlight, tint[1:])) }}
{{ style("Small", "", type(9, muted)) }}
{{ style("Code", panel("F4F5F7", "F4F5F7"), '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/><w:noProof/>' | safe ~ type(8)) }}
{{ style("Figure", keep ~ space(8, 3) ~ '<w:jc w:val="center"/>' | safe) }}
{{ style("caption", "<w:keepLines/>" | safe ~ space(0, 10), type(9), next="Normal") }}
{{ style("Table Text", space(1, 1), type(table_points)) }}
{{ style("Table Number", '<w:jc w:val="right"/>', base="TableText") }}
{{ style("Table Total", "", "<w:b/>", base="TableText") }}
{{ style("Table Head", keep, "<w:b/>", base="TableText") }}
{{ style("Table Group", "<w:pBdr>" | safe ~ rule("bottom", 4, "8C949D", 1) ~ '</w:pBdr><w:jc w:val="center"/>' | safe, base="TableHead") }}
{{ style("Table Subhead", keep ~ space(4, 1.5), "<w:i/>", base="TableText") }}
{{ style("Table Notes", space(3, 10), type(8, muted)) }}
{{ style("header", space(0, 0), type(8, muted)) }}
{{ style("footer", space(0, 0) ~ '<w:jc w:val="right"/>' | safe, type(8, muted)) }}
<w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:rPr><w:b/></w:rPr></w:style>
<w:style w:type="character" w:styleId="CaptionLabel"><w:name w:val="Caption Label"/><w:rPr><w:b/><w:color w:val="{{ highlight }}"/></w:rPr></w:style>
<w:style w:type="character" w:styleId="Hyperlink"><w:name w:val="Hyperlink"/><w:rPr><w:color w:val="{{ highlight }}"/><w:u w:val="single"/></w:rPr></w:style>
<w:style w:type="table" w:styleId="ReportTable"><w:name w:val="Report Table"/>
<w:tblPr><w:tblBorders>{{ rule("top", 8, ink, 0) }}{{ rule("bottom", 8, ink, 0) }}</w:tblBorders><w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="0" w:type="dxa"/></w:tblCellMar></w:tblPr>
</w:style>
</w:styles>
