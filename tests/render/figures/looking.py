"""What a finished figure shows, as matplotlib itself lays it out."""

from itertools import combinations

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

from anova_report.explain.wording.notation import Notation
from anova_report.render.figures import drawing
from anova_report.render.figures.canvas import WIDTH


def figure(chart, width=WIDTH):
    return drawing.figure(chart, Notation(), width)


def draw(chart, kind):
    return drawing.draw(chart, kind, Notation())


def shown_texts(drawn):
    found = []
    for axes in drawn.axes:
        found += [*axes.texts, axes.title]
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                found += [*axis.get_ticklabels(), axis.label]
    return [text for text in found if isinstance(text, Text) and text.get_text()]


def text_boxes(drawn):
    """Each text with its box in points, less the blank above and below a line of it."""
    drawn.set_dpi(720)
    renderer, boxes = RendererAgg(1, 1, 720), []
    for text in shown_texts(drawn):
        text.set_linespacing(0.7 if "\n" not in text.get_text() else text.get_linespacing())
        box = text.get_window_extent(renderer)
        boxes.append((text.get_text(), type(box)(box.get_points() / 10).padded(-0.3)))
    drawn.set_dpi(72)
    return boxes


def check_fits(chart, width=WIDTH):
    drawn = figure(chart, width)
    boxes = text_boxes(drawn)
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    inside = drawn.bbox.contains
    assert [text for text, box in boxes if not (inside(*box.min) and inside(*box.max))] == []
    assert drawn.get_figwidth() <= (6.5 if width == WIDTH else 3.5)
    assert drawn.get_figheight() <= 8 or width != WIDTH
    assert all(8 <= text.get_size() <= 9 for text in shown_texts(drawn))
    return drawn


def letters(drawn):
    return "".join("".join(text.get_text().split()) for text in shown_texts(drawn))


def check_says(drawn, texts):
    assert [text for text in texts if text.replace(" ", "") not in letters(drawn)] == []
