// Playwright adds the reporter that PW_TEST_REPORTER names to those of the project.
"use strict";

const { Run } = require("./record.cjs");

module.exports = class Reporter {
  #run = new Run("playwright");
  #hasError = false;
  /** @type {any} */
  #root;

  constructor() {
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio() {
    return false;
  }

  onBegin(/** @type {unknown} */ _config, /** @type {any} */ root) {
    this.#root = root;
  }

  /** An error outside any test, such as a file that does not load, ends the run. */
  onError() {
    this.#hasError = true;
  }

  onEnd(/** @type {{status: string}} */ { status }) {
    for (const test of this.#root?.allTests() ?? []) {
      const [, unit, , ...path] = test.titlePath();
      const details = { unit, is_retried: test.outcome() === "flaky" };
      this.#run.add(test.location.file, path, outcomeOf(test), details);
    }
    this.#run.isWhole = status === "failed" && !this.#hasError;
  }
};

/** `test.fail` is as expected because its assertion fails, which shows nothing. @param {any} test */
function outcomeOf(test) {
  if (test.outcome() === "unexpected") return "failed";
  return test.outcome() !== "skipped" && test.expectedStatus === "passed" ? "passed" : "skipped";
}
