import { type Api, type Schemas, connect } from "./api.js";

const DEFAULT_URL = "http://127.0.0.1:8000";
const DEFAULT_TTL_SECONDS = 86400;

export type Spec = Record<string, unknown>;

export interface Server {
  url: string;
  key?: string;
}

export function defaultServer(): Server {
  return { url: process.env.SOUNDSTAGE_URL || DEFAULT_URL, key: process.env.SOUNDSTAGE_API_KEY?.trim() };
}

/** A server that `soundstage serve` runs. */
export class Soundstage {
  readonly api: Api;
  readonly #server: Server;

  constructor(url = defaultServer().url, key = defaultServer().key) {
    this.#server = { url, key: key?.trim() };
    this.api = connect(url, this.#server.key);
  }

  /** Make an environment, with the fields of `initEnv`, and start a run in it. `spec` is what grades that run. */
  async environment({ spec, ...ask }: Schemas["InitEnv"] & { spec?: Spec }): Promise<Environment> {
    const info = await this.api.initEnv({ ...ask, ttlSeconds: ask.ttlSeconds ?? DEFAULT_TTL_SECONDS });
    const envId = info.environmentId;
    try {
      const { runId } = await this.api.startRun({ envId, expectedOutput: spec });
      return new Environment(this.api, info, runId, this.#server);
    } catch (error) {
      await this.api.deleteEnv({ envId });
      throw error;
    }
  }
}

/** One agent's private copy of some services, and a run in it. The run can still be graded after `delete`. */
export class Environment implements AsyncDisposable {
  readonly id: string;
  /** The task's; empty without one. */
  readonly prompt: string;
  readonly #api: Api;
  readonly #server: Server;

  constructor(
    api: Api,
    readonly info: Schemas["EnvInfo"],
    readonly runId: string,
    server = defaultServer(),
  ) {
    this.#api = api;
    this.#server = server;
    this.id = info.environmentId;
    this.prompt = info.prompt ?? "";
  }

  /** A getter, so that the key is not printed or serialised with the environment. */
  get server(): Server {
    return this.#server;
  }

  async diff(): Promise<Schemas["Diff"]> {
    return (await this.#api.diffRun({ runId: this.runId })).diff;
  }

  /** `answer` is what the agent said. Without `spec`, the run's own or its task's is used. */
  grade({ spec, answer }: { spec?: Spec; answer?: string } = {}): Promise<Schemas["RunResult"]> {
    return this.#api.evaluateRun({ runId: this.runId, expectedOutput: spec, answer });
  }

  /** The whole journal. */
  async steps(): Promise<Schemas["StepInfo"][]> {
    const steps = [];
    for (let after: number | null = 0; after !== null;) {
      const page: Schemas["JournalPage"] = await this.#api.readJournal({ envId: this.id, after });
      steps.push(...page.steps);
      after = page.nextAfter;
    }
    return steps;
  }

  async delete(): Promise<void> {
    await this.#api.deleteEnv({ envId: this.id });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.delete();
  }
}
