// One unsealed bash process, in a process group of its own that does not outlive the call.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

import { Capture } from "./capture.js";
import { SoundstageError } from "./errors.js";

export interface Execution {
  stdout: string;
  stderr: string;
  exitCode: number;
  timedOut: boolean;
  truncated: boolean;
  /** For a model: the output, and after a failure also standard error and the exit code. */
  text: string;
}

interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeout: number;
  maxOutput: number;
  signal: AbortSignal;
}

const TIMED_OUT = 124; // as a shell has it
const LINGER_MS = 1000; // a background job may hold the output open

// Node's pipes are sockets. On one, bash would read ~/.bashrc, and /dev/stdout cannot be opened: hence --norc and cat.
// The first line kills the group when descriptor 3 closes, which it also does if this process is killed.
// The code is read whole, so that a command which reads its input does not swallow the rest.
const SCRIPT = `
( (read -u 3; kill -KILL 0) >/dev/null 2>&1 & )
exec bash --norc -c 'eval "$(cat)"' 3<&- > >(cat) 2> >(cat >&2)`;

export async function runBash(code: string, { cwd, env, timeout, maxOutput, signal }: Launch): Promise<Execution> {
  signal.throwIfAborted();
  const bash = spawn("bash", ["--norc", "-c", SCRIPT], { cwd, env, detached: true, stdio: Array(4).fill("pipe") });
  await once(bash, "spawn").catch((cause) => {
    throw new SoundstageError(`cannot start bash: ${cause.message}`, { cause });
  });
  const [out, err] = [new Capture(bash.stdout, maxOutput), new Capture(bash.stderr, maxOutput)];
  bash.stdin.on("error", () => {}).end(code); // it may be killed before it has read everything

  let timedOut = false;
  const kill = () => killGroup(bash.pid!);
  const timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeout * 1000);
  signal.addEventListener("abort", kill);
  if (signal.aborted) kill();
  const [status, endedBy] = (await once(bash, "exit")) as [number | null, NodeJS.Signals];
  clearTimeout(timer);
  signal.removeEventListener("abort", kill);

  await Promise.race([Promise.all([out.closed, err.closed]), sleep(LINGER_MS, null, { ref: false })]);
  kill();
  for (const stream of bash.stdio) stream?.destroy();
  signal.throwIfAborted();
  const exitCode = timedOut ? TIMED_OUT : (status ?? 128 + constants.signals[endedBy]);
  const truncated = out.truncated || err.truncated;
  return described({ stdout: out.text, stderr: err.text, exitCode, timedOut, truncated });
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // Nothing is left of it.
  }
}

export function described(result: Omit<Execution, "text">): Execution {
  const { stdout, stderr, exitCode, timedOut } = result;
  const parts = [stdout.trimEnd()];
  if (exitCode) {
    parts.push(stderr && `[stderr]\n${stderr.trimEnd()}`);
    parts.push(timedOut ? "[killed: out of time]" : `[exit code ${exitCode}]`);
  }
  return { ...result, text: parts.filter(Boolean).join("\n") || "[no output]" };
}
