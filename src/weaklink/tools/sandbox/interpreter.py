"""Runs inside the sandbox: executes one step after another in one namespace, like a notebook.

It is sent as source, so it may import only the standard library. Before each step it forks a spare
copy of itself. If the supervisor has to kill the step, the spare carries on with the state that
the earlier steps left.
"""

import ast
import contextlib
import json
import linecache
import os
import signal
import sys
import traceback
import types
import warnings
from pathlib import Path
from typing import Any

# A matplotlib backend whose `show` saves each figure that the code has not delivered itself.
BACKEND = """
import itertools, os
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

class FigureManager(FigureManagerBase):
    def show(self):
        if not self.canvas.delivered:
            paths = (f"{folder}/figure-{{number}}.png" for number in itertools.count(1))
            path = next(path for path in paths if not os.path.exists(path))
            self.canvas.figure.savefig(path, bbox_inches="tight")

    @classmethod
    def pyplot_show(cls, *, block=None):
        from matplotlib import pyplot
        for number in pyplot.get_fignums():
            pyplot.figure(number).show()
        pyplot.close("all")

class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
    delivered = False

    def print_figure(self, path, *arguments, **options):
        if isinstance(path, (str, os.PathLike)) and str(path).endswith((".png", ".jpg")):
            self.delivered |= os.path.abspath(path).startswith("{folder}/")
        return super().print_figure(path, *arguments, **options)
"""


def main(steps_fd: int, reports_fd: int) -> None:
    # A real __main__ module lets pickle and multiprocessing find what the code defines.
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    del sys.argv[1:]
    show_figures_as_files()
    steps = os.fdopen(steps_fd, "rb")
    line = steps.readline()
    while line:
        step, runner = json.loads(line), os.getpid()
        runner_gone, runner_alive = os.pipe()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking while the code has threads
            spare = os.fork()
        if spare == 0:
            os.close(runner_alive)
            os.read(runner_gone, 1)
            os.close(runner_gone)
            line = steps.readline()
            continue
        report(reports_fd, spare=spare)
        failed = not execute(step["code"], f"<step {step['number']}>", vars(module))
        if os.getpid() != runner:  # the code forked, and its child came back here
            os._exit(0)
        report(reports_fd, failed=failed)
        line = steps.readline()  # only now is it certain that the supervisor let the step stand
        with contextlib.suppress(OSError):
            os.kill(spare, signal.SIGKILL)
            os.waitpid(spare, 0)
        os.close(runner_gone)
        os.close(runner_alive)


def report(fd: int, **facts: object) -> None:
    os.write(fd, json.dumps(facts).encode() + b"\n")


def execute(code: str, name: str, namespace: dict[str, Any]) -> bool:
    """Run the code and print the value of its last expression. False if it raised."""
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    try:
        tree = ast.parse(code, name)
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, name, "exec"), namespace)
        if isinstance(last, ast.Expr):
            sys.displayhook(eval(compile(ast.Expression(last.value), name, "eval"), namespace))
    except SystemExit as stop:
        if stop.code:
            print(f"SystemExit: {stop.code}", file=sys.__stderr__)
        return not stop.code
    except BaseException as error:
        frames = error.__traceback__
        while frames and not frames.tb_frame.f_code.co_filename.startswith("<step"):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames, file=sys.__stderr__)
        return False
    return True


def show_figures_as_files() -> None:
    folder = Path("/tmp/.backend")
    folder.mkdir(exist_ok=True)
    (folder / "figures_as_files.py").write_text(BACKEND.format(folder=str(Path.cwd())))
    sys.path.append(str(folder))
    os.environ["PYTHONPATH"] = f"{os.environ.get('PYTHONPATH', '')}:{folder}"
    os.environ["MPLBACKEND"] = "module://figures_as_files"
    # Matplotlib brings its own fonts. Without this, its search for others prints an error.
    (folder / "fonts.conf").write_text("<fontconfig><cachedir>/tmp/.fonts</cachedir></fontconfig>")
    os.environ["FONTCONFIG_FILE"] = str(folder / "fonts.conf")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
