// One function for each route of the control API.
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

import { BadInput, KeyRefused, LimitReached, NotFound, SoundstageError, StorageFailed, Unreachable } from "./errors.js";
import { routes } from "./generated/constants.js";
import type { components, operations } from "./generated/openapi.js";

/** The requests and replies, by the names that the server's `/docs` gives them. */
export type Schemas = components["schemas"];

type Name = keyof typeof routes;
type Json<Body> = { content: { "application/json": Body } };
type Fields<Part> = [NonNullable<Part>] extends [never] ? {} : NonNullable<Part>;

/** A route's fields in one object, whether they travel in the path, the query or the body. */
export type Ask<N extends Name> = Fields<operations[N]["parameters"]["path"]> &
  Fields<operations[N]["parameters"]["query"]> &
  (operations[N] extends { requestBody: Json<infer Body> } ? Body : {});

export type Answer<N extends Name> = operations[N]["responses"] extends
  { 200: Json<infer Body> } | { 201: Json<infer Body> }
  ? Body
  : never;

export type Api = {
  [N in Name]: {} extends Ask<N> ? (ask?: Ask<N>) => Promise<Answer<N>> : (ask: Ask<N>) => Promise<Answer<N>>;
};

const TIMEOUT_SECONDS = 120;

export function connect(url: string, key: string | undefined): Api {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new BadInput(`the server's URL must be like http://127.0.0.1:8000, and is ${JSON.stringify(url)}`);
  }
  const base = url.replace(/\/+$/, "");
  const calls = Object.entries(routes).map(([name, { method, path }]) => [
    name,
    async (ask: Record<string, unknown> = {}) => {
      if (key && /[^ -~]/.test(key)) throw new KeyRefused("the API key holds a character that no key has");
      const { target, body } = encode(method, path, ask);
      const reply = await send(method, new URL(base + target), key, body).catch((cause) => {
        const reason = cause.name === "AbortError" ? `no reply in ${TIMEOUT_SECONDS} s` : cause.message || cause.code;
        throw new Unreachable(`cannot reach ${base}: ${reason}. Is \`soundstage serve\` running?`, { cause });
      });
      return decode(base, reply.status, reply.body);
    },
  ]);
  return Object.fromEntries(calls);
}

function encode(method: string, path: string, ask: Record<string, unknown>): { target: string; body?: string } {
  const fields = { ...ask };
  const target = path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = fields[name];
    delete fields[name];
    // Such a segment would lead to another route.
    if (typeof value !== "string" || /^\.{0,2}$/.test(value)) {
      throw new BadInput(`${name} must be an id or a name, and is ${JSON.stringify(value)}`);
    }
    return encodeURIComponent(value);
  });
  if (method === "POST") return { target, body: JSON.stringify(fields) };
  const given = Object.entries(fields).filter(([, value]) => value != null);
  return { target: `${target}?${new URLSearchParams(given as [string, string][])}` };
}

// Not fetch: an environment's variables may be set in this process, and its proxy refuses the control API.
function send(method: string, url: URL, key: string | undefined, body: string | undefined) {
  const headers = { "content-type": "application/json", ...(key && { "x-api-key": key }) };
  const options = { method, headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) };
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    (url.protocol === "https:" ? https : http)
      .request(url, options, (reply) =>
        text(reply).then((body) => resolve({ status: reply.statusCode!, body }), reject),
      )
      .on("error", reject)
      .end(body);
  });
}

function decode(base: string, status: number, body: string): unknown {
  if (status === 500) throw new SoundstageError(`${base} failed; the server's log has the cause`);
  const reply = parse(body);
  if (reply && status < 300) return reply;
  if (typeof reply?.detail !== "string") {
    throw new Unreachable(`${base} answered with status ${status}, and is no Soundstage server`);
  }
  if (status === 401 || status === 403) {
    throw new KeyRefused(`${reply.detail}; give a key of this server, or set SOUNDSTAGE_API_KEY`);
  }
  const Refusal = { 400: BadInput, 404: NotFound, 413: BadInput, 422: LimitReached, 507: StorageFailed }[status];
  throw new (Refusal ?? SoundstageError)(reply.detail);
}

function parse(body: string): { detail?: unknown } | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
