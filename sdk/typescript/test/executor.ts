// tests/integrations/test_typescript.py runs this against the packed package, where there is only loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { BadInput, BashExecutor, Soundstage } from "soundstage";

const stage = new Soundstage();
const env = await stage.environment({ templates: ["company/slack"] });

async function until(condition: () => boolean) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 500, `never true: ${condition}`);
    await sleep(20);
  }
}

function hasEnded(pid: string) {
  assert.match(pid, /^\d+\n$/);
  try {
    return readFileSync(`/proc/${pid.trim()}/stat`, "utf8").includes(") Z ");
  } catch {
    return true;
  }
}

test("curl, Node and Python write through the proxy", async () => {
  await using bash = new BashExecutor(env);
  const url = "https://slack.com/api/chat.postMessage?channel=random&text=";
  const done = await bash.execute(`set -e
    curl -sS -X POST '${url}curl'
    node -e 'fetch("${url}node", { method: "POST" })'
    python3 -c 'import urllib.request as r; r.urlopen("${url}python", b"")'`);
  assert.equal(done.exitCode, 0, done.text);
  assert.deepEqual((await env.diff()).inserts.map((row) => row.message_text).sort(), ["curl", "node", "python"]);
});

test("files last until it is closed, and calls keep their order", async () => {
  const bash = new BashExecutor(env);
  const calls = ["sleep 0.1; echo é > note; export A=1", "cat; cat note; echo $A"].map((code) => bash.execute(code));
  assert.equal((await calls[1]).stdout, "é\n\n");
  await bash.close();
  assert.equal(existsSync(bash.workspace), false);
  await assert.rejects(bash.execute("true"), /closed/);
});

test("no secret is inherited, not even from .bashrc", async () => {
  const home = resolve(mkdtempSync("home"));
  writeFileSync(join(home, ".bashrc"), "export FROM_RC=secret");
  process.env.SLACK_BOT_TOKEN = process.env.MODEL_KEY = "secret";
  await using bash = new BashExecutor(env, { variables: { HOME: home, MINE: "given" } });
  const { stdout } = await bash.execute("env");
  assert.match(stdout, /^MINE=given$/m);
  assert.doesNotMatch(stdout, /=secret|SOUNDSTAGE_API_KEY|SOUNDSTAGE_URL/);
});

test("SOUNDSTAGE_NOW counts the steps already taken", async () => {
  await using first = new BashExecutor(env);
  await first.execute("curl -sS -X POST 'https://slack.com/api/chat.postMessage?channel=random&text=Hi'");
  const info = await stage.api.forkEnv({ envId: env.id });
  assert.notEqual(info.now, info.startsAt);
  await using bash = new BashExecutor({ info });
  assert.equal((await bash.execute("echo $SOUNDSTAGE_NOW")).stdout, `${info.now}\n`);
});

test("a failure is described", async () => {
  await using bash = new BashExecutor(env);
  const { text } = await bash.execute("echo out > /dev/stdout; echo why > /dev/stderr; true & wait; exit 3");
  assert.equal(text, "out\n[stderr]\nwhy\n[exit code 3]");
  assert.equal((await bash.execute("kill $$")).exitCode, 143);
});

test("a background job ends with its call, or when time runs out", async () => {
  await using bash = new BashExecutor(env);
  const left = await bash.execute("sleep 100 & echo $!");
  const late = await bash.execute("sleep 100 & echo $!; wait", { timeout: 1 });
  assert.deepEqual([left.exitCode, left.timedOut, late.exitCode, late.timedOut], [0, false, 124, true]);
  await until(() => hasEnded(left.stdout) && hasEnded(late.stdout));
});

test("a signal stops a command", async () => {
  await using bash = new BashExecutor(env);
  await assert.rejects(bash.execute("sleep 100", { signal: AbortSignal.timeout(200) }), { name: "TimeoutError" });
  assert.equal((await bash.execute("true")).text, "[no output]");
});

test("a command ends when its program is killed", async () => {
  const workspace = resolve(mkdtempSync("workspace"));
  const code = `import { BashExecutor } from "soundstage";
    await new BashExecutor(...JSON.parse(process.argv[1])).execute("echo $$ > new; mv new pid; sleep 100");`;
  const argument = JSON.stringify([{ info: env.info }, { workspace }]);
  const program = spawn(process.execPath, ["--input-type=module", "-e", code, argument]);
  await until(() => existsSync(join(workspace, "pid")));
  program.kill("SIGKILL");
  await until(() => hasEnded(readFileSync(join(workspace, "pid"), "utf8")));
});

test("long code runs, and long output keeps its start and its end", async () => {
  await using bash = new BashExecutor(env, { maxOutput: 10 });
  const { stdout, truncated } = await bash.execute(`echo start${"x".repeat(1_000_000)}last`);
  assert.deepEqual([stdout, truncated], ["start\n[1000000 bytes left out]\nlast\n", true]);
});

test("bad limits are refused", () => {
  for (const options of [{ timeout: 0 }, { timeout: Infinity }, { timeout: NaN }, { maxOutput: 0.5 }]) {
    assert.throws(() => new BashExecutor(env, options), BadInput);
  }
});
