// The decimal module, and the methods of its types.

import { PyTuple } from "../../runtime/collections.ts";
import { createTypeError, Unsupported } from "../../runtime/exceptions.ts";
import { defineMembers, type NativeBody, PyModule } from "../../runtime/natives.ts";
import { RecordType } from "../../runtime/records.ts";
import { toInt } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import {
  addDecimals,
  compareToDecimal,
  createMinMaxOperation,
  divideDecimals,
  multiplyDecimals,
  type Operation,
  scaleByPowerOfTen,
  subtractDecimals,
} from "./arithmetic.ts";
import { CONTEXT, getCurrentContext, PyContext, resolveContext, setContext } from "./context.ts";
import { toParts, toRatio } from "./conversion.ts";
import { DECIMAL, PyDecimal, requireArithmeticOperand, toComparisonOperand, toDecimalNumber } from "./decimal.ts";
import { LocalContext } from "./local-context.ts";
import {
  copyWithSign,
  createDecimalFromInteger,
  type DecimalNumber,
  getAdjustedExponent,
  isNan,
  isZero,
} from "./number.ts";
import { computeExponential, computeLogarithm, computePower, computeSquareRoot } from "./powers.ts";
import {
  type Context,
  MAX_CONTEXT_EXPONENT,
  normalizeDecimal,
  quantizeDecimal,
  ROUNDING_RULES,
  toIntegral,
} from "./rounding.ts";
import { SIGNALS } from "./signals.ts";

const DECIMAL_TUPLE = new RecordType("DecimalTuple", "", ["sign", "digits", "exponent"], {
  unsupported: "_asdict _field_defaults _fields _make _replace",
});

const UNARY_OPERATIONS: Record<string, (value: DecimalNumber, context: Context) => DecimalNumber> = {
  normalize: normalizeDecimal,
  sqrt: computeSquareRoot,
  exp: computeExponential,
  ln: (value, context) => computeLogarithm("ln", value, context),
  log10: (value, context) => computeLogarithm("log10", value, context),
};

const BINARY_OPERATIONS: Record<string, Operation> = {
  compare: compareToDecimal,
  max: createMinMaxOperation(1),
  min: createMinMaxOperation(-1),
  scaleb: scaleByPowerOfTen,
  copy_sign: (a, b) => copyWithSign(a, b.isNegative),
};

const PREDICATES: Record<string, (value: DecimalNumber) => boolean> = {
  is_finite: ({ kind }) => kind === "finite",
  is_infinite: ({ kind }) => kind === "Infinity",
  is_nan: isNan,
  is_qnan: ({ kind }) => kind === "NaN",
  is_snan: ({ kind }) => kind === "sNaN",
  is_signed: ({ isNegative }) => isNegative,
  is_zero: isZero,
  is_normal: (value) =>
    value.kind === "finite" && !isZero(value) && getAdjustedExponent(value) >= -MAX_CONTEXT_EXPONENT,
  is_subnormal: (value) =>
    value.kind === "finite" && !isZero(value) && getAdjustedExponent(value) < -MAX_CONTEXT_EXPONENT,
};

/** Creates one method per entry of `table`, each with the signature `parameters`. */
function createMethods<Entry>(
  table: Record<string, Entry>,
  parameters: string,
  toBody: (entry: Entry) => NativeBody,
): Record<string, NativeBody> {
  return Object.fromEntries(Object.entries(table).map(([name, entry]) => [`${name}(${parameters})`, toBody(entry)]));
}

function hasSameQuantum(a: DecimalNumber, b: DecimalNumber): boolean {
  return (isNan(a) && isNan(b)) || (a.kind === b.kind && a.exponent === b.exponent);
}

defineMembers(DECIMAL, {
  construct: {
    "Decimal(value?, context?)": (value: Value = 0, context?: Value) => {
      resolveContext(context);
      return value instanceof PyDecimal ? value : new PyDecimal(toDecimalNumber(value));
    },
  },
  classMethods: {
    "from_float(f)": (_type: Value, value: Value) => {
      const number = value instanceof PyDecimal ? undefined : toComparisonOperand(value);
      if (number === undefined) throw createTypeError("argument must be int or float");
      return new PyDecimal(number);
    },
  },
  methods: {
    ...createMethods(PREDICATES, "", (predicate) => (self: PyDecimal) => predicate(self.number)),
    ...createMethods(
      UNARY_OPERATIONS,
      "context?",
      (operation) => (self: PyDecimal, context?: Value) =>
        new PyDecimal(operation(self.number, resolveContext(context))),
    ),
    ...createMethods(
      BINARY_OPERATIONS,
      "other, context?",
      (operation) => (self: PyDecimal, other: Value, context?: Value) =>
        new PyDecimal(operation(self.number, requireArithmeticOperand(other), resolveContext(context))),
    ),
    ...createMethods(
      { to_integral: toIntegral, to_integral_value: toIntegral, to_integral_exact: toIntegral },
      "rounding?, context?",
      (operation) => (self: PyDecimal, rounding?: Value, context?: Value) =>
        new PyDecimal(operation(self.number, resolveContext(context, rounding))),
    ),
    "quantize(exp, rounding?, context?)": (self: PyDecimal, quantum: Value, rounding?: Value, context?: Value) => {
      const resolvedContext = resolveContext(context, rounding);
      return new PyDecimal(quantizeDecimal(self.number, requireArithmeticOperand(quantum), resolvedContext));
    },
    "same_quantum(other)": (self: PyDecimal, other: Value) =>
      hasSameQuantum(self.number, requireArithmeticOperand(other)),
    "adjusted()": ({ number }: PyDecimal) => (number.kind === "finite" ? getAdjustedExponent(number) : 0),
    "as_tuple()": ({ number }: PyDecimal) => DECIMAL_TUPLE.createRecord(toParts(number)),
    "as_integer_ratio()": ({ number }: PyDecimal) => new PyTuple(toRatio(number).map(toInt)),
    "copy_abs()": ({ number }: PyDecimal) => new PyDecimal(copyWithSign(number, false)),
    "copy_negate()": ({ number }: PyDecimal) => new PyDecimal(copyWithSign(number, !number.isNegative)),
  },
  properties: { real: (self: PyDecimal) => self, imag: () => new PyDecimal(createDecimalFromInteger(0)) },
  unsupported: `canonical compare_signal compare_total compare_total_mag conjugate fma is_canonical logb logical_and
    logical_invert logical_or logical_xor max_mag min_mag next_minus next_plus next_toward number_class radix
    remainder_near rotate shift to_eng_string`,
});

defineMembers(CONTEXT, {
  construct: {
    "Context(prec?, rounding?, *others)": (precision: Value, rounding: Value, extraArgs: Value[]) => {
      if (extraArgs.length > 0) throw new Unsupported("a decimal context with more than prec and rounding");
      return new PyContext().deriveContext(precision, rounding);
    },
  },
  methods: {
    "copy()": (self: PyContext) => self.deriveContext(),
    ...createMethods(
      {
        add: addDecimals,
        subtract: subtractDecimals,
        multiply: multiplyDecimals,
        divide: divideDecimals,
        power: computePower,
        quantize: quantizeDecimal,
      },
      "a, b",
      (operation) => (self: PyContext, a: Value, b: Value) =>
        new PyDecimal(operation(requireArithmeticOperand(a), requireArithmeticOperand(b), self)),
    ),
  },
  properties: { prec: (self: PyContext) => self.precision, rounding: (self: PyContext) => self.rounding },
  unsupported: `Emax Emin Etiny Etop abs canonical capitals clamp clear_flags clear_traps compare compare_signal
    compare_total compare_total_mag copy_abs copy_decimal copy_negate copy_sign create_decimal create_decimal_from_float
    divide_int divmod exp flags fma is_canonical is_finite is_infinite is_nan is_normal is_qnan is_signed is_snan
    is_subnormal is_zero ln log10 logb logical_and logical_invert logical_or logical_xor max max_mag min min_mag minus
    next_minus next_plus next_toward normalize number_class plus radix remainder remainder_near rotate same_quantum
    scaleb shift sqrt to_eng_string to_integral to_integral_exact to_integral_value to_sci_string traps`,
});

export const DECIMAL_MODULE = new PyModule(
  "decimal",
  {
    Decimal: DECIMAL,
    Context: CONTEXT,
    ...SIGNALS,
    ...Object.fromEntries(Object.keys(ROUNDING_RULES).map((name) => [name, name])),
  },
  {
    "localcontext(ctx?, *, prec?, rounding?)": (context?: Value, precision?: Value, rounding?: Value) =>
      new LocalContext(resolveContext(context).deriveContext(precision, rounding)),
    "getcontext()": getCurrentContext,
    "setcontext(context)": (context: Value) => {
      if (!(context instanceof PyContext)) throw createTypeError("argument must be a context");
      setContext(context);
      return null;
    },
  },
);
