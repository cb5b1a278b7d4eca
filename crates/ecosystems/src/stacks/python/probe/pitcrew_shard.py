"""Says which tests belong to the shard that is running."""

from __future__ import annotations

import os
import re
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from sitecustomize import FOLDER


class Shard:
    def __init__(self, record: str) -> None:
        number, count, top, _ = record.split("\0")
        self.record = record
        self.number = int(number)
        self.count = int(count)
        self.top = os.path.realpath(top) + os.sep
        self.known_files: dict[str, str | None] = {}

    def has(self, file: str | None, name: str) -> bool:
        """A test goes by its file if that is the project's, and otherwise by `name`."""
        if file and file not in self.known_files:
            path = os.path.realpath(file)
            is_inside = path.startswith(self.top)
            self.known_files[file] = path[len(self.top) :] if is_inside else None
        key = self.known_files[file] if file else None
        # This is the hash that runners/shard.rs describes.
        value = 0
        for byte in os.fsencode(key or name):
            value = (value * 65599 + byte) % 2147483647
        return value % self.count + 1 == self.number

    def register_with(self, pytest_plugins: Any) -> None:
        hook = import_module("_pytest.config").hookimpl
        # Other plugins must have seen the whole suite, as they do in one run.
        hook(trylast=True)(PytestPlugin.pytest_collection_modifyitems)
        # pytest knows this hook only where xdist is installed.
        hook(optionalhook=True)(PytestPlugin.pytest_configure_node)
        pytest_plugins.register(PytestPlugin(self), "pitcrew-shard")


def read(reports: str, words: Sequence[str]) -> Shard | None:
    """The shard, if the runner with the command line `words` is to be split."""
    if os.environ.get("PITCREW_SHARD") == "":
        return None
    with open(os.path.join(reports, "shard"), "rb") as file:
        shard = Shard(os.fsdecode(file.read()))
    # The project splits this runner itself. A share of that share would lose tests.
    text = f"{shard.number}/{shard.count}"
    return None if any(re.split("[=:]", it)[-1] == text for it in words) else shard


class PytestPlugin:
    """Every file is still collected, since importing one may prepare the tests of another."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard

    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> None:
        own: list[Any] = []
        others: list[Any] = []
        for item in items:
            file = str(getattr(item, "path", None) or item.fspath)
            is_own = self.shard.has(file, os.path.basename(file))
            (own if is_own else others).append(item)
        items[:] = own
        config.hook.pytest_deselected(items=others)

    def pytest_configure_node(self, node: Any) -> None:
        """The workers of xdist collect the tests and have no probe, so each is sent this file."""
        with open(os.path.join(FOLDER, "pitcrew_shard.py"), encoding="utf-8") as file:
            source = f"{file.read()}\nattach_to_worker({self.shard.record!r})"
        node.gateway.remote_exec(source).waitclose()


def attach_to_worker(record: str) -> None:
    """Registers the plugin with the first pytest of this process, which is xdist's worker."""
    manager = import_module("_pytest.config").PytestPluginManager
    consider_env = manager.consider_env

    def consider_env_and_shard(self: Any) -> None:
        manager.consider_env = consider_env
        Shard(record).register_with(self)
        consider_env(self)

    manager.consider_env = consider_env_and_shard
