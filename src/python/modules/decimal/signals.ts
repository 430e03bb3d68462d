// The decimal module's exceptions.
import { ARITHMETIC_ERROR, PyException, TYPE_ERROR, ZERO_DIVISION_ERROR } from "../../runtime/exceptions.ts";
import { PyType } from "../../runtime/types.ts";

export const SIGNALS: Record<string, PyType> = {};

function defineSignalType(name: string, ...bases: PyType[]): PyType {
  const inheritedTypes = bases.flatMap((base) => base.mro);
  const ancestors = inheritedTypes.filter((type, index) => inheritedTypes.lastIndexOf(type) === index);
  SIGNALS[name] = new PyType(name, bases, "decimal", ancestors);
  return SIGNALS[name];
}

export const DECIMAL_EXCEPTION = defineSignalType("DecimalException", ARITHMETIC_ERROR);
export const INVALID_OPERATION = defineSignalType("InvalidOperation", DECIMAL_EXCEPTION);
export const CONVERSION_SYNTAX = defineSignalType("ConversionSyntax", INVALID_OPERATION);
export const DIVISION_IMPOSSIBLE = defineSignalType("DivisionImpossible", INVALID_OPERATION);
export const DIVISION_UNDEFINED = defineSignalType("DivisionUndefined", INVALID_OPERATION, ZERO_DIVISION_ERROR);
export const DIVISION_BY_ZERO = defineSignalType("DivisionByZero", DECIMAL_EXCEPTION, ZERO_DIVISION_ERROR);
const INEXACT = defineSignalType("Inexact", DECIMAL_EXCEPTION);
const ROUNDED = defineSignalType("Rounded", DECIMAL_EXCEPTION);
export const OVERFLOW = defineSignalType("Overflow", INEXACT, ROUNDED);
defineSignalType("Underflow", INEXACT, ROUNDED, defineSignalType("Subnormal", DECIMAL_EXCEPTION));
defineSignalType("Clamped", DECIMAL_EXCEPTION);
defineSignalType("FloatOperation", DECIMAL_EXCEPTION, TYPE_ERROR);

/**
 * The exception's argument is the list of `conditions`. Subclasses of InvalidOperation are raised as InvalidOperation
 * itself.
 */
export function createSignalError(...conditions: PyType[]): PyException {
  const [firstCondition] = conditions;
  return new PyException(firstCondition.isSubtypeOf(INVALID_OPERATION) ? INVALID_OPERATION : firstCondition, [
    conditions,
  ]);
}
