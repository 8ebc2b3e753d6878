"""``python -m mylab`` runs your library on Li's Table 1. It needs only NumPy."""

import importlib
import sys
from pathlib import Path

#: The pieces that it takes, and the lesson that builds each.
PIECES = {
    "polynomial": 3,
    "lssvm": 4,
    "kernels": 5,
    "validation": 6,
    "swarm": 7,
    "ions": 8,
    "compensator": 12,
}


def main() -> None:
    here = Path(__file__).parent
    missing = [name for name in PIECES if not (here / f"{name}.py").exists()]
    if missing:
        lines = [f"  mylab/{name}.py, from lesson {PIECES[name]:02}" for name in missing]
        sys.exit("\n".join(["This runs on your own code alone, and still needs:", *lines]))
    try:
        importlib.import_module("mylab.compensator").main(here / "li2016_table1.csv")
    except NotImplementedError as blank:
        blank.add_note("That line is still blank. The contents page shows which pieces pass.")
        raise


if __name__ == "__main__":
    main()
