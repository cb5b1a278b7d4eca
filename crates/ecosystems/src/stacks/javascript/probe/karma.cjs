// Karma's server hears of every test from the browsers. It does not learn the tests' files.
"use strict";

const { Run } = require("./record.cjs");

/** @param {string} folder The folder of the package `karma`. */
module.exports = async (folder) => {
  const { prototype } = require(`${folder}/lib/server.js`);
  const { start } = prototype;
  prototype.start = function () {
    const run = new Run("karma");
    require("./chrome.cjs");
    this.on("spec_complete", (/** @type {unknown} */ _browser, /** @type {any} */ test) => {
      const outcome = test.skipped ? "skipped" : test.success ? "passed" : "failed";
      run.add(undefined, [...test.suite, test.description], outcome);
    });
    this.on("run_complete", (/** @type {unknown} */ _browsers, /** @type {any} */ summary) => {
      run.isWhole = !summary.error && !summary.disconnected;
    });
    return start.call(this);
  };
};
