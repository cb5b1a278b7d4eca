// Calls a tool through the official TypeScript clients, over each transport: PITCREW URL TOKEN.
// @ts-check
const assert = require("node:assert");

/** The packages are installed elsewhere, so the type checker is not to look for them. */
const load = /** @type {(name: string) => any} */ (require);
const [pitcrew, url, token] = process.argv.slice(2);
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
const info = { name: "interop", version: "0" };

/**
 * @param {string} name
 * @param {any} client
 * @param {unknown} transport
 */
async function check(name, client, transport) {
  await client.connect(transport);
  const { tools } = await client.listTools();
  const { content } = await client.callTool({ name: "do", arguments: { ticket: "SHOP-1" } });
  assert.match(content[0].text, /Plan:/);
  await client.close();
  console.log(`TypeScript, ${name}: ${tools.length} tools`);
}

async function main() {
  const first = (/** @type {string} */ part) => load(`@modelcontextprotocol/sdk/client/${part}.js`);
  const { Client } = first("index");
  const stdio = new (first("stdio").StdioClientTransport)({ command: pitcrew, env: process.env });
  await check("1.x on stdio", new Client(info), stdio);
  const http = new (first("streamableHttp").StreamableHTTPClientTransport)(new URL(`${url}/mcp`), { requestInit });
  await check("1.x on HTTP", new Client(info), http);
  await check("1.x on SSE", new Client(info), new (first("sse").SSEClientTransport)(new URL(`${url}/sse`), { requestInit }));

  const second = load("@modelcontextprotocol/client");
  const stateless = new second.Client(info, { versionNegotiation: { mode: "auto" } });
  await check("2.x on HTTP", stateless, new second.StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
}

main();
