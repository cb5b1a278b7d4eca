"""Loads pitcrew's probe when Python starts, and then the module that this one hides."""

import os
import sys
from importlib.machinery import PathFinder
from types import ModuleType

FOLDER = os.path.dirname(__file__)


def load(name: str) -> ModuleType:
    """Loads a module of the probe with no file name, so that coverage tools pass over it."""
    module = sys.modules[name] = ModuleType(name)
    with open(os.path.join(FOLDER, name + ".py"), encoding="utf-8") as source:
        code = compile(source.read(), "<" + name + ">", "exec")
    vars(module).update(FOLDER=FOLDER, load=load)
    exec(code, vars(module))
    return module


def load_hidden_module() -> None:
    """The system or the project may have a `sitecustomize` of its own."""
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
if not os.environ.get("PITCREW_IN_RUNNER"):
    load("pitcrew_record")
    load("pitcrew_probe")
load_hidden_module()
