{# The parts of a Word document, in this order: styles, body, header, footer, numbering.
   Lengths are in twentieths of a point, and type sizes in half points. #}
{% macro run(text, properties="") %}
<w:r>{% if properties %}<w:rPr>{{ properties | safe }}</w:rPr>{% endif %}<w:t xml:space="preserve">{{ text }}</w:t></w:r>
{%- endmacro %}

{% macro field(instruction, shown, properties="") %}
<w:fldSimple w:instr="{{ instruction }}">{{ run(shown, properties) }}</w:fldSimple>
{%- endmacro %}

{% macro styled(style, properties="") %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{{ properties | safe }}</w:pPr>{{ caller() }}</w:p>
{% endmacro %}

{% macro plain(style, text) %}
{% if text %}{% call styled(style) %}{{ run(text) }}{% endcall %}{% endif %}
{% endmacro %}

{# The number is a field, so Word can renumber and cross-refer. #}
{% macro caption(block, properties="") %}
{% set strong = '<w:rStyle w:val="CaptionLabel"/>' %}
{% call styled("Caption", properties) %}
{% for text, slot in slots(layout[block | kind], "number") %}
{{ field("SEQ " ~ block | kind | title ~ " \\* ARABIC", outline.number(block), strong) if slot else run(text, strong) }}
{% endfor %}
{{ run(". ", strong) }}{{ run(block.caption) }}
{% endcall %}
{% endmacro %}

{% macro paragraph(block, properties="") %}
{% call styled("Normal" if block.role in ("body", "own") else block.role | title, properties) %}
{% if block.lead %}{{ run(block.lead ~ " ", '<w:rStyle w:val="Strong"/>') }}{% endif %}{{ words(block) }}
{% endcall %}
{% endmacro %}

{% macro words(block) %}
{% for each in block.runs %}
{% set look = '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>' * each.code ~ "<w:b/>" * each.bold ~ "<w:i/>" * each.italic %}
{% if each.link %}
<w:hyperlink r:id="{{ link(each.link) }}">{{ run(each.text, '<w:rStyle w:val="Hyperlink"/>' ~ look) }}</w:hyperlink>
{% else %}{{ run(each.text, look) }}{% endif %}
{% else %}{{ run(block.text) }}{% endfor %}
{% endmacro %}

{# Each list has a numbering of its own, so that it starts afresh. #}
{% set lists = [] %}
{% macro itemlist(block, depth=1) %}
{% set _ = lists.append((block.start, depth)) %}
{% set marked = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="%d"/></w:numPr>' % (lists | length) %}
{% for item in block.items %}{% for part in item %}
{% if part | kind == "itemlist" %}{{ itemlist(part, depth + 1) }}{% else %}
{% call styled("ListParagraph", marked if loop.first else '<w:ind w:left="%d"/>' % (300 * depth)) %}{{ words(part) }}{% endcall %}
{% endif %}
{% endfor %}{% endfor %}
{% endmacro %}

{% macro heading(block) %}{{ plain("Heading2", block.text) }}{% endmacro %}

{% macro code(block) %}
{% call styled("Code") %}
{% for line in block.text.split("\n") %}{% if not loop.first %}<w:r><w:br/></w:r>{% endif %}{{ run(line) }}{% endfor %}
{% endcall %}
{% endmacro %}

{% macro figure(block) %}
{% call styled("Figure") %}<w:r><w:drawing>{{ picture(block) }}</w:drawing></w:r>{% endcall %}
{{ caption(block) }}
{% endmacro %}

{% macro reorder(block) %}{% endmacro %}

{% macro cell(width, count=1, rule="", side="bottom", more="") %}
<w:tc><w:tcPr><w:tcW w:w="{{ width | round | int }}" w:type="dxa"/>
{%- if count > 1 %}<w:gridSpan w:val="{{ count }}"/>{% endif %}
{%- if rule %}<w:tcBorders><w:{{ side }} w:val="single" w:sz="4" w:color="{{ rule }}"/></w:tcBorders>{% endif %}
{{- more | safe }}</w:tcPr>{{ caller() }}</w:tc>
{% endmacro %}

{% macro entry_runs(entry, em, size) %}
{% if entry.cell.colour is not none %}{{ run("■\u00a0", '<w:color w:val="' ~ (entry.cell.colour | colour)[1:] ~ '"/>' ~ size) }}{% endif %}
{% if entry.cell.link %}
<w:hyperlink r:id="{{ link(entry.cell.link | href) }}">{{ run(entry.cell.text, '<w:rStyle w:val="Hyperlink"/>' ~ size) }}</w:hyperlink>
{% else %}
{# Spacing out a piece's last character opens the gap without adding to the text. #}
{% for piece in entry.pieces[:-1] %}
{{ run(piece.text[:-1], size) }}{{ run(piece.text[-1], '<w:spacing w:val="' ~ (piece.gap * em) | round | int ~ '"/>' ~ size) }}
{% endfor %}
{{ run(entry.pieces[-1].text, size) }}
{% endif %}
{% endmacro %}

{% macro grid_table(grid, caption_text, has_notes) %}
{% set em = table_points * 20 * grid.scale %}
{% set size = '<w:sz w:val="' ~ (em / 10) | int ~ '"/>' if grid.scale < 1 else "" %}
{% set keep = "<w:keepNext/>" %}
{% set bottom = '<w:vAlign w:val="bottom"/>' %}
{% set gutter = '<w:ind w:left="' ~ (0.8 * em) | int ~ '"/>' %}
{% set parted = '<w:ind w:left="' ~ (2 * em) | int ~ '"/>' %}
<w:tbl>
<w:tblPr><w:tblStyle w:val="{{ 'ReportTable' if caption_text else 'LightTable' }}"/><w:tblW w:w="{{ ((grid.widths | sum) * em) | int }}" w:type="dxa"/><w:tblLayout w:type="fixed"/><w:tblCaption w:val="{{ caption_text[:255] }}"/></w:tblPr>
<w:tblGrid>{% for width in grid.widths %}<w:gridCol w:w="{{ (width * em) | round | int }}"/>{% endfor %}</w:tblGrid>
{% if grid.groups %}
<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
{% for group in grid.groups %}
{% set start = grid.groups[:loop.index0] | sum("count") %}
{% call cell((grid.widths[start:start + group.count] | sum) * em, group.count, more=bottom) %}
{% call styled("TableGroup" if group.text else "TableHead", gutter) %}{{ run(group.text, size) }}{% endcall %}
{% endcall %}
{% endfor %}
</w:tr>
{% endif %}
<w:tr><w:trPr><w:cantSplit/><w:tblHeader/></w:trPr>
{% for head in grid.heads %}
{% set indent = "" if loop.first else parted if loop.previtem.numeric > head.numeric else gutter %}
{% call cell(grid.widths[loop.index0] * em, rule="1F2328" if caption_text else "B6BCC3", more=bottom) %}
{% call styled("TableHead" if caption_text else "TableLightHead", indent ~ ('<w:jc w:val="right"/>' if head.numeric else "")) %}{{ run(head.text, size) }}{% endcall %}
{% endcall %}
{% endfor %}
</w:tr>
{% for line in grid.lines %}
{% set stay = keep if (has_notes if loop.last else grid.short or loop.index < 3 or loop.revindex < 4 or line.role == "heading") else "" %}
{% set rule = "B6BCC3" if line.ruled else "" %}
<w:tr><w:trPr><w:cantSplit/></w:trPr>
{% if line.role == "heading" %}
{% call cell((grid.widths | sum) * em, grid.heads | length) %}
{% call styled("TableSubhead") %}{{ entry_runs(line.entries[0], em, size) }}{% endcall %}
{% endcall %}
{% else %}
{% for entry in line.entries %}
{% set style = "TableNumber" if entry.numeric else "TableTotal" if loop.first and line.role == "total" else "TableText" %}
{% set indent = '<w:ind w:right="' ~ (entry.pieces[-1].gap * em) | round | int ~ '"/>' if not entry.wrap else "" if loop.first else parted if loop.previtem.numeric > entry.numeric else gutter %}
{% call cell(grid.widths[loop.index0] * em, rule=rule, side="top") %}
{% call styled(style, stay ~ indent) %}{{ entry_runs(entry, em, size) }}{% endcall %}
{% endcall %}
{% endfor %}
{% endif %}
</w:tr>
{% endfor %}
</w:tbl>
{% endmacro %}

{% macro table(block) %}
{% set above = '<w:keepNext/><w:spacing w:before="160" w:after="60"/>' %}
{% for grid in grids(block) %}
{% if not loop.first %}
{% call styled("Caption", above) %}{{ run(layout.further_columns(label=outline.label(block))) }}{% endcall %}
{% elif block.caption %}
{{ caption(block, above) }}
{% endif %}
{{ grid_table(grid, block.caption, loop.last and block.notes) }}
{% endfor %}
{# Word has no space after a table, so a paragraph stands here even without notes. #}
{% call styled("TableNotes", "" if block.notes else '<w:spacing w:before="0" w:after="0"/>') %}{{ run(block.notes | join(" ")) }}{% endcall %}
{% endmacro %}

{% set kinds = {"paragraph": paragraph, "itemlist": itemlist, "heading": heading, "code": code, "figure": figure, "table": table, "reorder": reorder} %}
<parts xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
{% include "word-styles.xml" %}

<w:body>
{% if logo %}
{% call styled("Normal", '<w:jc w:val="right"/>') %}<w:r><w:drawing>{{ logo }}</w:drawing></w:r>{% endcall %}
{% endif %}
{{ plain("Title", document.title) }}
{{ plain("Subtitle", document.subtitle) }}
{{ plain("Byline", outline.byline) }}
{% if document.facts %}
{% call styled("Facts") %}
{% for name, value in document.facts %}{{ run(name | replace(" ", "\u00a0") ~ "\u00a0") }}{{ run(value, '<w:rStyle w:val="Strong"/>') }}{{ "" if loop.last else run("\u2003 ") }}{% endfor %}
{% endcall %}
{% endif %}
{% for section in document.sections %}
{{ plain("Heading1", outline.heading(section)) }}
{{ plain("Question", section.question) }}
{% for block in section.blocks %}
{% set opens = loop.first or loop.previtem | kind == "heading" %}
{% set next = "" if loop.last else loop.nextitem | kind %}
{# A paragraph stays with the code that it introduces, and a heading's only one with its exhibit. #}
{% if block | kind == "paragraph" and (next == "code" or opens and next in ("table", "figure")) %}
{{ paragraph(block, "<w:keepNext/>") }}
{% else %}
{{ kinds[block | kind](block) }}
{% endif %}
{% endfor %}
{% endfor %}
</w:body>
<w:hdr>{{ plain("Header", document.title | truncate(110, end="…") or " ") }}</w:hdr>
<w:ftr>{% call styled("Footer") %}
{% for text, slot in slots(layout.page, "number", "total") %}{{ field({"number": "PAGE", "total": "NUMPAGES"}[text], "1") if slot else run(text) }}{% endfor %}
{% endcall %}</w:ftr>
<w:numbering>
{% for start, depth in lists %}
<w:abstractNum w:abstractNumId="{{ loop.index }}"><w:lvl w:ilvl="0"><w:start w:val="{{ start or 0 }}"/><w:numFmt w:val="{{ 'bullet' if start is none else 'decimal' }}"/><w:lvlText w:val="{{ '•' if start is none else '%1.' }}"/><w:pPr><w:ind w:left="{{ 300 * depth }}" w:hanging="300"/></w:pPr></w:lvl></w:abstractNum>
{% endfor %}
{% for _ in lists %}<w:num w:numId="{{ loop.index }}"><w:abstractNumId w:val="{{ loop.index }}"/></w:num>{% endfor %}
</w:numbering>
</parts>
