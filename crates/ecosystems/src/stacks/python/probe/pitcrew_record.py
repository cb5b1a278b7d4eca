"""Writes a runner's start and its results into the probe's folder."""

from __future__ import annotations

import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from pitcrew_shard import Shard
    from sitecustomize import FOLDER, load

REPORTS = os.path.dirname(FOLDER)
KEEPS_GOING = os.path.exists(os.path.join(REPORTS, "keep-going"))
OUTCOMES_ONLY = os.path.exists(os.path.join(REPORTS, "outcomes-only"))
IS_SHARD = os.path.exists(os.path.join(REPORTS, "shard"))
# A script may change these before it starts the runner, and would do so again when it is repeated.
FIRST_FOLDER = os.getcwd()
FIRST_VARIABLES = dict(os.environ)
FIRST_PROCESS = os.getpid()
# Before Python 3.10 the command line is not known, so the start cannot be repeated.
WORDS = [sys.executable, *sys.orig_argv[1:]] if hasattr(sys, "orig_argv") else []

running: list[Run] = []
finished: list[Run] = []


def is_in_runner() -> bool:
    """Whether a test runner is at work in this process."""
    return bool(running)


def with_probe(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables for a Python that is to load the probe."""
    entries = without_probe(variables.get("PYTHONPATH", ""))
    return {**variables, "PYTHONPATH": os.pathsep.join([FOLDER, *entries])}


def without_probe(paths: str) -> list[str]:
    return [it for it in paths.split(os.pathsep) if it and not it.startswith(REPORTS)]


def wanted_files() -> set[str] | None:
    """The test files to run, if not all are wanted."""
    path = os.path.join(REPORTS, "only")
    if not os.path.exists(path):
        return None
    with open(path, encoding="utf-8") as lines:
        return set(lines.read().splitlines())


def wanted_names() -> list[list[str]] | None:
    """The suites and the name of each test to run, if not all are wanted."""
    path = os.path.join(REPORTS, "only-names")
    if not os.path.exists(path):
        return None
    import json

    with open(path, encoding="utf-8") as file:
        return list(json.load(file))


def wanted_shard() -> Shard | None:
    """The shard whose tests are to run, if the runner in this process is to be split."""
    return load("pitcrew_shard").read(REPORTS, sys.argv) if IS_SHARD else None


class Run:
    """One run of a test runner. Tests may replace anything, so it writes only at its two ends."""

    def __init__(self, runner: str) -> None:
        self.stem = os.path.join(REPORTS, f"call-{os.urandom(6).hex()}")
        self.results: list[dict[str, object]] = []
        self.speaks_for_exit_code = False
        self.write("call", (f"{it}\0" for it in [runner, FIRST_FOLDER, *WORDS]))
        self.write(
            "env", (f"{name}={value}\0" for name, value in FIRST_VARIABLES.items())
        )
        running.append(self)
        os.environ["PITCREW_IN_RUNNER"] = "1"
        for name in {"PATH", "PYTHONPATH"} & set(os.environ):
            entries = without_probe(os.environ.pop(name))
            if entries:
                os.environ[name] = os.pathsep.join(entries)

    def add(
        self,
        file: str | None,
        path: list[str],
        outcome: str,
        unit: str = "",
        retried: bool = False,
    ) -> None:
        result = {"file": file, "path": path, "outcome": outcome, "unit": unit}
        self.results.append({**result, "is_retried": retried})

    def finish(self, is_whole: bool) -> None:
        """`is_whole` says that the runner came to its end, and was not cut short."""
        import json

        self.write(
            "jsonl", (json.dumps(it, ensure_ascii=False) + "\n" for it in self.results)
        )
        has_failure = any(
            it["outcome"] in ("failed", "not_loaded") for it in self.results
        )
        self.speaks_for_exit_code = is_whole and has_failure
        running.remove(self)
        finished.append(self)

    def write(self, extension: str, parts: Iterable[str]) -> None:
        with open(
            f"{self.stem}.{extension}", "w", encoding="utf-8", errors="replace"
        ) as file:
            file.writelines(parts)


@atexit.register
def let_command_go_on() -> None:
    """Ends with 0 if the command is to keep going, and the results tell of the failure."""
    is_told = not running and any(run.speaks_for_exit_code for run in finished)
    if is_told and KEEPS_GOING and os.getpid() == FIRST_PROCESS:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
