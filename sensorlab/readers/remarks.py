"""Tell the rows that hold data from the notes, settings and closing lines among them."""

import re
from collections import Counter

import numpy as np

from sensorlab.readers.headers import SETTING, name_and_unit, names_clock
from sensorlab.readers.numerals import kind, plain
from sensorlab.readers.sheets import Sheet

_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average|avg|median|min|max|std|count)\w*\b", re.I)
_RULE = re.compile(r"[-=_*]{3,}")
_MISTYPED = re.compile(r"(about|approx\.?|ca\.?|circa|[~≈<>(])? ?[-+.]?\d", re.I)
_COLON = re.compile(r":( |$)")
_NUMBER_START = np.isin(np.arange(256), list(b"0123456789-+."))
_FAILURE = re.compile(r"err|fail|time ?out|lost|no ", re.I)  # may stand for a missing sample


def is_word(cell: str) -> bool:
    """Whether a cell is text, and no mistyped number either."""
    return kind(cell) == "text" and not _MISTYPED.match(plain(cell))


class Remarks:
    """Judges a row by how it differs from the sheet's usual row of numbers.

    When in doubt a row is data, so that its faulty cell is named rather than passed over.
    """

    def __init__(self, sheet: Sheet, header: list[str]) -> None:
        self.header, self.separator = header, sheet.separator
        self.first, self.numeric = sheet.usual_row
        self._usual = sheet.top[self.first]
        self._labels = Counter(next(filter(None, cells)) for cells in sheet.top.values())
        labelled = [bool(cells[0]) and not _COLON.search(cells[0]) for cells in sheet.top.values()]
        self._has_plain_labels = 2 * sum(labelled) > len(labelled)

    def worth_a_look(self, text: bytes) -> np.ndarray:
        """A mask of the lines after the first that may be remarks, found quickly in a long file.

        Such a line is too wide, is a comment, or lacks a number in one of the first two columns
        that usually have one.
        """
        codes = np.frombuffer(text + b"\n\n", np.uint8)
        ends, breaks = (np.flatnonzero(codes[:-2] == ord(c)) for c in ("\n", self.separator))
        starts, earlier = ends[:-1] + 1, np.searchsorted(breaks, ends)
        separators = np.diff(earlier)
        odd = (separators >= len(self.header)) | (codes[starts] == ord("#"))
        for j in self.numeric[:2]:
            at = breaks.take(earlier[:-1] + j - 1, mode="clip") + 1 if j else starts
            first = codes[at]
            padded = np.flatnonzero((first == ord(" ")) | (first == ord('"')))
            first[padded] = codes[at[padded] + 1]
            odd |= (separators < j) | ~_NUMBER_START[first]
        if self.numeric[0]:  # among labels, only its colon gives a note away
            colons = np.flatnonzero(codes == ord(":"))
            colons = colons[~_NUMBER_START[codes[colons + 1]]]
            odd[np.searchsorted(ends, colons) - 1] = True
        return odd

    def is_note(self, row: int, cells: list[str]) -> bool:
        """Whether a row above or among the data is a title, a setting, a summary or a note."""
        j, label = next((j, cell) for j, cell in enumerate(cells) if cell)
        if row < self.first and _RULE.fullmatch(label):
            return True
        if kind(label) != "text":
            return False
        # A setting stands above the data, and unlike a label it is not repeated.
        leads = row < self.first and self._labels[label] == 1
        others = [cells[k] for k in self.numeric if k != j and k < len(cells)]
        values = sum(kind(cell) in ("number", "time", "missing") for cell in others)
        too_wide = "number" in map(kind, cells[len(self.header) :])

        if j < self.numeric[0]:  # the rows of data begin with text as well
            if _COLON.search(label) and (self._has_plain_labels or not values):
                return True
            return (leads and values < len(self.numeric)) or (" " in label and not values)
        if len(self.numeric) == 1:  # a word may as well stand for a failed reading
            is_setting = SETTING.match(label) or _RULE.match(label) or (too_wide and is_word(label))
            return bool(is_setting) and not _FAILURE.match(label)
        if not values:
            return True
        if j not in self.numeric or not is_word(label):
            return False
        if too_wide or values < len(self.numeric) - 1:
            return True
        return leads or self._timed(j) or bool(SETTING.match(label) or _SUMMARY.match(label))

    def _timed(self, j: int) -> bool:
        """Whether a column is a clock, in which no row of data has a word. A step may have one."""
        heading = "".join(self.header[j : j + 1])
        is_step = name_and_unit(heading)[0].lower() == "step"
        return kind(self._usual[j]) == "time" or (names_clock(heading) and not is_step)

    def is_closing(self, cells: list[str]) -> bool:
        """Whether a row at the end is empty, a rule, a summary or a remark, and not bad data."""
        filled, numeric = [cell for cell in cells if cell], self.numeric
        if not filled or _RULE.fullmatch(filled[0]):
            return True
        if not is_word(filled[0]):
            return False
        if _SUMMARY.match(filled[0]) and (numeric[0] == 0 or ":" in filled[0]):
            return True
        numbers = sum(kind(cell) in ("number", "missing") for cell in cells)
        labelled = cells.index(filled[0]) < numeric[0] and len(cells) > numeric[-1]
        return not numbers or (2 * numbers < len(numeric) and not labelled)
