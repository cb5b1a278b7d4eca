// AVA has no reporters but its own. All that its workers report passes through one method.
"use strict";

const { pathToFileURL } = require("node:url");
const { Run } = require("./record.cjs");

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
  api.default.prototype.run = function (/** @type {unknown[]} */ ...rest) {
    this.options.failFast = false;
    return runFiles.apply(this, rest);
  };
};
