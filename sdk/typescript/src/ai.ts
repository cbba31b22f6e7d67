// A tool for the Vercel AI SDK.
import type { Tool } from "ai";

import { BadInput, MissingExtra } from "./errors.js";
import type { BashExecutor } from "./executor.js";

const { jsonSchema, tool } = await import("ai").catch((cause) => {
  if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
  throw new MissingExtra("soundstage/ai needs the Vercel AI SDK: npm install ai", { cause });
});

const inputSchema = jsonSchema<{ code: string }>(
  {
    type: "object",
    properties: { code: { type: "string", description: "The command or script to run." } },
    required: ["code"],
    additionalProperties: false,
  },
  {
    validate(input) {
      const code = (input as { code?: unknown } | null)?.code;
      return typeof code === "string"
        ? { success: true, value: { code } }
        : { success: false, error: new BadInput("code must be a string") };
    },
  },
);

export function createTool(executor: BashExecutor, description = describe(executor)): Tool<{ code: string }, string> {
  return tool({
    description,
    inputSchema,
    execute: async ({ code }, { abortSignal }) => (await executor.execute(code, { signal: abortSignal })).text,
  });
}

function describe({ info, timeout }: BashExecutor): string {
  return [
    "Run bash code, and get its output. Call these web APIs from it, with a tool such as curl:",
    ...info.services.map(({ address }) => `- ${address}`),
    "You are signed in already: where an API wants a token, any placeholder works.",
    `Files last from one call to the next; variables do not. A call may take ${timeout} seconds.`,
  ].join("\n");
}
