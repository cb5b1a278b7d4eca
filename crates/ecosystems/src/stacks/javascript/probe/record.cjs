// Writes a runner's start and its results into the probe's folder.
"use strict";

// Tests may replace these functions, so they are taken now.
const { appendFileSync, existsSync, readFileSync } = require("node:fs");
const { delimiter, dirname } = require("node:path");
const { stringify } = JSON;

const REPORTS = dirname(__dirname);
const KEEPS_GOING = existsSync(`${REPORTS}/keep-going`);
// A script may change these before it starts the runner, and would do so again when it is repeated.
const FIRST_FOLDER = process.cwd();
const FIRST_VARIABLES = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
// A process that takes its orders from its parent cannot be repeated alone.
const WORDS = process.send ? [] : ["node", ...process.execArgv, ...process.argv.slice(1)];

/** What to undo when a runner starts. @type {(() => unknown)[]} */
const onStart = [];

/** @typedef {"passed" | "failed" | "skipped" | "not_loaded"} Outcome */

/** The run of a test runner in this process. */
class Run {
  /** The runner sets this once it has come to its end, and was not cut short. */
  isWhole = false;
  #hasFailure = false;
  #stem = `${REPORTS}/call-${process.pid}-${process.hrtime.bigint()}`;

  /** @param {string} runner */
  constructor(runner) {
    const record = (/** @type {string[]} */ fields) => fields.map((it) => `${it}\0`).join("");
    appendFileSync(`${this.#stem}.call`, record([runner, FIRST_FOLDER, ...WORDS]));
    appendFileSync(`${this.#stem}.env`, record(FIRST_VARIABLES));
    appendFileSync(`${this.#stem}.jsonl`, "");
    hideProbe();
    if (KEEPS_GOING) this.#letCommandGoOn();
  }

  /**
   * @param {string | undefined} file
   * @param {string[]} path The test's suites, and then its name.
   * @param {Outcome} outcome
   * @param {{unit?: string, is_retried?: boolean}} [details]
   */
  add(file, path, outcome, details) {
    this.#hasFailure ||= outcome === "failed" || outcome === "not_loaded";
    // Half of a surrogate pair is no text that a report can hold.
    const names = path.map((name) => String(name).replace(/\p{Surrogate}/gu, "\uFFFD"));
    const result = { file, path: names.filter(Boolean), outcome, ...details };
    appendFileSync(`${this.#stem}.jsonl`, `${stringify(result)}\n`);
  }

  /**
   * Adds an event of Node's own runner.
   * @param {string} line
   * @param {boolean} isFailure
   */
  addEvent(line, isFailure) {
    this.#hasFailure ||= isFailure;
    appendFileSync(`${this.#stem}.events`, line);
  }

  /** Ends with 0 if the results tell of the failure. */
  #letCommandGoOn() {
    /** @type {any} */
    const node = process;
    const { emit, reallyExit } = node;
    const isTold = () => this.isWhole && this.#hasFailure;
    node.reallyExit = (/** @type {number} */ code) => reallyExit.call(node, isTold() ? 0 : code);
    node.emit = (/** @type {string} */ event, /** @type {unknown[]} */ ...rest) => {
      const isHeard = emit.call(node, event, ...rest);
      if (event === "exit" && isTold()) node.exitCode = 0;
      return isHeard;
    };
  }
}

/** What the tests themselves start is none of our business. */
function hideProbe() {
  const { env } = process;
  env.PITCREW_IN_RUNNER = "1";
  env.PATH = env.PATH?.split(delimiter).filter((it) => !it.startsWith(REPORTS)).join(delimiter);
  env.NODE_OPTIONS = (env.NODE_OPTIONS ?? "").replace(`--require "${__dirname}/preload.cjs"`, "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  onStart.forEach((undo) => undo());
}

/** The test files to run, if not all are wanted. */
function wantedFiles() {
  const path = `${REPORTS}/only`;
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : undefined;
}

/** The suites and the name of each test to run, if not all are wanted. @returns {string[][] | undefined} */
function wantedNames() {
  const path = `${REPORTS}/only-names`;
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/**
 * The same as a regular expression for a test's full name.
 * @param {number} [parts] How many parts at the end of each name to use, if not all.
 */
function wantedPattern(parts = Infinity) {
  const literal = (/** @type {string} */ text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const patterns = wantedNames()?.map((path) => path.slice(-parts).map(literal).join("( | > )"));
  return patterns && `(^| )(${patterns.join("|")})$`;
}

module.exports = { REPORTS, Run, onStart, wantedFiles, wantedNames, wantedPattern };
