export type { Answer, Api, Ask, Schemas } from "./api.js";
export * from "./errors.js";
export { BashExecutor, type ExecutorOptions } from "./executor.js";
export type { Execution } from "./shell.js";
export { Environment, Soundstage, type Spec } from "./stage.js";
