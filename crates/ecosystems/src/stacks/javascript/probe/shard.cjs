// Says which test files belong to the shard that is running.
"use strict";

const { existsSync, readFileSync, realpathSync } = require("node:fs");
const { basename, dirname, resolve } = require("node:path");

const RECORD = `${dirname(__dirname)}/shard`;
/** Whether this run is one of several, even if the project splits its runner itself. */
const IS_SHARD = existsSync(RECORD);

/** @param {string} path */
function realPath(path) {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/**
 * The test of whether a file belongs to the shard, if the runner in this process is to be split.
 * @returns {((file: string) => boolean) | undefined}
 */
function readShard() {
  if (!IS_SHARD || process.env.PITCREW_SHARD === "") return undefined;
  const [number, count, top] = readFileSync(RECORD, "utf8").split("\0");
  // The project splits this runner itself. A share of that share would lose tests.
  if (process.argv.some((word) => word.split(/[=:]/).pop() === `${number}/${count}`)) return undefined;
  const start = `${realPath(top)}/`;
  return (file) => {
    const path = realPath(file);
    const key = path.startsWith(start) ? path.slice(start.length) : basename(path);
    // This is the hash that runners/shard.rs describes.
    const hash = Buffer.from(key).reduce((value, byte) => (value * 65599 + byte) % 2147483647, 0);
    return (hash % Number(count)) + 1 === Number(number);
  };
}

module.exports = { IS_SHARD, isInShard: readShard() };
