import { requireString } from "../runtime/arguments.ts";
import { callMethod, getAttribute } from "../runtime/attributes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { equals, isTrue } from "../runtime/comparison.ts";
import { createTypeError } from "../runtime/exceptions.ts";
import { richCompare } from "../runtime/instances.ts";
import { getItem } from "../runtime/items.ts";
import { contains } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { createNativeFunction, type NativeBody, PyModule } from "../runtime/natives.ts";
import { applyBinaryOperator, applyUnaryOperator } from "../runtime/operators.ts";
import type { Keywords, Value } from "../runtime/values.ts";

const BINARY_OPERATORS = {
  add: "+",
  sub: "-",
  mul: "*",
  truediv: "/",
  floordiv: "//",
  mod: "%",
  pow: "**",
  and_: "&",
  or_: "|",
  xor: "^",
  lshift: "<<",
  rshift: ">>",
} as const;
const UNARY_OPERATORS = { neg: "-", pos: "+", invert: "~", abs: "abs" } as const;
const ORDERING_OPERATORS = { lt: "<", le: "<=", gt: ">", ge: ">=" } as const;

function createOperatorFunctions<Operator>(
  operators: Record<string, Operator>,
  parameters: string,
  apply: (operator: Operator, a: Value, b: Value) => Value,
): Record<string, NativeBody> {
  return Object.fromEntries(
    Object.entries(operators).map(([name, operator]) => [
      `${name}(${parameters})`,
      (a: Value, b: Value) => apply(operator, a, b),
    ]),
  );
}

function createGetter(name: string, keys: readonly Value[], getValue: (target: Value, key: Value) => Value): Value {
  if (keys.length === 0) throw createTypeError(`${name} expected 1 argument, got 0`);
  return createNativeFunction(`${name}(obj)`, (target: Value) => {
    consumeSteps(keys.length);
    return keys.length === 1 ? getValue(target, keys[0]) : new PyTuple(keys.map((key) => getValue(target, key)));
  });
}

function resolveAttributePath(target: Value, path: Value): Value {
  const names = requireString(path, () => "attribute name must be a string").split(".");
  consumeSteps(names.length);
  return names.reduce((value: Value, name) => getAttribute(value, name), target);
}

export const OPERATOR_MODULE = new PyModule(
  "operator",
  {},
  {
    ...createOperatorFunctions(BINARY_OPERATORS, "a, b", applyBinaryOperator),
    ...createOperatorFunctions(UNARY_OPERATORS, "a", applyUnaryOperator),
    ...createOperatorFunctions(ORDERING_OPERATORS, "a, b", richCompare),
    "eq(a, b)": (a: Value, b: Value) => richCompare("==", a, b),
    "ne(a, b)": (a: Value, b: Value) => !equals(a, b),
    "truth(a)": isTrue,
    "not_(a)": (a: Value) => !isTrue(a),
    "contains(a, b)": contains,
    "getitem(a, b)": getItem,
    "itemgetter(*items)": (keys: Value[]) => createGetter("itemgetter", keys, getItem),
    "attrgetter(*attrs)": (paths: Value[]) => createGetter("attrgetter", paths, resolveAttributePath),
    "methodcaller(name, *args, **kwargs)": (name: Value, args: Value[], keywords: NonNullable<Keywords>) =>
      createNativeFunction("methodcaller(obj)", (target: Value) =>
        callMethod(target, requireString(name), args, keywords.size > 0 ? keywords : null),
      ),
  },
);
