// Runs the conformance suite through a proxy that adds the token, which it cannot send: PITCREW URL TOKEN.
// @ts-check
const { spawn } = require("node:child_process");
const http = require("node:http");
const path = require("node:path");

const [, url, token] = process.argv.slice(2);
const suite = path.join(process.env.NODE_PATH ?? "", ".bin/conformance");

const proxy = http.createServer((request, response) => {
  const headers = { ...request.headers, authorization: `Bearer ${token}` };
  const onward = http.request(`${url}${request.url}`, { method: request.method, headers }, (reply) => {
    response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
    reply.pipe(response);
  });
  response.on("close", () => onward.destroy());
  request.pipe(onward.on("error", () => response.destroy()));
});

proxy.listen(0, "127.0.0.1", async () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  let failures = 0;
  for (const version of ["2025-11-25", "2026-07-28"]) {
    const expected = path.join(__dirname, `conformance-${version}.yml`);
    const options = ["--url", `http://127.0.0.1:${port}/mcp`, "--suite", "all", "--spec-version", version, "--expected-failures", expected];
    const child = spawn(process.execPath, [suite, "server", ...options], { stdio: "inherit" });
    failures += await new Promise((resolve) => child.on("exit", (code) => resolve(Number(code !== 0))));
  }
  process.exit(failures);
});
