"""`python benchmarks/run.py [NAME ...]` runs the benchmarks, and prints Markdown tables.

The peers are in benchmarks/requirements.txt.
"""

import importlib
import subprocess
import sys
from pathlib import Path


def show(name):
    module = importlib.import_module(f"bench_{name}")
    print(f"\n## {name.capitalize()}\n\n{module.__doc__.strip()}\n")
    print("| What | Ours | Peer | Its time over ours | Target |\n|---|---|---|---|---|")
    for row in module.run():
        print(row, flush=True)


if __name__ == "__main__":
    found = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    if len(names := sys.argv[1:] or found) == 1:
        show(*names)
    else:  # a process each, because some peers change global settings when they are imported
        sys.exit(max(subprocess.call([sys.executable, __file__, name]) != 0 for name in names))
