"""A Word document with real styles, tables and figures, for those who will edit the report.

python-docx has no public way to take ready-made XML, embed a font or add an SVG. This file alone
uses its `oxml` and `opc` layers for that, so pyproject.toml bounds its version.
"""

from copy import deepcopy
from functools import partial
from io import BytesIO
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Inches, Mm, Pt
from markupsafe import Markup
from PIL import Image

from anova_report.explain.document import Figure
from anova_report.render.branding import Logo
from anova_report.render.grid import PAGE, TABLE_POINTS, TEXT_POINTS, grids
from anova_report.render.prepared import PreparedReport
from anova_report.render.templating import fill
from anova_report.render.typeface import FAMILY, ITALIC, REGULAR, SEMIBOLD, Face

_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
_TALLEST_FIGURE = 7.8
_LOGO_BOX = (1.8, 0.52)
_FACES = {"Regular": REGULAR, "Bold": SEMIBOLD, "Italic": ITALIC}
_FONT_TYPE = "application/vnd.openxmlformats-officedocument.obfuscatedFont"

# Word 2016 and later draw this in place of the picture that it extends.
_SVG_EXTENSION = (
    f'<a:extLst {nsdecls("a", "r")}><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}">'
    '<svgBlip xmlns="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed=""/>'
    "</a:ext></a:extLst>"
)


def files(prepared: PreparedReport, path: Path) -> dict[Path, bytes]:
    word = docx.Document()
    styles, body, header, footer, *numbering = parse_xml(_content(word, prepared))
    word.styles.element[:] = list(styles)
    word.part.numbering_part.element[:] = [each for part in numbering for each in part]
    for element in body:
        # lxml takes quadratic time to move a table away from its namespaces. A copy has its own.
        word.element.body.sectPr.addprevious(deepcopy(element))
    _set_page(word, prepared.branding.paper, header, footer)
    _set_properties(word, prepared)
    _embed_typeface(word)
    output = BytesIO()
    word.save(output)
    return {path: output.getvalue()}


def _content(word: WordDocument, prepared: PreparedReport) -> str:
    """One piece of XML for everything: python-docx takes far longer to build it cell by cell."""
    logo, outline = prepared.branding.logo, prepared.outline
    return fill(
        "word.xml",
        prepared,
        {
            "grids": partial(grids, room=PAGE),
            "table_points": TABLE_POINTS,
            "picture": lambda figure: _figure(word, prepared, figure),
            "logo": logo and _logo(word, logo, outline.say.layout.logo(), len(outline.figures) + 1),
            "link": lambda to: word.part.relate_to(to, RELATIONSHIP_TYPE.HYPERLINK, True),
        },
    )


def _figure(word: WordDocument, prepared: PreparedReport, figure: Figure) -> Markup:
    image = prepared.image(figure, "png")
    scale = min(1.0, _TALLEST_FIGURE / image.height)
    size = (image.width * scale, image.height * scale)
    number = [other.key for other in prepared.outline.figures].index(figure.key) + 1
    return Markup(_picture(word, image.data, size, figure.alt, number).xml)


def _logo(word: WordDocument, logo: Logo, alt: str, number: int) -> Markup:
    scale = min(_LOGO_BOX[0] / logo.aspect, _LOGO_BOX[1])
    size = (logo.aspect * scale, scale)
    vector, png = logo.media_type == "image/svg+xml", BytesIO()
    # python-docx does not recognise every JPEG, and an SVG can only extend a bitmap.
    image = Image.new("RGBA", (1, 1)) if vector else Image.open(BytesIO(logo.data))
    image.convert("RGBA").save(png, "PNG")
    picture = _picture(word, png.getvalue(), size, alt, number)
    if vector:
        part = Part(PackURI("/word/media/logo1.svg"), logo.media_type, logo.data, word.part.package)
        extension = parse_xml(_SVG_EXTENSION)
        extension[0][0].set(qn("r:embed"), word.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE))
        picture.xpath(".//a:blip")[0].append(extension)
    return Markup(picture.xml)


def _picture(
    word: WordDocument, data: bytes, inches: tuple[float, float], alt: str, number: int
) -> BaseOxmlElement:
    picture = word.part.new_pic_inline(BytesIO(data), Inches(inches[0]), Inches(inches[1]))
    picture.docPr.attrib.update({"id": str(number), "name": f"Picture {number}", "descr": alt})
    return picture


def _set_page(
    word: WordDocument, paper: str, header: BaseOxmlElement, footer: BaseOxmlElement
) -> None:
    section = word.sections[0]
    width, height = _PAPERS[paper]
    section.page_width, section.page_height = width, height
    section.left_margin = section.right_margin = Pt((width.pt - TEXT_POINTS) / 2)
    section.top_margin = section.bottom_margin = Pt(62)
    section.header_distance = section.footer_distance = Pt(32)
    section.different_first_page_header_footer = True
    section.header.part.element[:] = list(header)
    section.footer.part.element[:] = list(footer)


def _set_properties(word: WordDocument, prepared: PreparedReport) -> None:
    """These also clear what python-docx's blank document says about itself."""
    document, properties = prepared.outline.document, word.core_properties
    # python-docx refuses a property of more than 255 characters.
    properties.title = document.title[:255]
    properties.author = properties.last_modified_by = (document.author or "")[:255]
    properties.comments = ""
    properties.language = prepared.outline.say.layout.language()
    properties.created = properties.modified = prepared.outline.created
    for setting in word.settings.element.xpath('.//w:compatSetting[@w:name="compatibilityMode"]'):
        setting.set(qn("w:val"), "15")
    for relations in (word.part.package.rels, word.part.rels):
        for key, relation in list(relations.items()):
            if relation.reltype.endswith(("/thumbnail", "/stylesWithEffects", "/fontTable")):
                del relations[key]


def _embed_typeface(word: WordDocument) -> None:
    """A program that ignores embedded fonts is pointed to Calibri, which is about as wide."""
    package, keys = word.part.package, {role: uuid5(NAMESPACE_OID, role) for role in _FACES}
    faces = "".join(
        f'<w:embed{role} r:id="{role}" w:fontKey="{{{str(key).upper()}}}"/>'
        for role, key in keys.items()
    )
    content = (
        f'<w:fonts {nsdecls("w", "r")}><w:font w:name="{FAMILY}"><w:altName w:val="Calibri"/>'
        f'<w:family w:val="swiss"/><w:pitch w:val="variable"/>{faces}</w:font></w:fonts>'
    )
    name = PackURI("/word/fontTable.xml")
    table = Part(name, CONTENT_TYPE.WML_FONT_TABLE, content.encode(), package)
    for role, face in _FACES.items():
        name = PackURI(f"/word/fonts/{role.lower()}.odttf")
        font = Part(name, _FONT_TYPE, _masked(face, keys[role].bytes), package)
        table.load_rel(RELATIONSHIP_TYPE.FONT, font, role)
    word.part.relate_to(table, RELATIONSHIP_TYPE.FONT_TABLE)
    word.settings.element.xpath("w:zoom")[0].addnext(OxmlElement("w:embedTrueTypeFonts"))


def _masked(face: Face, key: bytes) -> bytes:
    """The format wants the first 32 bytes masked with the reversed key (ECMA-376, 17.8.1)."""
    data = face.path.read_bytes()
    return bytes(a ^ b for a, b in zip(data[:32], key[::-1] * 2, strict=True)) + data[32:]
