"""A pytest plugin that records each test's result."""

from __future__ import annotations

import os

import pitcrew_record as record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# pytest's exit codes for a session that came to its end.
FINISHED = (0, 1)
NO_TESTS = 5


def attach(config_module: Any) -> None:
    """Registers the plugin with each outermost pytest of this process."""
    spare = os.environ.pop("PITCREW_PYTEST_OPTIONS", "")
    options = os.environ.pop("PYTEST_ADDOPTS", "").replace(spare, "")
    # To explain failures, pytest rewrites every `assert` of a file, which can take seconds.
    if record.OUTCOMES_ONLY:
        options += " --assert=plain"
    if options:
        os.environ["PYTEST_ADDOPTS"] = options

    manager = config_module.PytestPluginManager
    consider_env = manager.consider_env

    def consider_env_and_probe(self: Any) -> None:
        if not record.is_in_runner():
            self.register(Plugin(), "pitcrew")
        consider_env(self)

    manager.consider_env = consider_env_and_probe


class Plugin:
    def __init__(self) -> None:
        self.run = record.Run("pytest")
        self.wanted = record.wanted_files()
        self.shard = record.wanted_shard()
        self.root = ""
        self.reports: dict[str, list[Any]] = {}
        self.is_whole = False

    def pytest_load_initial_conftests(self, early_config: Any) -> None:
        # Coverage is of no use for a few tests, and its reports take seconds.
        if self.wanted:
            early_config.known_args_namespace.cov_source = []

    # pytest-cov starts in the same hook.
    vars(pytest_load_initial_conftests)["pytest_impl"] = {"tryfirst": True}

    def pytest_configure(self, config: Any) -> None:
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        # One failure must not keep the other tests from running.
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        if self.wanted:
            config.args[:] = sorted(self.wanted)
        if self.shard:
            self.shard.register_with(config.pluginmanager)
        # A part of the suite cannot reach the threshold of pytest-cov.
        coverage = config.pluginmanager.getplugin("_cov")
        if record.IS_SHARD and coverage:
            coverage.options.cov_fail_under = 0

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        names = record.wanted_names()
        if names is not None:
            items[:] = [item for item in items if self.place(item.nodeid)[1] in names]

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.run.add(self.place(report.nodeid)[0], [], "not_loaded")

    def pytest_runtest_logreport(self, report: Any) -> None:
        reports = self.reports.setdefault(report.nodeid, [])
        if report.outcome == "rerun":
            reports.clear()
        reports.append(Report(report))

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self.is_whole = exitstatus in FINISHED
        if record.IS_SHARD and exitstatus == NO_TESTS:
            session.exitstatus = 0
        # A script that runs several suites must not stop after this one.
        if record.KEEPS_GOING and self.is_whole and session.testsfailed:
            session.exitstatus = 0

    def pytest_unconfigure(self) -> None:
        for node, reports in self.reports.items():
            file, path = self.place(node)
            retried = any(it.outcome == "rerun" for it in reports)
            self.run.add(file, path, outcome_of(reports), retried=retried)
            # Each failed subtest is listed too, so that a new one shows beside an old one.
            for report in reports:
                if report.subtest and report.outcome == "failed":
                    self.run.add(file, [*path, report.subtest], "failed")
        self.run.finish(self.is_whole)

    def place(self, node: str) -> tuple[str, list[str]]:
        """Splits an id such as `tests/test_cart.py::TestCart::test_adds[1-2]`."""
        file, _, rest = node.partition("::")
        names, bracket, parameters = rest.partition("[")
        path = [*names.split("::"), bracket + parameters]
        return os.path.normpath(os.path.join(self.root, file)), [
            it for it in path if it
        ]


class Report:
    """What is needed of pytest's report on one phase of a test, or on a subtest."""

    def __init__(self, report: Any) -> None:
        self.outcome: str = report.outcome
        self.is_call: bool = report.when == "call"
        context = getattr(report, "context", None)
        is_subtest = hasattr(context, "kwargs")
        self.subtest: str = report.head_line.partition(" ")[2] if is_subtest else ""


def outcome_of(reports: list[Report]) -> str:
    if any(it.outcome == "failed" for it in reports):
        return "failed"
    has_passed = any(
        it.outcome == "passed" and it.is_call and not it.subtest for it in reports
    )
    return "passed" if has_passed else "skipped"
