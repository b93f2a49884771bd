"""The columns that the model does not use, as they are written, to go beside its rows."""

import pyarrow as pa
import pyarrow.compute as pc

from anova_report.read.arrays import Array, Lines, among
from anova_report.read.bystanders import Bystanders, Cursor, usable
from anova_report.read.cells.numbers import MISSING_WORDS

# Only what a number keeps whole: not the zeros of 007, nor more digits than a spreadsheet holds.
_WHOLE = r"-?(0|[1-9]\d{0,14})"
_NUMBERS = {pa.int64(): f"^{_WHOLE}$", pa.float64(): rf"^{_WHOLE}(\.\d+)?([eE][-+]\d\d?)?$"}


class Companions:
    """A first reading gives each column one type, which is text unless every cell is a number."""

    def __init__(self, others: Bystanders | None) -> None:
        self._positions = others.readable() if others else {}
        wanted = sorted(self._positions.values())
        self._types = {at: list(_NUMBERS) for at in wanted}
        for chunk in others.chunks(wanted) if others and wanted else ():
            for at, kinds in self._types.items():
                kinds[:] = [kind for kind in kinds if _holds_only(chunk.cells[at], kind)]
        self._cursor = Cursor(others.chunks(wanted) if others and wanted else iter(()))

    def at(self, lines: Lines) -> dict[str, Array]:
        """Each call is for later lines than the last."""
        cells = self._cursor.take(lines)
        return {name: self._typed(cells[at], at) for name, at in self._positions.items()}

    def _typed(self, cells: Array, at: int) -> Array:
        kinds = self._types[at]
        return _present(cells).cast(kinds[0]) if kinds else cells.cast(pa.string())


def _holds_only(cells: Array, kind: object) -> bool:
    return bool(
        pc.all(pc.match_substring_regex(_present(cells), _NUMBERS[kind]), min_count=0).as_py()
    )


def _present(cells: Array) -> Array:
    text = usable(cells).cast(pa.string())
    return pc.if_else(among(text, MISSING_WORDS | {"", "nan"}), None, text)
