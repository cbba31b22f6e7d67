import { mkdtempSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import type { Schemas } from "./api.js";
import { BadInput, SoundstageError } from "./errors.js";
import { type Execution, runBash } from "./shell.js";
import { prepareClients } from "./trust.js";

export interface ExecutorOptions {
  /** Seconds for each call. The default is 30. */
  timeout?: number;
  /** Bytes kept of each stream. The default is 100,000. */
  maxOutput?: number;
  /** The default is a temporary folder, which `close` removes. */
  workspace?: string;
  /** More variables for the commands. They cannot replace those of the proxy. */
  variables?: Record<string, string>;
}

// Any other variable of ours may be a secret, such as the key to the model.
const INHERITED = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "LD_LIBRARY_PATH"];
const MAX_TIMEOUT = 2_000_000; // a timer holds 2^31 ms

/**
 * Runs a model's commands against one environment. It is not sealed: they can do whatever this process can.
 *
 * Each call is a new process, one at a time. Files in the workspace last; variables and background jobs do not.
 */
export class BashExecutor implements AsyncDisposable {
  readonly workspace: string;
  readonly timeout: number;
  readonly maxOutput: number;
  readonly info: Schemas["EnvInfo"];
  readonly #variables: Record<string, string>;
  readonly #folder: string;
  readonly #closing = new AbortController();
  #clientVariables?: Record<string, string>;
  #idle: Promise<unknown> = Promise.resolve();

  constructor(env: { info: Schemas["EnvInfo"] }, options: ExecutorOptions = {}) {
    this.timeout = checkedTimeout(options.timeout ?? 30);
    this.maxOutput = options.maxOutput ?? 100_000;
    if (!(Number.isInteger(this.maxOutput) && this.maxOutput > 0)) {
      throw new BadInput("maxOutput must be a whole number, more than 0");
    }
    this.info = env.info;
    this.#variables = options.variables ?? {};
    this.#folder = resolve(mkdtempSync(join(tmpdir(), "soundstage-")));
    this.workspace = resolve(options.workspace ?? join(this.#folder, "workspace"));
  }

  /** A command that fails or runs out of time gives a result too. `signal` kills it, and rejects. */
  execute(code: string, options: { timeout?: number; signal?: AbortSignal } = {}): Promise<Execution> {
    const result = this.#idle.then(() => this.#run(code, options.timeout ?? this.timeout, options.signal));
    this.#idle = result.catch(() => {});
    return result;
  }

  /** Kills a command that is still running. */
  async close(): Promise<void> {
    this.#closing.abort(new SoundstageError("this executor is closed"));
    await this.#idle;
    await rm(this.#folder, { recursive: true, force: true }).catch(() => {}); // a command may have locked a folder
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #run(code: string, timeout: number, signal: AbortSignal | undefined): Promise<Execution> {
    this.#closing.signal.throwIfAborted();
    if (typeof code !== "string") throw new BadInput("the code must be a string");
    // Each time, because earlier code may have removed it.
    await mkdir(this.workspace, { recursive: true }).catch((cause) => {
      throw new BadInput(`cannot make the workspace ${this.workspace}: ${cause.message}`, { cause });
    });
    this.#clientVariables ??= await prepareClients(this.info, join(this.#folder, "clients"));
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    return runBash(code, {
      cwd: this.workspace,
      env: { ...inherited, ...this.#variables, ...this.#clientVariables },
      timeout: checkedTimeout(timeout),
      maxOutput: this.maxOutput,
      signal: signal ? AbortSignal.any([signal, this.#closing.signal]) : this.#closing.signal,
    });
  }
}

function checkedTimeout(seconds: number): number {
  if (seconds > 0 && seconds <= MAX_TIMEOUT) return seconds;
  throw new BadInput(`timeout must be more than 0 and at most ${MAX_TIMEOUT} seconds`);
}
