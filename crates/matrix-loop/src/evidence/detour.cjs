// Yarn starts Node past the probe. Node loads this first, and sends a test runner's start back through it.
const { spawnSync } = require("node:child_process");

const probes = `${process.env.PITCREW_REPORTS}/bin`;
const isRunner = /\/(jest(\.js)?|vitest(\.mjs)?)$/.test(process.argv[1] ?? "");
// The probe takes itself off the PATH of a runner that it starts.
if (isRunner && process.env.PATH?.split(":").includes(probes)) {
  const words = [...process.execArgv, ...process.argv.slice(1)];
  process.exit(spawnSync(`${probes}/node`, words, { stdio: "inherit" }).status ?? 1);
}
