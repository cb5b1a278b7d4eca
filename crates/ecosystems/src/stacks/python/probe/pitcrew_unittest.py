"""Records each test's result for unittest's runner, which Django's runner starts too."""

from __future__ import annotations

import os
import sys

import pitcrew_record as record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from pitcrew_shard import Shard

# What each method of a result means. An expected failure shows nothing, as a skipped test does.
OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def attach(runner_module: Any) -> None:
    run_tests = runner_module.TextTestRunner.run

    def run_and_record(runner: Any, suite: Any) -> Any:
        if record.is_in_runner():
            return run_tests(runner, suite)
        run = record.Run("unittest")
        listener = Listener()
        make_result = runner._makeResult
        runner._makeResult = lambda: listener.listen_to(make_result())
        runner.failfast = False
        is_whole = False
        shard = record.wanted_shard()
        if shard:
            keep_shard(suite, shard)
        try:
            result = run_tests(runner, narrowed(suite))
            # From Python 3.12, unittest fails if it has counted no test.
            if shard:
                result.testsRun = max(result.testsRun, 1)
            is_whole = not result.shouldStop
            # A script that runs several suites must not stop after this one.
            if record.KEEPS_GOING and is_whole:
                result.failures, result.errors, result.unexpectedSuccesses = [], [], []
            return result
        finally:
            del runner._makeResult
            listener.add_results_to(run)
            run.finish(is_whole)

    runner_module.TextTestRunner.run = run_and_record


def narrowed(suite: Any) -> Any:
    """The tests of the wanted files. Django's parallel suite has been split already, and stays."""
    from unittest import TestSuite

    wanted = record.wanted_files()
    if wanted is None or type(suite) is not TestSuite:
        return suite
    names = record.wanted_names()

    def is_wanted(test: Any) -> bool:
        name = [type(test).__name__, getattr(test, "_testMethodName", "")]
        return file_of(test) in wanted and (names is None or name in names)

    return TestSuite(it for it in tests_in(suite) if is_unloaded(it) or is_wanted(it))


def keep_shard(item: Any, shard: Shard) -> bool:
    """Takes the tests of other shards out of a suite, and says whether `item` is to stay."""
    # The suites stay what they are, since a project's own kind may prepare its tests.
    # Django's parallel suite has its parts in `subsuites`.
    parts = getattr(item, "subsuites", getattr(item, "_tests", None))
    if hasattr(item, "addTest") and isinstance(parts, list):
        parts[:] = [it for it in parts if keep_shard(it, shard)]
        return bool(parts)
    if hasattr(item, "addTest") or not hasattr(item, "id"):
        return True
    module = type(item).__module__
    if module.split(".")[0] in ("doctest", "unittest"):
        return shard.has(None, item.id())
    return shard.has(file_of(item), module)


def tests_in(suite: Any) -> Iterator[Any]:
    for item in suite:
        yield from tests_in(item) if hasattr(item, "addTest") else [item]


def is_unloaded(test: Any) -> bool:
    return type(test).__name__ == "_FailedTest"


def file_of(test: Any) -> str | None:
    file = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    return os.path.abspath(file) if file else None


class Listener:
    def __init__(self) -> None:
        # By the identity of each test: the test, and the outcomes that were reported for it.
        self.tests: dict[int, tuple[Any, list[str]]] = {}
        self.failed_subtests: list[tuple[Any, str]] = []

    def listen_to(self, result: Any) -> Any:
        for method in [*OUTCOMES, "addSubTest"]:
            self.wrap(result, method)
        return result

    def wrap(self, result: Any, method: str) -> None:
        original = getattr(result, method)

        def hear(test: Any, *details: Any) -> Any:
            if method in OUTCOMES:
                self.note(getattr(test, "test_case", test), OUTCOMES[method], test)
            else:
                subtest, error = details
                self.note(test, "failed" if error else "passed", subtest)
            return original(test, *details)

        setattr(result, method, hear)

    def note(self, test: Any, outcome: str, subtest: Any) -> None:
        if subtest is not test and outcome == "failed":
            self.failed_subtests.append((test, subtest.id()[len(test.id()) :].strip()))
        if subtest is test and outcome == "skipped":
            outcome = "skipped whole"
        self.tests.setdefault(id(test), (test, []))[1].append(outcome)

    def add_results_to(self, run: record.Run) -> None:
        for test, outcomes in self.tests.values():
            if "failed" in outcomes:
                add(run, test, "failed")
            elif "passed" in outcomes and "skipped whole" not in outcomes:
                add(run, test, "passed")
            else:
                add(run, test, "skipped")
        # Each failed subtest is listed too, so that a new one shows beside an old one.
        for test, subtest in self.failed_subtests:
            add(run, test, "failed", subtest)


def add(run: record.Run, test: Any, outcome: str, *subtest: str) -> None:
    kind = type(test)
    if is_unloaded(test):
        run.add(None, [], "not_loaded", unit=test._testMethodName)
    elif kind.__module__.split(".")[0] in ("doctest", "unittest"):
        # This is a doctest, or a failure in the set-up of a class or module.
        run.add(None, [test.id()], outcome)
    else:
        run.add(file_of(test), [kind.__name__, test._testMethodName, *subtest], outcome)
