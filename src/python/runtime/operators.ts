// Python's binary and unary operators, on every type.

import { convertIntToFloat, tryUnwrapInt } from "./arguments.ts";
import { applyFloatOperator, applyIntOperator } from "./arithmetic.ts";
import { callMethod } from "./attributes.ts";
import { PyDict, PySet, PyTuple } from "./collections.ts";
import { tryUnwrapNumber } from "./comparison.ts";
import { createTypeError, Unsupported } from "./exceptions.ts";
import { formatPercentTemplate } from "./formatting/percent.ts";
import { toList } from "./iteration.ts";
import { consumeStepsForLength, consumeStepsForList, consumeStepsForSize } from "./limits.ts";
import { PyBytes, PyFloat, toInt } from "./scalars.ts";
import { getTypeName, SET, unwrapPrimitive } from "./types.ts";
import { type BinaryOperator, PyObject, type UnaryOperator, type Value } from "./values.ts";

function applyNumberOperator(operator: BinaryOperator, a: Value, b: Value): Value | undefined {
  const x = tryUnwrapInt(a);
  const y = tryUnwrapInt(b);
  if (x !== undefined && y !== undefined) {
    const result = applyIntOperator(operator, x, y);
    return typeof a === "boolean" && typeof b === "boolean" && "&|^".includes(operator) ? result === 1 : result;
  }
  const left = tryUnwrapNumber(a);
  const right = tryUnwrapNumber(b);
  return left === undefined || right === undefined
    ? undefined
    : applyFloatOperator(operator, convertIntToFloat(left), convertIntToFloat(right));
}

function concatenateItems(first: readonly Value[], second: readonly Value[]): Value[] {
  consumeStepsForList(first.length + second.length);
  return first.concat(second);
}

function concatenateSequences(a: Value, b: Value): Value | undefined {
  if (typeof a === "string" && typeof b === "string") return consumeStepsForLength(a + b);
  if (Array.isArray(a) && Array.isArray(b)) return concatenateItems(a, b);
  if (a instanceof PyTuple && b instanceof PyTuple) return new PyTuple(concatenateItems(a.items, b.items));
  if (a instanceof PyBytes && b instanceof PyBytes) return new PyBytes(consumeStepsForLength(a.text + b.text));
  if (a instanceof PyBytes) throw createTypeError(`can't concat ${getTypeName(b)} to bytes`);
  return undefined;
}

function isSequence(value: Value): boolean {
  return typeof value === "string" || Array.isArray(value) || value instanceof PyTuple || value instanceof PyBytes;
}

function repeatSequence(sequence: Value, multiplier: Value): Value {
  const int = tryUnwrapInt(multiplier);
  if (int === undefined)
    throw createTypeError(`can't multiply sequence by non-int of type '${getTypeName(multiplier)}'`);
  const items =
    sequence instanceof PyBytes
      ? sequence.text
      : sequence instanceof PyTuple
        ? sequence.items
        : (sequence as string | Value[]);
  const repeatCount = items.length === 0 ? 0 : Math.max(0, Number(int));
  consumeStepsForSize(items.length * repeatCount);
  if (typeof items === "string")
    return sequence instanceof PyBytes ? new PyBytes(items.repeat(repeatCount)) : items.repeat(repeatCount);
  consumeStepsForList(items.length * repeatCount);
  const repeatedItems = Array.from({ length: items.length * repeatCount }, (_, index) => items[index % items.length]);
  return sequence instanceof PyTuple ? new PyTuple(repeatedItems) : repeatedItems;
}

export function applySetOperator(operator: BinaryOperator, a: PySet, b: PySet): PySet | undefined {
  consumeStepsForSize(a.size + b.size);
  const filterMembers = (source: PySet, other: PySet, isInOther: boolean): Value[] => {
    const members: Value[] = [];
    source.membersByHash.forEach((member, hash) => {
      if (other.membersByHash.has(hash) === isInOther) members.push(member);
    });
    return members;
  };
  if (operator === "|") return new PySet([...a.membersByHash.values(), ...b.membersByHash.values()], a.type);
  if (operator === "&" || operator === "-") return new PySet(filterMembers(a, b, operator === "&"), a.type);
  return operator === "^"
    ? new PySet([...filterMembers(a, b, false), ...filterMembers(b, a, false)], a.type)
    : undefined;
}

function applyContainerOperator(operator: BinaryOperator, a: Value, b: Value): Value | undefined {
  if (operator === "%" && a instanceof PyBytes) throw new Unsupported("% formatting of bytes");
  if (operator === "+") return concatenateSequences(a, b);
  if (operator === "*") return isSequence(a) ? repeatSequence(a, b) : isSequence(b) ? repeatSequence(b, a) : undefined;
  if (a instanceof PySet && b instanceof PySet) return applySetOperator(operator, a, b);
  if (operator === "|" && a instanceof PyDict && b instanceof PyDict)
    return PyDict.fromEntries(consumeStepsForLength([...a.entries(), ...b.entries()]));
  return undefined;
}

export function applyBinaryOperator(operator: BinaryOperator, a: Value, b: Value, symbol: string = operator): Value {
  if (typeof a === "number" && typeof b === "number" && operator !== "@")
    return applyIntOperator(operator, a, b) as Value;
  if (a instanceof PyFloat || b instanceof PyFloat) {
    const x = a instanceof PyFloat ? a.value : a;
    const y = b instanceof PyFloat ? b.value : b;
    const result = typeof x === "number" && typeof y === "number" ? applyFloatOperator(operator, x, y) : undefined;
    if (result !== undefined) return result;
  }
  const left = unwrapPrimitive(a);
  if (operator === "%" && typeof left === "string") return formatPercentTemplate(left, b);
  // None (null) is a valid result, so `??` cannot chain these calls.
  let result = a instanceof PyObject ? a.applyBinaryOperator?.(operator, b, false) : undefined;
  if (result === undefined && b instanceof PyObject) result = b.applyBinaryOperator?.(operator, a, true);
  if (result === undefined)
    result = applyNumberOperator(operator, a, b) ?? applyContainerOperator(operator, left, unwrapPrimitive(b));
  if (result !== undefined) return result;
  if (operator === "+" && isSequence(left)) {
    throw createTypeError(
      `can only concatenate ${getTypeName(left)} (not "${getTypeName(b)}") to ${getTypeName(left)}`,
    );
  }
  throw createTypeError(
    `unsupported operand type(s) for ${symbol === "**" ? "** or pow()" : symbol}: '${getTypeName(a)}' and '${getTypeName(b)}'`,
  );
}

/** Augmented assignment such as `a += b`, which mutates a list, set or dict in place. */
export function applyInPlaceOperator(operator: BinaryOperator, a: Value, b: Value): Value {
  if (typeof b === "number" && typeof a === "number" && operator !== "@")
    return applyIntOperator(operator, a, b) as Value;
  const customResult = a instanceof PyObject ? a.applyInPlaceOperator?.(operator, b) : undefined;
  if (customResult !== undefined) return customResult;
  if (Array.isArray(a) && (operator === "+" || operator === "*")) {
    const items = operator === "+" ? toList(b) : (repeatSequence(a, b) as Value[]);
    if (operator === "*") a.length = 0;
    for (const item of items) a.push(item);
    return a;
  }
  if (a instanceof PyDict && operator === "|") {
    callMethod(a, "update", [b]);
    return a;
  }
  const result = applyBinaryOperator(operator, a, b, `${operator}=`);
  if (!(a instanceof PySet && a.type === SET && result instanceof PySet)) return result;
  a.replaceMembers(result);
  return a;
}

export function applyUnaryOperator(operator: UnaryOperator, value: Value): Value {
  const customResult = value instanceof PyObject ? value.applyUnaryOperator?.(operator) : undefined;
  if (customResult !== undefined) return customResult;
  const int = tryUnwrapInt(value);
  if (int !== undefined) {
    if (operator === "~") return toInt(~BigInt(int));
    return operator === "-" || (operator === "abs" && int < 0) ? (typeof int === "number" ? 0 - int : -int) : int;
  }
  const unwrapped = unwrapPrimitive(value);
  if (unwrapped instanceof PyFloat && operator !== "~") {
    return operator === "+" ? unwrapped : new PyFloat(operator === "-" ? -unwrapped.value : Math.abs(unwrapped.value));
  }
  throw createTypeError(
    `bad operand type for ${operator === "abs" ? "abs()" : `unary ${operator}`}: '${getTypeName(value)}'`,
  );
}
