// Writes src/generated and dist/shims from the Python packages, so that neither can fall behind the server.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const ownPython = "../../.venv/bin/python";
const python = process.env.PYTHON ?? (existsSync(ownPython) ? ownPython : "python3");

rmSync("dist", { recursive: true, force: true });
const described = spawnSync(python, ["scripts/describe_server.py", "dist/shims"], {
  stdio: ["ignore", "pipe", "inherit"],
  maxBuffer: Infinity,
});
if (described.status !== 0) {
  console.error(`${python} could not describe the server. Set PYTHON to a Python that has Soundstage installed.`);
  process.exit(1);
}

const { document, ...constants } = JSON.parse(described.stdout);
const types = await openapiTS(document, { defaultNonNullable: false });
const declarations = Object.entries(constants).map(
  ([name, value]) => `export const ${name} = ${JSON.stringify(value, null, 2)} as const;\n`,
);
mkdirSync("src/generated", { recursive: true });
writeFileSync("src/generated/openapi.ts", astToString(types));
writeFileSync("src/generated/constants.ts", declarations.join("\n"));
