// Playwright's own `--shard` goes by which tests there are. So a filter is added to those that it
// applies after that option. The tests of a project that others depend on run wherever they are needed.
"use strict";

const { createRequire } = require("node:module");
const { dirname } = require("node:path");

/**
 * @param {string} script Playwright's command-line script.
 * @param {(file: string) => boolean} isInShard
 */
module.exports = (script, isInShard) => {
  try {
    const folder = dirname(createRequire(script).resolve("playwright/package.json"));
    const { FullConfigInternal } = require(`${folder}/lib/common/config.js`);
    // A version that has no such list never sets it, and runs all its tests.
    Object.defineProperty(FullConfigInternal.prototype, "postShardTestFilters", {
      set(filters) {
        const ours = (/** @type {any} */ test) => isInShard(test._requireFile);
        Object.defineProperty(this, "postShardTestFilters", { value: [...filters, ours], writable: true });
      },
    });
    process.argv.splice(3, 0, "--pass-with-no-tests");
  } catch (error) {
    console.error(`pitcrew cannot split Playwright's tests, so all of them run: ${error}`);
  }
};
