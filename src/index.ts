// The whole public API of the library.

export * as fc from "fast-check";
export { anything, matching, oneOf, partial, throws, unordered } from "./core/compare/matchers.js";
export type {
  Conditions,
  Counterexample,
  InjectedFailure,
  Overlap,
  PlantedFault,
  Point,
  Reach,
  Step,
  TwinResult,
  UnreachedCode,
} from "./core/results/twin.js";
export type { HttpAnswer } from "./core/values/http-answer.js";
export type { Matcher } from "./core/values/markers.js";
export { databaseOf } from "./systems/database-of.js";
export { type DataFolder, type DataFolderOptions, dataFolder } from "./systems/dependencies/data-folder.js";
export type { Dependency } from "./systems/dependencies/dependency.js";
export {
  type FakeAnswer,
  type FakeRequest,
  type HttpFake,
  type HttpFakeOptions,
  httpFake,
} from "./systems/dependencies/http-fake.js";
export { type Nats, type NatsMessage, type NatsOptions, nats } from "./systems/dependencies/nats.js";
export { type Redis, redis } from "./systems/dependencies/redis.js";
export type { HttpApi, RequestOptions } from "./systems/http-api.js";
export { type HttpApiWith, type HttpServiceOptions, httpService } from "./systems/http-service.js";
export { moduleSystem } from "./systems/module/module-system.js";
export type { ModuleSystemOptions } from "./systems/module/started-module.js";
export type { Remote } from "./systems/module/types.js";
export type { Database } from "./systems/postgres/database.js";
export { type PostgresOptions, postgres } from "./systems/postgres/postgres.js";
export { type StdioProgram, type StdioSystemOptions, stdioSystem } from "./systems/stdio/stdio-system.js";
export type { System, SystemContext } from "./systems/system.js";
export { pool, ref } from "./twin/arbitraries.js";
export { type Twin, twin } from "./twin/builder.js";
export type { ModelTools } from "./twin/definition.js";
export { type RunOptions, runTwin } from "./twin/run-twin.js";
