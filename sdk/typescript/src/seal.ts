// The seal is made by the Python package, in a process that lasts from one call to the next.
import { type ChildProcessByStdio, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";

import { BadInput, NotFound, SoundstageError } from "./errors.js";
import { builtWith } from "./generated/constants.js";
import { type Execution, described } from "./shell.js";

/** Named as `soundstage shell` reads them. */
export interface ShellSettings {
  url: string;
  key?: string;
  environment: string;
  workspace: string;
  max_output: number;
  variables: Record<string, string>;
  share: string[];
  hide: string[];
}

const UNSEALED = "or pass `sealed: false`, if you trust the code with your files, the network and the answers";

export class SealedShell {
  readonly #process: ChildProcessByStdio<Socket, Socket, null>;
  readonly #replies: AsyncIterator<string>;
  readonly #ended: Promise<unknown>;

  constructor(settings: ShellSettings) {
    const python = process.env.SOUNDSTAGE_PYTHON ?? (existsSync(builtWith) ? builtWith : undefined);
    const [program, ...words] = python ? [python, "-P", "-m", "soundstage"] : ["soundstage"];
    this.#process = spawn(program, [...words, "shell"], { stdio: ["pipe", "pipe", "inherit"], detached: true }) as never;
    this.#ended = new Promise((done) => this.#process.once("close", done).once("error", done));
    this.#replies = createInterface(this.#process.stdout)[Symbol.asyncIterator]();
    this.#process.stdin.on("error", () => {}).write(`${JSON.stringify(settings)}\n`);
  }

  /** After it rejects, this shell has ended. */
  async execute(code: string, timeout: number, signal: AbortSignal): Promise<Execution> {
    const end = () => this.#process.stdin.end();
    signal.addEventListener("abort", end);
    this.#keepNodeAlive("ref");
    try {
      signal.throwIfAborted();
      this.#process.stdin.write(`${JSON.stringify({ code, timeout })}\n`);
      const line = await this.#replies.next();
      signal.throwIfAborted();
      return read(line.done ? undefined : line.value);
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      signal.removeEventListener("abort", end);
      this.#keepNodeAlive("unref");
    }
  }

  async close(): Promise<void> {
    this.#keepNodeAlive("ref");
    this.#process.stdin.end();
    await this.#ended;
  }

  #keepNodeAlive(how: "ref" | "unref"): void {
    for (const handle of [this.#process, this.#process.stdin, this.#process.stdout]) handle[how]();
  }
}

function read(line: string | undefined): Execution {
  if (line === undefined) {
    throw new SoundstageError(
      `the seal needs Soundstage's Python package on this machine. Install it and set SOUNDSTAGE_PYTHON, ${UNSEALED}`,
    );
  }
  const { error, message, stdout, stderr, exit_code: exitCode, timed_out: timedOut, truncated } = JSON.parse(line);
  if (error) {
    const Kind = error === "BadInput" ? BadInput : error === "NotFound" ? NotFound : SoundstageError;
    throw new Kind(message.replace("--unsealed (sealed=False in Python)", "`sealed: false`"));
  }
  return described({ stdout, stderr, exitCode, timedOut, truncated });
}
