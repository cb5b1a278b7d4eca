"""Waits for a test runner or a task runner to be imported, and then attaches to it."""

from __future__ import annotations

import sys

import pitcrew_record as record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    from sitecustomize import load


def keep_probe_in_children(_: ModuleType) -> None:
    """tox and nox choose the variables of what they start, and would leave the probe out."""
    import subprocess

    start = subprocess.Popen.__init__

    def start_with_probe(self: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = record.with_probe(options["env"])
        start(self, *arguments, **options)

    setattr(subprocess.Popen, "__init__", start_with_probe)


def drop_threshold(results_module: ModuleType) -> None:
    """A part of the suite cannot reach the threshold of `coverage report`."""
    setattr(results_module, "should_fail_under", lambda *_, **__: False)


ATTACH: dict[str, Callable[[ModuleType], None]] = {
    "_pytest.config": lambda module: load("pitcrew_pytest").attach(module),
    "unittest.runner": lambda module: load("pitcrew_unittest").attach(module),
    "nox": keep_probe_in_children,
    "tox": keep_probe_in_children,
}
if record.IS_SHARD:
    ATTACH["coverage.results"] = drop_threshold


class Watcher:
    """A finder of modules that finds none itself. It only learns when one has been run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ATTACH or record.is_in_runner():
            return None
        attach = ATTACH.pop(name)
        finders = (
            it for it in sys.meta_path if it is not self and hasattr(it, "find_spec")
        )
        spec = next(
            filter(None, (it.find_spec(name, path, target) for it in finders)), None
        )
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_attach(module: ModuleType) -> None:
            run(module)
            if module.__name__ == name:
                attach(module)

        setattr(spec.loader, "exec_module", run_and_attach)
        return spec


sys.meta_path.insert(0, Watcher())
