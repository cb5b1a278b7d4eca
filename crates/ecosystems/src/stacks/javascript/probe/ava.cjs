// AVA has no reporters but its own. All that its workers report passes through one method.
"use strict";

const { pathToFileURL } = require("node:url");
const { Run } = require("./record.cjs");
const { IS_SHARD, isInShard } = require("./shard.cjs");

/** After one of these, tests are left that did not run. */
const CUTS_SHORT = ["interrupt", "timeout", "internal-error", "worker-failed", "process-exit"];

/** @param {string} folder The folder of the package `ava`. */
module.exports = async (folder) => {
  const { default: RunStatus } = await import(pathToFileURL(`${folder}/lib/run-status.js`).href);
  const run = new Run("ava");
  run.isWhole = true;
  /** The files that have declared a test, and those that have thrown outside one. */
  const loaded = new Set();
  const thrown = new Set();

  const { emitStateChange } = RunStatus.prototype;
  RunStatus.prototype.emitStateChange = function (/** @type {any} */ event) {
    const { type, testFile, title } = event;
    if (type === "declared-test") {
      loaded.add(testFile);
    } else if (type === "test-passed") {
      // `test.failing` passes because its assertion fails, which shows nothing.
      run.add(testFile, [title], event.knownFailing ? "skipped" : "passed");
    } else if (type === "test-failed" || type === "hook-failed") {
      run.add(testFile, [title], "failed");
    } else if (type === "selected-test" && (event.skip || event.todo)) {
      run.add(testFile, [title], "skipped");
    } else if (type === "uncaught-exception" || type === "unhandled-rejection") {
      thrown.add(testFile);
      if (loaded.has(testFile)) run.add(testFile, ["(outside any test)"], "failed");
      else run.add(testFile, [], "not_loaded");
    } else if (CUTS_SHORT.includes(type) && !thrown.has(testFile)) {
      run.isWhole = false;
    }
    return emitStateChange.call(this, event);
  };
  // With `failFast` in its config, AVA stops at the first failure whatever its command line says.
  const api = await import(pathToFileURL(`${folder}/lib/api.js`).href);
  const { run: runFiles } = api.default.prototype;
  api.default.prototype.run = async function (/** @type {any} */ selection) {
    this.options.failFast = false;
    // AVA splits its files by itself where it sees the variables of parallel CI jobs.
    if (IS_SHARD && process.env.PITCREW_SHARD !== "") this.options.parallelRuns = null;
    // With `--match`, AVA fails if none of its files has such a test.
    if (!isInShard || this.options.match?.length) return runFiles.call(this, selection);
    const all = await chosenFiles(folder, this.options, selection);
    const files = all.filter(isInShard);
    if (files.length === 0 && all.length > 0) process.exit(0);
    return runFiles.call(this, { ...selection, files });
  };
};

/**
 * The files that AVA would run.
 * @param {string} folder
 * @param {any} options
 * @param {any} selection
 * @returns {Promise<string[]>}
 */
async function chosenFiles(folder, { projectDir: cwd, globs, providers = [] }, { filter = [] } = {}) {
  const { findTests, applyTestFileFilter } = await import(pathToFileURL(`${folder}/lib/globs.js`).href);
  const testFiles = await findTests({ cwd, ...globs });
  const patterns = filter.map((/** @type {any} */ it) => it.pattern);
  return patterns.length ? applyTestFileFilter({ cwd, filter: patterns, providers, testFiles }) : testFiles;
}
