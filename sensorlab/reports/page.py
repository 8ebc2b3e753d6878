"""One self-contained HTML page: no scripts, no other files, and all text escaped."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment

from sensorlab.files import write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHELL = (Path(__file__).parent / "page.html").read_text(encoding="utf-8")
_TEMPLATE = Environment(autoescape=True, trim_blocks=True).from_string(_SHELL)


class Page:
    """A page, built from top to bottom. ``str(page)`` is its HTML.

    Examples
    --------
    >>> page = Page("Sensor 7", "Calibrated in May")
    >>> page.paragraph("error < 1 %")
    >>> page.table(["Soak", "Error (Pa)"], [["cold", "3.1"]], numeric=[1])
    >>> "error &lt; 1 %" in str(page)
    True
    """

    def __init__(self, title: str, subtitle: str) -> None:
        self.title, self.subtitle = title, subtitle
        self._blocks: list[dict[str, Any]] = []

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def paragraph(self, text: str, style: str = "") -> None:
        """``style`` is "key" for a finding in a box, or "note" for small print."""
        self._add("paragraph", text=text, style=style)

    def items(self, lines: Iterable[str]) -> None:
        """A list with bullets."""
        self._add("items", lines=list(lines))

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence], numeric: Iterable[int] = ()
    ) -> None:
        """Cells are shown as ``str`` gives them. The ``numeric`` columns are aligned right."""
        self._add("table", header=header, rows=list(rows), numeric=set(numeric))

    def figure(self, fig: "Figure", alt: str, caption: str = "") -> None:
        """A figure made under ``plots.style()``. ``alt`` describes it to one who cannot see it."""
        from sensorlab import plots

        with plots.style():
            data = base64.b64encode(plots.png(fig)).decode()
        self._add("figure", data=data, width=100 * fig.get_figwidth(), alt=alt, caption=caption)

    def save(self, path: Path) -> None:
        """Write the page, replacing any file of that name."""
        write_whole(path, str(self))

    def _add(self, kind: str, **parts: Any) -> None:
        self._blocks.append({"kind": kind, **parts})

    def __str__(self) -> str:
        return _TEMPLATE.render(title=self.title, subtitle=self.subtitle, blocks=self._blocks)
