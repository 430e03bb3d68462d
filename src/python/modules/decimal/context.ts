// A context's precision and rounding are configurable. Its traps and exponent limits always have the default values.
import { requireIndex, tryUnwrapInt } from "../../runtime/arguments.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { executionBudget } from "../../runtime/limits.ts";
import { createBuiltInType, type PyType, unwrapPrimitive } from "../../runtime/types.ts";
import { PyObject, type Value } from "../../runtime/values.ts";
import { type Context, ROUNDING_RULES, type Rounding } from "./rounding.ts";

export const CONTEXT = createBuiltInType("Context", "decimal");
const MAX_PRECISION_DIGITS = 10_000;

function toRoundingMode(value: Value): Rounding {
  const name = unwrapPrimitive(value);
  if (typeof name === "string" && Object.hasOwn(ROUNDING_RULES, name)) return name as Rounding;
  throw createTypeError(
    "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n" +
      "   ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]",
  );
}

function toPrecision(value: Value): number {
  if (tryUnwrapInt(value) === undefined) throw createTypeError("an integer is required");
  const precision = requireIndex(value);
  if (Math.abs(precision) > MAX_PRECISION_DIGITS)
    throw new Unsupported(`a decimal precision above ${MAX_PRECISION_DIGITS}`);
  if (precision < 1) throw createValueError("valid range for prec is [1, MAX_PREC]");
  return precision;
}

export class PyContext extends PyObject implements Context {
  precision = 28;
  rounding: Rounding = "ROUND_HALF_EVEN";

  get type(): PyType {
    return CONTEXT;
  }

  /** Returns a copy with `precision` and `rounding` overridden, unless they are None. */
  deriveContext(precision: Value = null, rounding: Value = null): PyContext {
    const derivedContext = new PyContext();
    derivedContext.precision = toPrecision(precision ?? this.precision);
    derivedContext.rounding = toRoundingMode(rounding ?? this.rounding);
    return derivedContext;
  }

  override copy(): PyContext {
    return this.deriveContext();
  }

  override repr(): string {
    throw new Unsupported("repr() of a decimal context");
  }

  override setAttribute(name: string, value: Value): true {
    if (name === "prec") this.precision = toPrecision(value);
    else if (name === "rounding") this.rounding = toRoundingMode(value);
    else throw new Unsupported(`setting a decimal context's ${name}`);
    return true;
  }
}

export function setContext(context: PyContext): PyContext {
  executionBudget.moduleState.set("decimal", context);
  return context;
}

/** Each Python source has a separate context, stored in its module state. */
export function getCurrentContext(): PyContext {
  return (executionBudget.moduleState.get("decimal") as PyContext | undefined) ?? setContext(new PyContext());
}

/** Resolves a method's optional `context` and `rounding` arguments to a context. */
export function resolveContext(context: Value = null, rounding: Value = null): PyContext {
  const resolvedContext = context ?? getCurrentContext();
  if (!(resolvedContext instanceof PyContext)) throw createTypeError("optional argument must be a context");
  return rounding === null ? resolvedContext : resolvedContext.deriveContext(null, rounding);
}
