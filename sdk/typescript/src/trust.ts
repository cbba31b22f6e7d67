// The files and variables that send a client through the proxy, as soundstage_certs.trust makes them for Python.
import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { rootCertificates } from "node:tls";

import type { Schemas } from "./api.js";
import { bundleVariables, proxyVariables } from "./generated/constants.js";

/** Writes the files to `folder`, and gives the variables that name them. */
export async function prepareClients(info: Schemas["EnvInfo"], folder: string): Promise<Record<string, string>> {
  const bundle = join(folder, "bundle.pem");
  await cp(new URL("shims", import.meta.url), folder, { recursive: true });
  await writeFile(bundle, [...rootCertificates, await addedRoots(), info.caCertificate].join("\n"));
  await writeFile(join(folder, "wgetrc"), `ca_certificate=${bundle}\n`);
  return {
    ...each(proxyVariables, info.proxyUrl),
    ...each(["NO_PROXY", "no_proxy"], ""),
    ...each(bundleVariables, bundle),
    WGETRC: join(folder, "wgetrc"),
    NODE_USE_ENV_PROXY: "1",
    NODE_OPTIONS: `--require=${JSON.stringify(join(folder, "preload.cjs"))}`,
    PYTHONPATH: join(folder, "python"),
    ...info.tokenVariables,
    SOUNDSTAGE_NOW: info.now,
    ...(info.prompt !== null && { SOUNDSTAGE_PROMPT: info.prompt }),
  };
}

/** An allowed host may need them. Only the certificates: such a file can hold a private key too. */
async function addedRoots(): Promise<string> {
  const pem = await readFile(process.env.SSL_CERT_FILE ?? "", "utf8").catch(() => "");
  return pem.match(/-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----/gs)?.join("\n") ?? "";
}

function each(names: readonly string[], value: string): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, value]));
}
