"""Tell from a file's name and title whether its data are simulated."""

import re
from collections.abc import Container

from sensorlab.readers.sheets import Sheet

_DENIAL = re.compile(
    r"\b(not?|non|never|nothing|none|\w+n['’]t|than|instead|vs|versus|against|compared?|unlike)\b"
    r"[^,;.:()]*\bsimulated"  # within one clause
    r"|\bsimulated( data)?\W+(no|false|0|off)\W*$"
)


def source_of(sheet: Sheet, unused: Container[str] = ()) -> str:
    """Where the data come from: the file's name, after "simulated data in" if it says they are.

    The headings of ``unused`` columns do not count, since a model may stand beside the data.
    """
    above = [cells for row, cells in sheet.top.items() if row < sheet.usual_row[0]]
    titles = [", ".join(cell for cell in cells if cell not in unused) for cells in above]
    if any(map(says_simulated, [sheet.name, *titles])):
        return f"simulated data in {sheet.name}"
    return sheet.name


def says_simulated(line: str) -> bool:
    """Whether a line has the word, and does not deny it.

    >>> says_simulated("Simulated: no real device"), says_simulated("Real data, not simulated")
    (True, False)
    """
    line = line[:1000].lower().replace("_", " ").replace("vs.", "vs")
    return bool(re.search(r"\bsimulated", _DENIAL.sub("", line)))
