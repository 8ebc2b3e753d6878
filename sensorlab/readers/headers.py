"""Find a sheet's header among its titles and settings, and match names to its headings."""

import re
from collections.abc import Callable

from sensorlab.readers.numerals import UNITS, kind, plain
from sensorlab.readers.sheets import Sheet

_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_SUFFIXED = re.compile(rf"(.+?)(?: in |[ _]|, ?| ?/ ?)({UNITS})", re.I)


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split a heading such as "Pressure (kPa)", "P [kPa]" or "p_kPa"."""
    parts = _BRACKETED.fullmatch(plain(heading)) or _SUFFIXED.fullmatch(plain(heading))
    return (parts[1], parts[2].strip()) if parts else (plain(heading), "")


def matching(header: list[str], name: str) -> list[int]:
    """The columns that ``name`` means. Letter case and the unit matter only to break a tie."""
    name, headings = plain(name), dict(enumerate(map(plain, header)))
    return (
        [j for j, h in headings.items() if h == name]
        or [j for j, h in headings.items() if h.casefold() == name.casefold()]
        or [j for j, h in headings.items() if name_and_unit(h)[0].casefold() == name.casefold()]
    )


def only_units(cells: list[str]) -> bool:
    """Whether a row holds nothing but units, as the one beneath a header may."""
    units = [re.fullmatch(rf"[(\[].*[)\]]|{UNITS}|-", plain(c), re.I) for c in cells if c]
    return all(units) and cells != ["-"]


def find_header(sheet: Sheet, accept: Callable[[list[str]], bool]) -> int:
    """The number of the header's row, or 0 if there is none.

    It is a row whose cells ``accept`` takes, or else the last row of words above the numbers.
    """
    first, columns = sheet.usual_row
    wide = {row: cells for row, cells in sheet.top.items() if len(cells) >= len(columns)}
    if taken := [row for row, cells in wide.items() if accept(cells) and not only_units(cells)]:
        return max((row for row in taken if row < first), default=taken[0])
    above = [row for row in sheet.top if row < first]
    while above:
        row = above.pop()
        cells = sheet.top[row]
        kinds = {kind(cells[j]) for j in columns if j < len(cells)}
        spoiled = above and len(cells) == 1 and re.search(r"\d[.,]\d+\W*$", cells[0])  # "ca. 1.5"
        if "text" in kinds and not kinds & {"number", "time"} and not spoiled:
            has_names = above and only_units(cells) and len(sheet.top[above[-1]]) >= len(cells)
            return above[-1] if has_names else row
    return 0
