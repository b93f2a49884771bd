"""The slides of a document, each on as many pages as its text and tables need."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.util import Pt

from anova_report.explain.document import Figure, Slide, Table
from anova_report.explain.templating.slide_order import slides_of
from anova_report.render.prepared import PreparedReport
from anova_report.render.slides import tables, text
from anova_report.render.slides.master import Area, main, master

_TITLE_SIZES = (26, 24, 22, 20, 18, 16, 14, 12)
_TEXT_SIZES = (18, 16, 15, 14)
_NOTE_SIZE = 12
_TEXT_SHARE, _GUTTER, _INSET = 0.32, 16.0, 7.2
_LARGEST_ZOOM, _WIDE, _MOST_ABOVE = 2.0, 2.0, 0.45
_LOGO_BOX = (190, 60)


def files(prepared: PreparedReport, path: Path) -> dict[Path, bytes]:
    deck = _Deck(prepared)
    deck.cover()
    for slide in slides_of(prepared.outline.document, prepared.outline.say):
        deck.add(slide)
    return {path: deck.saved()}


class _Deck:
    def __init__(self, prepared: PreparedReport) -> None:
        self.prepared, self.outline = prepared, prepared.outline
        self.master = master(prepared.branding)

    def cover(self) -> None:
        document, logo = self.outline.document, self.prepared.branding.logo
        page = self._page(self.master.cover, document.title, (40, 34, *_TITLE_SIZES))
        facts = " · ".join(f"{name}: {value}" for name, value in document.facts)
        passages = text.plain(document.subtitle, self.outline.byline, facts)
        for holder in main(page)[1:2]:
            area = Area.of(holder)
            text.write(holder.text_frame, passages, _size(passages, area, (*_TEXT_SIZES, 12)))
        # python-pptx takes no SVG, and the user's own master has its own logo.
        if logo and logo.media_type != "image/svg+xml" and not self.master.own:
            height = min(_LOGO_BOX[0] / logo.aspect, _LOGO_BOX[1])
            area = Area(77, 60, height * logo.aspect, height)
            _picture(page, logo.data, area, self.outline.say.layout.logo())

    def add(self, slide: Slide) -> None:
        """Text shares a page with the first figure. What has no room there runs on."""
        if not slide.blocks:
            self._page(self.master.cover, slide.title)
        passages, body, pages = list(text.texts(slide.blocks)), self.master.body, self._pages(slide)
        for figure in (each for each in slide.blocks if isinstance(each, Figure)):
            for_text, for_figure = self._divided(passages, figure)
            passages = _written(page := next(pages), passages, for_text)
            self._figure(page, figure, for_figure)
        while passages:
            passages = _written(next(pages), passages, body)
        for table in (each for each in slide.blocks if isinstance(each, Table)):
            notes = text.plain(" ".join([table.caption, *table.notes]).strip())
            room = body.height - text.height(notes, body.width, _NOTE_SIZE) - _INSET
            area = Area(body.left + _INSET, body.top, body.width - 2 * _INSET, room)
            for grid, size in tables.parts(table, area):
                taken = tables.draw(page := next(pages), grid, size, area) + _INSET
                _note(page, notes, body._replace(top=body.top + taken))

    def _divided(self, passages: Sequence[text.SlideText], figure: Figure) -> tuple[Area, Area]:
        """Text goes above a wide figure, and to the left of any other."""
        body, image = self.master.body, self.prepared.image(figure, "slide")
        if passages and image.width < _WIDE * image.height:
            left = _TEXT_SHARE * body.width + _GUTTER
            beside = body._replace(left=body.left + left, width=body.width - left)
            return body._replace(width=left - _GUTTER), beside
        roomy, tight = (text.height(passages, body.width, _TEXT_SIZES[at]) for at in (0, -1))
        top = min(roomy, max(tight, body.height / 4), _MOST_ABOVE * body.height)
        gap = top + _INSET * bool(passages)
        below = body._replace(top=body.top + gap, height=body.height - gap)
        return body._replace(height=top), below

    def _pages(self, slide: Slide) -> Iterator[Any]:
        yield self._page(self.master.content, slide.title)
        while True:
            yield self._page(
                self.master.content, self.outline.say.slides.continued(title=slide.title)
            )

    def _page(self, layout: Any, title: str, sizes: Sequence[int] = _TITLE_SIZES) -> Any:
        page = self.master.deck.slides.add_slide(layout)
        holder = main(page)[0]
        run = holder.text_frame.paragraphs[0].add_run()
        area = Area.of(holder)._replace(width=holder.width.pt / text.BOLDER)
        run.text, run.font.size = title, Pt(_size(text.plain(title), area, sizes))
        for each in layout.placeholders if layout is not self.master.cover else ():
            if each.placeholder_format.type in (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER):
                copy = deepcopy(each.element)
                copy.nvSpPr.cNvPr.id = page.shapes.element.max_shape_id + 1
                page.shapes.element.insert_element_before(copy, "p:extLst")
        return page

    def _figure(self, page: Any, figure: Figure, area: Area) -> None:
        image, caption = self.prepared.image(figure, "slide"), text.plain(figure.caption)
        room = area.height - text.height(caption, area.width, _NOTE_SIZE) - _INSET
        zoom = min(72 * _LARGEST_ZOOM, area.width / image.width, room / image.height)
        width, height = zoom * image.width, zoom * image.height
        left = area.left + (area.width - width) / 2
        _picture(page, image.data, Area(left, area.top, width, height), figure.alt)
        _note(page, caption, area._replace(top=area.top + height + _INSET))

    def saved(self) -> bytes:
        deck, document = self.master.deck, self.outline.document
        for holder in (each for page in deck.slides for each in list(page.placeholders)):
            if not (holder.has_text_frame and holder.text_frame.text):
                holder.element.getparent().remove(holder.element)
        # What the blank deck, or the user's, says and shows of itself.
        for key, relation in list(deck.part.package._rels.items()):
            if relation.reltype.endswith(
                ("/thumbnail", "/extended-properties", "/core-properties")
            ):
                deck.part.package.drop_rel(key)
        properties = deck.core_properties
        properties.title = document.title[:255]
        properties.author = properties.last_modified_by = (document.author or "")[:255]
        properties.created = properties.modified = self.outline.created
        deck.save(output := BytesIO())
        return output.getvalue()


def _size(passages: Sequence[text.SlideText], area: Area, sizes: Sequence[int]) -> int:
    fitting = (size for size in sizes if text.height(passages, area.width, size) <= area.height)
    return next(fitting, sizes[-1])


def _written(page: Any, passages: list[text.SlideText], area: Area) -> list[text.SlideText]:
    """Gives those that are left."""
    if not passages:
        return []
    size, count = _size(passages, area, _TEXT_SIZES), len(passages)
    while count > 1 and text.height(passages[:count], area.width, size) > area.height:
        count -= 1
    holder = main(page)[1]
    area.hold(holder)
    text.write(
        holder.text_frame, passages[:count], _size(passages[:count], area, range(size, 7, -1))
    )
    return passages[count:]


def _note(page: Any, passages: Sequence[text.SlideText], area: Area) -> None:
    if passages:
        area = area._replace(height=text.height(passages, area.width, _NOTE_SIZE))
        text.write(page.shapes.add_textbox(*area.lengths).text_frame, passages, _NOTE_SIZE)


def _picture(page: Any, data: bytes, area: Area, alt: str) -> None:
    picture = page.shapes.add_picture(BytesIO(data), *area.lengths)
    picture.element.nvPicPr.cNvPr.set("descr", alt)
