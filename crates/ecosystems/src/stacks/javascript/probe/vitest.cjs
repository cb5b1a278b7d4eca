// A reporter that is named on Vitest's command line replaces those of the project's config. So none
// is added. Every built-in reporter is given the Vitest instance, which holds all the results.
"use strict";

const { existsSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Run } = require("./record.cjs");
const { IS_SHARD, isInShard } = require("./shard.cjs");

/** @param {string} folder The folder of the package `vitest`. */
module.exports = async (folder) => {
  const entry = ["reporters", "node"].map((name) => `${folder}/dist/${name}.js`).find(existsSync);
  const { ReportersMap } = await import(pathToFileURL(entry ?? folder).href);
  const run = new Run("vitest");
  /** @type {any} */
  let vitest;
  for (const { prototype } of Object.values(ReportersMap)) {
    const { onInit } = prototype;
    prototype.onInit = function (/** @type {any} */ instance) {
      if (IS_SHARD && vitest !== instance) keepShard(instance);
      vitest = instance;
      for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0;
      return onInit?.call(this, instance);
    };
  }
  process.on("exit", () => vitest && addAll(run, vitest.state));
};

/**
 * Vitest's own `--shard` goes by which files there are, so those it is about to run are filtered instead.
 * @param {any} vitest
 */
function keepShard(vitest) {
  const { runFiles } = vitest;
  vitest.runFiles = (/** @type {any[]} */ files, /** @type {unknown[]} */ ...rest) => {
    vitest.config.passWithNoTests = true;
    // A part of the suite cannot reach a threshold for coverage.
    delete vitest.coverageProvider?.options?.thresholds;
    // Before Vitest 3, each is a pair of a project and a path.
    const isOwn = (/** @type {any} */ it) => isInShard?.(it.moduleId ?? it[1]) ?? true;
    const own = vitest.config.shard ? files : files.filter(isOwn);
    return runFiles.call(vitest, own, ...rest);
  };
}

/**
 * @param {Run} run
 * @param {any} state
 */
function addAll(run, state) {
  const files = state.getFiles();
  for (const file of files) {
    if (file.result?.state === "fail" && file.tasks.length === 0) {
      run.add(file.filepath, [], "not_loaded", { unit: file.projectName ?? "" });
    } else {
      addTask(run, file, file, []);
    }
  }
  for (const error of state.getUnhandledErrors()) {
    const [message] = String(error?.message ?? error).split("\n");
    run.add(error?.VITEST_TEST_PATH, [`Unhandled error: ${message}`], "failed");
  }
  const isUnfinished = (/** @type {any} */ file) => ["run", "queued"].includes(file.result?.state);
  run.isWhole = !files.some(isUnfinished);
}

/**
 * @param {Run} run
 * @param {any} file
 * @param {any} task
 * @param {string[]} path
 */
function addTask(run, file, { tasks, result, fails }, path) {
  const unit = file.projectName ?? "";
  if (tasks) {
    for (const task of tasks) addTask(run, file, task, [...path, task.name]);
    if (result?.errors?.length) run.add(file.filepath, [...path, "(outside any test)"], "failed", { unit });
  } else if (result?.state === "fail") {
    run.add(file.filepath, path, "failed", { unit });
  } else {
    // `test.fails` passes because its assertion fails, which shows nothing.
    const outcome = result?.state === "pass" && !fails ? "passed" : "skipped";
    run.add(file.filepath, path, outcome, { unit, is_retried: result?.retryCount > 0 });
  }
}
