// Loads a user's environment or policy. A module is loaded only if the caller specifies its path.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ChatPolicy, Environment } from "../../core/environment.ts";
import { getErrorMessage, quoteValue, UsageError } from "../../core/errors.ts";
import { createEnvironment, ENVIRONMENT_IDS } from "./registry.ts";
import { ModuleContract } from "./user-contract/module-contract.ts";
import { validateEnvironment } from "./user-contract/validated-environment.ts";
import { ValidatedPolicy } from "./user-contract/validated-policy.ts";

export function isModulePath(name: string): boolean {
  return /[/\\]|\.[cm]?[jt]s$/.test(name);
}

/** Calls a module's default export with its arguments. */
async function instantiateModule(path: string, args: unknown): Promise<unknown> {
  try {
    const { default: factory } = await import(pathToFileURL(resolve(path)).href);
    if (typeof factory !== "function")
      throw new Error("its default export must be a function that takes the arguments");
    return await factory(args);
  } catch (error) {
    throw new UsageError(`${path}: ${getErrorMessage(error)}`);
  }
}

async function loadEnvironmentModule(path: string, args: Readonly<Record<string, unknown>>): Promise<Environment> {
  return validateEnvironment(new ModuleContract(path), (await instantiateModule(path, args)) as Environment, args);
}

/** Opens a built-in environment by name, or a user's environment by module path. */
export function openEnvironment(nameOrPath: string, args: Readonly<Record<string, unknown>>): Promise<Environment> {
  return isModulePath(nameOrPath) ? loadEnvironmentModule(nameOrPath, args) : createEnvironment(nameOrPath, args);
}

/**
 * Opens the environment of stored episodes. Only the caller can specify `modulePath`; stored data never selects code to
 * load.
 */
export async function openStoredEnvironment(
  env: string,
  modulePath: string | undefined,
  args: Readonly<Record<string, unknown>>,
): Promise<Environment> {
  if (modulePath === undefined && !ENVIRONMENT_IDS.includes(env)) {
    throw new UsageError(
      `these episodes use environment ${quoteValue(env)}, which is not built in; specify its module with --env ./FILE.js`,
    );
  }
  // A built-in environment's stored tasks are self-contained, so the arguments that generated them are not needed.
  const environment = await (modulePath === undefined ? createEnvironment(env, {}) : openEnvironment(modulePath, args));
  if (environment.id !== env)
    throw new UsageError(
      `${modulePath} defines environment ${environment.id}, but these episodes use ${quoteValue(env)}`,
    );
  return environment;
}

export async function loadPolicyModule(path: string, args: Readonly<Record<string, unknown>>): Promise<ChatPolicy> {
  return new ValidatedPolicy(new ModuleContract(path), (await instantiateModule(path, args)) as ChatPolicy);
}
