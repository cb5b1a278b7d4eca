// Jasmine takes any number of reporters. Ours is added last, since a helper may clear the others.
"use strict";

const { pathToFileURL } = require("node:url");
const { Run } = require("./record.cjs");
const { isInShard } = require("./shard.cjs");

/** @param {string} folder The folder of the package `jasmine`. */
module.exports = async (folder) => {
  const { default: Jasmine } = await import(pathToFileURL(`${folder}/lib/jasmine.js`).href);
  const { loadSpecs } = Jasmine.prototype;
  Jasmine.prototype.loadSpecs = async function () {
    const run = new Run("jasmine");
    if (isInShard && this.specFiles.length > 0) {
      this.specFiles = this.specFiles.filter(isInShard);
      // Jasmine fails if it has no tests, and its listener makes an early exit a failure too.
      if (this.specFiles.length === 0) process.removeAllListeners("exit").exit(0);
    }
    await loadSpecs.call(this);
    this.env.configure({ stopOnSpecFailure: false });
    this.env.addReporter(reporter(run));
  };
};

/** @param {Run} run */
function reporter(run) {
  /** @type {string[]} */
  const suites = [];
  const addOwnFailure = (/** @type {any} */ { filename, failedExpectations }) => {
    if (failedExpectations?.length) run.add(filename, [...suites, "(outside any test)"], "failed");
  };
  return {
    suiteStarted: (/** @type {any} */ suite) => void suites.push(suite.description),
    specDone(/** @type {any} */ { filename, description, status }) {
      const hasRun = status === "passed" || status === "failed";
      run.add(filename, [...suites, description], hasRun ? status : "skipped");
    },
    suiteDone(/** @type {any} */ suite) {
      addOwnFailure(suite);
      suites.pop();
    },
    jasmineDone(/** @type {any} */ summary) {
      addOwnFailure(summary);
      run.isWhole = true;
    },
  };
}
