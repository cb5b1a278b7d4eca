// `node --test` starts a process for each test file, which loads this first. A file of another shard
// ends here. That leaves the search for test files to Node, whose rules differ between versions.
"use strict";

const { appendFileSync } = require("node:fs");
const { dirname, resolve } = require("node:path");

const { env } = process;
// What the test file itself starts inherits Node's options, but no longer this variable.
if (env.NODE_TEST_CONTEXT && env.PITCREW_SPLITS_FILES && !process.execArgv.includes("--test")) {
  delete env.PITCREW_SPLITS_FILES;
  if (require("./shard.cjs").isInShard?.(process.argv[1]) === false) {
    appendFileSync(`${dirname(__dirname)}/left-out`, `${resolve(process.argv[1])}\n`);
    process.exit(0);
  }
}
