// Jest's command line, react-scripts and Nx all run tests through `runCLI` of @jest/core.
"use strict";

const { Run, wantedFiles, wantedPattern } = require("./record.cjs");
const { IS_SHARD, isInShard } = require("./shard.cjs");

/** @param {any} core */
module.exports = (core) => ({
  __esModule: true,
  ...core,
  async runCLI(/** @type {any} */ options, /** @type {string[]} */ projects) {
    const run = new Run("jest");
    const files = wantedFiles();
    const only = files && { _: files, runTestsByPath: true, coverage: false, collectCoverage: false };
    const testNamePattern = wantedPattern() ?? options.testNamePattern;
    const inShard = IS_SHARD && { passWithNoTests: true, coverageThreshold: "{}" };
    if (isInShard && !options.shard) keepShard(core.SearchSource, isInShard);
    const ended = await core.runCLI({ ...options, bail: 0, testNamePattern, ...only, ...inShard }, projects);
    for (const file of ended.results.testResults) addFile(run, file);
    run.isWhole = !ended.results.wasInterrupted && !ended.results.runExecError;
    return ended;
  },
});

/**
 * Jest's own `--shard` goes by which files there are, so its search for files is filtered instead.
 * @param {any} SearchSource
 * @param {(file: string) => boolean} isOwn
 */
function keepShard({ prototype }, isOwn) {
  const { getTestPaths } = prototype;
  prototype.getTestPaths = async function (/** @type {unknown[]} */ ...rest) {
    const found = await getTestPaths.apply(this, rest);
    return { ...found, tests: found.tests.filter((/** @type {any} */ it) => isOwn(it.path)) };
  };
}

/**
 * @param {Run} run
 * @param {any} file
 */
function addFile(run, { testFilePath, testResults, testExecError, displayName }) {
  const unit = displayName?.name ?? displayName ?? "";
  for (const test of testResults) {
    // `test.failing` passes because its assertion fails, which shows nothing.
    const hasRun = test.status === "failed" || (test.status === "passed" && !test.failing);
    const path = [...test.ancestorTitles, test.title];
    run.add(testFilePath, path, hasRun ? test.status : "skipped", { unit, is_retried: test.invocations > 1 });
  }
  if (testExecError && testResults.length === 0) {
    run.add(testFilePath, [], "not_loaded", { unit });
  } else if (testExecError) {
    run.add(testFilePath, ["(outside any test)"], "failed", { unit });
  }
}
