"""The part of grading that runs beside a student's code. It holds nothing private."""

import ast
import pickle
import sys
import textwrap
from typing import Any

#: The kind of output that carries an answer out of the kernel.
ANSWER = "text/x-sensorlab-answer"
FILE_BYTES = 100 * 2**20


def evaluate(names: dict[str, Any], request: bytes) -> str:
    """Run a hidden test's request on a copy of a notebook's names, and pack its last line."""
    from sensorlab.course.checks import left_blank
    from sensorlab.course.grading.packing import pack

    code, inputs = pickle.loads(request)
    scope, tree = names | inputs, ast.parse(textwrap.dedent(code))
    last: Any = tree.body.pop()
    try:
        exec(compile(tree, "<request>", "exec"), scope)
        return pack(eval(compile(ast.Expression(last.value), "<request>", "eval"), scope))
    except Exception as error:
        if left_blank(error):
            raise NotImplementedError from error
        raise


def reply(request: bytes) -> None:
    """Answer a request from inside a kernel."""
    from IPython import get_ipython

    shell: Any = get_ipython()
    answer = evaluate(shell.user_ns, request)
    type(shell.display_pub).publish(shell.display_pub, {ANSWER: answer})  # past `prepare`'s gag


def prepare(data: str, checks: str, draws: bool) -> None:
    """Give the notebook its owner's sensor, and spare it the output that nobody will see."""
    from IPython import get_ipython

    from sensorlab.course.grading.handout import Handout

    Handout.marking = data, checks
    shell: Any = get_ipython()
    shell.ast_node_interactivity = "none"
    shell.display_pub.publish = lambda *_, **__: None
    if draws:
        from sensorlab import plots

        plots.show = lambda *_, **__: None


def start(megabytes: int, connection_file: str) -> None:
    """Become a kernel, under such limits as the system can enforce at once."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":  # a backstop, for growth too fast for the watcher outside
            resource.setrlimit(resource.RLIMIT_DATA, ((2 * megabytes + 512) * 2**20,) * 2)
    unused: dict[str, Any] = dict.fromkeys(["debugpy", "jedi"])  # and slow to import
    sys.modules.update(unused)
    from ipykernel.kernelapp import IPKernelApp

    quiet = ["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Minimal"]
    IPKernelApp.launch_instance(["-f", connection_file, *quiet], outstream_class=None)


if __name__ == "__main__":
    start(int(sys.argv[1]), sys.argv[2])
