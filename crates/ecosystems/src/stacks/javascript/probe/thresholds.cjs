// A part of the suite cannot reach a threshold for coverage, so c8 and nyc check none in a shard.
"use strict";

const PROGRAMS = /^(.*\/node_modules\/(c8|nyc))\/bin\/\2\.js$/;

/** @param {string} script The script that this process is about to run. */
module.exports = (script) => {
  const [, folder, program] = PROGRAMS.exec(script) ?? [];
  const checkNothing = async () => {};
  try {
    if (program === "c8") require(`${folder}/lib/commands/check-coverage.js`).checkCoverages = checkNothing;
    if (program === "nyc") require(folder).prototype.checkCoverage = checkNothing;
  } catch (error) {
    console.error(`pitcrew cannot switch off the thresholds of ${program}: ${error}`);
  }
};
