// node mcp.js SERVER TOOL ARGUMENTS: starts an MCP server over stdio, and calls one of the tools that it lists.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, name, json] = process.argv.slice(2);
const client = new Client({ name: "soundstage-tests", version: "1" });
// Without `env`, the server would inherit only a few variables, and none of ours.
await client.connect(new StdioClientTransport({ command, env: process.env }));
try {
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === name), `no tool ${name}`);
  const result = await client.callTool({ name, arguments: JSON.parse(json) });
  assert.ok(!result.isError, JSON.stringify(result));
  console.log(result.content[0].text);
} finally {
  await client.close();
}
