// Web Test Runner has one session for each file and browser, which holds that file's results.
"use strict";

const { Run } = require("./record.cjs");

let isAttached = false;

/** @param {any} core The package @web/test-runner-core. */
module.exports = ({ TestRunner }) => {
  if (isAttached || !TestRunner) return;
  isAttached = true;
  const { start } = TestRunner.prototype;
  TestRunner.prototype.start = function () {
    const run = new Run("web-test-runner");
    require("./chrome.cjs");
    this.on("finished", () => {
      for (const session of this.sessions.all()) addSession(run, session);
      run.isWhole = true;
    });
    return start.call(this);
  };
};

/**
 * @param {Run} run
 * @param {any} session
 */
function addSession(run, { testFile, testResults, errors, browser }) {
  const details = { unit: browser.name };
  const addSuite = (/** @type {any} */ { tests, suites }, /** @type {string[]} */ path) => {
    for (const { name, skipped, passed } of tests) {
      run.add(testFile, [...path, name], skipped ? "skipped" : passed ? "passed" : "failed", details);
    }
    for (const suite of suites) addSuite(suite, [...path, suite.name]);
  };
  const hasTests = testResults?.tests.length || testResults?.suites.length;
  if (hasTests) addSuite(testResults, []);
  if (errors.length && hasTests) run.add(testFile, ["(outside any test)"], "failed", details);
  else if (errors.length) run.add(testFile, [], "not_loaded", details);
}
