// Mocha takes one reporter, which stays the project's. The results come from its runner's events.
"use strict";

const { readFileSync } = require("node:fs");
const { resolve } = require("node:path");
const { Run, wantedFiles, wantedPattern } = require("./record.cjs");
const { isInShard } = require("./shard.cjs");

/** @type {Record<string, "passed" | "failed" | "skipped">} */
const OUTCOMES = { pass: "passed", fail: "failed", pending: "skipped" };
const DECLARES_TESTS = /\b(describe|it|suite|test|specify)\s*[.(]/;

/** @type {Run | undefined} */
let run;
let isAttached = false;

/** @param {any} Mocha */
module.exports = (Mocha) => {
  if (isAttached) return;
  isAttached = true;
  // Whichever of these comes first starts the run. A Mocha that the tests make finds one under way.
  for (const method of ["loadFilesAsync", "loadFiles", "run"]) {
    const original = Mocha.prototype[method];
    Mocha.prototype[method] = function (/** @type {unknown[]} */ ...rest) {
      run ??= start(this, Mocha.Runner);
      return original.apply(this, rest);
    };
  }
};

/**
 * @param {any} mocha
 * @param {any} Runner
 */
function start(mocha, Runner) {
  const started = new Run("mocha");
  const wanted = wantedFiles();
  if (wanted) {
    // A file with no tests in it may set the others up.
    const isSetUp = (/** @type {string} */ file) => !DECLARES_TESTS.test(readFileSync(file, "utf8"));
    mocha.files = mocha.files.filter((/** @type {string} */ it) => wanted.includes(resolve(it)) || isSetUp(it));
  }
  if (isInShard) {
    mocha.options.failZero = false;
    if (mocha.options.parallel) mocha.files = mocha.files.filter(isInShard);
  }
  const pattern = wantedPattern();
  if (pattern) Object.assign(mocha.options, { grep: new RegExp(pattern), invert: false });
  mocha.bail(false);
  mocha.options.bail = false;

  /** @type {unknown} */
  let ours;
  const { emit } = Runner.prototype;
  Runner.prototype.emit = function (/** @type {string} */ event, /** @type {any[]} */ ...rest) {
    const [test] = rest;
    // A runner's `suite` is the root only at its start, and then whichever suite is running.
    if (this.suite === mocha.suite) ours ??= this;
    if (this === ours && event === "start" && isInShard) keepShard(mocha.suite, isInShard);
    if (this === ours && event in OUTCOMES) {
      const path = test.titlePath?.() ?? [test.title];
      const details = { is_retried: test.currentRetry?.() > 0 };
      started.add(test.file ?? test.parent?.file, path, OUTCOMES[event], details);
    } else if (this === ours && event === "end") {
      started.isWhole = !this._abort;
    }
    return emit.call(this, event, ...rest);
  };
  return started;
}

/**
 * All files are loaded first, since a hook or an `only` at the top of one applies to the others too.
 * @param {any} root
 * @param {(file: string) => boolean} isOwn
 */
function keepShard(root, isOwn) {
  for (const kind of ["suites", "tests"]) {
    root[kind] = root[kind].filter((/** @type {any} */ it) => !it.file || isOwn(it.file));
  }
}
