"""What the formats of one report share, so that each figure is drawn once."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from anova_report.explain.document import Figure
from anova_report.render.house import House
from anova_report.render.outline import Outline

if TYPE_CHECKING:
    from anova_report.explain.figures.drawing import Image


@dataclass(frozen=True)
class Edition:
    outline: Outline
    house: House
    _images: dict[tuple[str, str], "Image"] = field(default_factory=dict)

    def image(self, figure: Figure, kind: Literal["svg", "png"]) -> "Image":
        from anova_report.explain.figures.drawing import draw

        if (figure.key, kind) not in self._images:
            self._images[figure.key, kind] = draw(figure.chart, kind)
        return self._images[figure.key, kind]

    @cached_property
    def results(self) -> bytes:
        """The results file, in ASCII, so that any reader's default encoding gets it right."""
        text = json.dumps(dict(self.outline.document.results), indent=2, allow_nan=False)
        return f"{text}\n".encode()
