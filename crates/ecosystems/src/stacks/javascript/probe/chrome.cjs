// Chrome's own sandbox cannot start inside a confined run, and Chrome then refuses to start at all.
// Playwright always leaves that sandbox out. This does the same for a runner that loads this file.
"use strict";

/** @type {any} */
const prototype = require("node:child_process").ChildProcess.prototype;
const { spawn } = prototype;

prototype.spawn = function (/** @type {{file: string, args: string[]}} */ options) {
  const isChrome = /(chrome|chromium|msedge|microsoft-edge)[\w -]*$/i.test(options.file);
  return spawn.call(this, isChrome ? { ...options, args: [...options.args, "--no-sandbox"] } : options);
};
