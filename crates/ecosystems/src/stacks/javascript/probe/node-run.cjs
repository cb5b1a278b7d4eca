// Programs such as borp start Node's test runner through the function `run` of node:test.
"use strict";

const { syncBuiltinESMExports } = require("node:module");
const { resolve } = require("node:path");
const { EVENTS, line } = require("./node-test.cjs");
const { Run, onStart, wantedFiles, wantedPattern } = require("./record.cjs");
const { isInShard } = require("./shard.cjs");

/** @type {any} */
const test = require("node:test");
const { run: runFiles } = test;

test.run = (/** @type {any} */ options) => {
  const run = new Run("node-run");
  const wanted = wantedFiles();
  const files = options?.files?.filter((/** @type {string} */ it) => wanted?.includes(resolve(it)));
  // Files that were compiled first have other names, and then all are run.
  const only = files?.length ? { files } : {};
  // Without a list of files, or with a share of the project's choosing, all are run.
  const own = isInShard && options?.files && !options.shard ? { files: options.files.filter(isInShard) } : {};
  const testNamePatterns = wantedPattern(1) ?? options?.testNamePatterns;
  const stream = runFiles({ ...options, ...only, ...own, testNamePatterns });
  for (const type of EVENTS) {
    stream.on(type, (/** @type {any} */ data) => run.addEvent(line(type, data), type === "test:fail"));
  }
  stream.on("end", () => (run.isWhole = true));
  return stream;
};
syncBuiltinESMExports();

onStart.push(() => {
  test.run = runFiles;
});
