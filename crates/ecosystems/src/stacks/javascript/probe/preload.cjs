// Node loads this before every script of a check command. It attaches to a test runner, and leaves
// any other program alone.
"use strict";

const { realpathSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
/** @type {any} */
const Module = require("node:module");

/** Runners that are known by the script that starts them. Each is given its package's folder. */
const SCRIPTS = /^(.*\/node_modules\/(ava|jasmine|karma|vitest))\/(bin\/|entrypoints\/)?(cli|\2)(\.m?js)?$/;
const PLAYWRIGHT = /\/node_modules\/(@playwright\/test|playwright)\/cli\.js$/;
/** These start Node by its path, and not by the PATH that has our stand-in. */
const LAUNCHERS = /\/(yarn(-[^/]+)?(\.c?js)?|tsx\/dist\/cli\.m?js|c8\/bin\/c8\.js)$/;

function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    // `node -e` has no script, and Yarn may keep one inside an archive.
    return process.argv[1] ?? "";
  }
}

/** Jest, Mocha and Web Test Runner are often started by other programs, so they are known by their modules. */
function watchModules() {
  const load = Module._load;
  Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (request === "@jest/core") return require("./jest.cjs")(loaded);
    if (request === "@web/test-runner-core") require("./web-test-runner.cjs")(loaded);
    if (/mocha(\.c?js)?$/.test(request) && typeof loaded === "function" && loaded.Runner) {
      require("./mocha.cjs")(loaded);
    }
    return loaded;
  };
  require("./record.cjs").onStart.push(() => (Module._load = load));
}

/** @param {() => Promise<void>} attach */
function beforeScript(attach) {
  const runMain = Module.runMain;
  Module.runMain = async (/** @type {unknown[]} */ ...rest) => {
    await attach().catch((error) => console.error(`pitcrew gets no test results: ${error}`));
    // The script's errors must stay ordinary errors, and not become this promise's.
    setImmediate(() => runMain(...rest));
  };
}

/** The options that have `runner` run only the wanted tests. @param {string} runner */
function optionsForNames(runner) {
  const { wantedNames, wantedPattern } = require("./record.cjs");
  if (runner === "ava") return wantedNames()?.map((path) => `--match=${path.join(" ")}`) ?? [];
  const option = { jasmine: "--filter", playwright: "--grep", vitest: "--testNamePattern" }[runner];
  return option && wantedNames() ? [`${option}=${wantedPattern()}`] : [];
}

// Deno and Bun may load this too, and have only a part of what the probes need of Node.
const isNode = !process.versions.deno && !process.versions.bun;

if (isNode && isMainThread && !process.env.PITCREW_IN_RUNNER) {
  const { REPORTS } = require("./record.cjs");
  const { IS_SHARD, isInShard } = require("./shard.cjs");
  const script = mainScript();
  if (IS_SHARD) require("./thresholds.cjs")(script);
  const [, folder, runner] = SCRIPTS.exec(script) ?? [];
  if (runner) {
    process.argv.push(...optionsForNames(runner));
    beforeScript(() => require(`./${runner}.cjs`)(folder));
  } else if (PLAYWRIGHT.test(script) && process.argv[2] === "test") {
    process.argv.push(...optionsForNames("playwright"));
    if (isInShard) require("./playwright-shard.cjs")(script, isInShard);
    process.env.PW_TEST_REPORTER ??= require.resolve("./playwright.cjs");
  } else if (LAUNCHERS.test(script)) {
    process.env.PITCREW_NODE = process.execPath;
    process.execPath = `${REPORTS}/bin/node`;
  } else {
    watchModules();
    // Node 18 warns whoever loads its test runner.
    if (parseInt(process.versions.node) >= 20) require("./node-run.cjs");
  }
}
