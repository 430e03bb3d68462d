// Validates individual values from a user's module. An invalid member causes a UsageError, and an invalid return value
// a RunError.
import * as v from "valibot";
import { quoteValue, RunError, UsageError } from "../../../core/errors.ts";

/** Async and generator functions return before their body has run. */
export const SYNC_FUNCTION_SCHEMA = v.pipe(
  v.function("a function"),
  v.check((method) => !(Symbol.toStringTag in method), "a synchronous function, not async or a generator"),
);

/** The message of each schema in `entries` describes the expected value of that member. Other members are allowed. */
export function createObjectSchema(entries: v.ObjectEntries): v.GenericSchema {
  return v.object(entries, "an object");
}

/** Validates the values of the module at `path`, and prefixes every error message with `path`. */
export class ModuleContract {
  constructor(private readonly path: string) {}

  createError(message: string): RunError {
    return new RunError(`${this.path}: ${message}`);
  }

  /** Throws for the first member of `value` that is missing or of the wrong type. */
  checkMembers(ownerName: string, schema: v.GenericSchema, value: unknown): void {
    const [issue] = v.safeParse(schema, value, { abortEarly: true }).issues ?? [];
    if (issue === undefined) return;
    const name = v.getDotPath(issue);
    const actualSuffix = typeof issue.input === "function" ? "" : `, got ${quoteValue(issue.input)}`;
    const message =
      name !== null && issue.input === undefined
        ? `the ${ownerName} needs ${name}`
        : `the ${ownerName}${name === null ? "" : `'s ${name}`} must be ${issue.message}${actualSuffix}`;
    throw new UsageError(`${this.path}: ${message}`);
  }

  /** Returns `result` unless it is a promise, which a function that is not declared async may still return. */
  requireSync<Result>(method: string, result: Result): Result {
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return result;
    // An unhandled rejection would terminate the process, with every other session in it.
    Promise.resolve(result).catch(() => {});
    throw this.createError(`${method}() returned a promise; it must be synchronous, and cannot be async`);
  }

  /** Copies own and inherited members, with methods bound to `source`, so that class instances work too. */
  copyMembers<Source extends object>(source: Source): Source {
    const members = new Map<string, unknown>();
    for (let owner = source; owner !== null && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
      for (const name of Object.getOwnPropertyNames(owner)) {
        const member: unknown = Reflect.get(source, name);
        if (name === "constructor" || member === null) continue;
        const callMethod = (...args: unknown[]): unknown =>
          this.requireSync(name, Reflect.apply(member as () => unknown, source, args));
        members.set(name, typeof member === "function" ? callMethod : member);
      }
    }
    return Object.fromEntries(members) as Source;
  }
}
