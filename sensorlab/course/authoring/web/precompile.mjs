// Adds bytecode to the site's three zips of Python, for the modules that a widget imports, so that
// no visitor has to compile them. Only Pyodide's own Python can write it. Run in the _static folder.

import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("supplies/pyodide/pyodide.mjs"));
const python = await loadPyodide();
python.mountNodeFS("/static", process.cwd());
python.runPython(`
import importlib.util, py_compile, site, sys, zipfile
from pathlib import Path

packages = site.getsitepackages()[0]
for name in ["supplies/numpy.zip", "sensorlab.zip"]:
    zipfile.ZipFile(f"/static/{name}").extractall(packages)
importlib.invalidate_caches()

from sensorlab.live import logistic, playground, race, visit
playground.Playground().update({"method"})

files = [getattr(module, "__file__", None) or "" for module in list(sys.modules.values())]
stdlib = sys.path[[path.endswith(".zip") for path in sys.path].index(True)]
for name, home in [
    ("supplies/pyodide/python_stdlib.zip", stdlib), ("supplies/numpy.zip", packages), ("sensorlab.zip", packages),
]:
    with zipfile.ZipFile(f"/static/{name}", "a", zipfile.ZIP_DEFLATED) as archive:
        for module in sorted({file.removeprefix(f"{home}/") for file in files} & {*archive.namelist()}):
            if module.endswith(".py"):
                Path("/tmp/module.py").write_bytes(archive.read(module))
                unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
                code = py_compile.compile("/tmp/module.py", dfile=f"{home}/{module}", doraise=True, invalidation_mode=unchecked)
                # In a zip that is imported from, bytecode lies beside its source.
                archive.write(code, f"{module}c" if home == stdlib else importlib.util.cache_from_source(module))
`);
