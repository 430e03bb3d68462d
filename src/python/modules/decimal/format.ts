// format() of a Decimal, whose format specs are slightly stricter than those of a float.
import { createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { type FormatSpec, formatNumberParts, parseSpec } from "../../runtime/formatting/spec.ts";
import {
  copyWithSign,
  createFinite,
  type DecimalNumber,
  formatCoefficient,
  getAdjustedExponent,
  isZero,
} from "./number.ts";
import { type Rounding, rescaleDecimal, roundToDigits } from "./rounding.ts";
import { convertDecimalToString, formatExponent, splitAtPoint, usesFixedNotation } from "./text.ts";

const DECIMAL_SPEC_PATTERN = /^(.?[<>=^][-+ ]?z?|[-+ ]?z?0?)([1-9]\d*)?,?(\.0|\.[1-9]\d*)?[eEfFgG%]?$/su;

/** Returns the rounded number and the count of its digits before the decimal point. */
function roundForDisplay(
  value: DecimalNumber,
  { kind, precision }: FormatSpec,
  rounding: Rounding,
): [DecimalNumber, number] {
  const toFixedPoint = (number: DecimalNumber): [DecimalNumber, number] => [number, getAdjustedExponent(number) + 1];
  if (kind === "e" || kind === "E") {
    if (precision === null) return [value, 1];
    if (isZero(value)) return [value, 1 - precision];
    const roundedValue = roundToDigits(value, { precision: precision + 1, rounding });
    return [rescaleDecimal(roundedValue, getAdjustedExponent(roundedValue) - precision, rounding), 1];
  }
  if (kind === "f" || kind === "F" || kind === "%") {
    const scaledValue = kind === "%" ? createFinite(value.isNegative, value.coefficient, value.exponent + 2) : value;
    if (precision !== null) return toFixedPoint(rescaleDecimal(scaledValue, -precision, rounding));
    return toFixedPoint(
      isZero(scaledValue) && scaledValue.exponent > 0 ? rescaleDecimal(scaledValue, 0, rounding) : scaledValue,
    );
  }
  const roundedValue = precision === null ? value : roundToDigits(value, { precision: precision || 1, rounding });
  return usesFixedNotation(formatCoefficient(roundedValue.coefficient).length, roundedValue.exponent)
    ? toFixedPoint(roundedValue)
    : [roundedValue, 1];
}

export function formatDecimal(value: DecimalNumber, specText: string, rounding: Rounding): string {
  if (specText === "") return convertDecimalToString(value);
  if (/[nN]$|\0/.test(specText)) throw new Unsupported(`the format ${specText} for a Decimal`);
  if (!DECIMAL_SPEC_PATTERN.test(specText)) throw createValueError("invalid format string");
  const spec = parseSpec(specText);
  const suffix = spec.kind === "%" ? "%" : "";
  if (value.kind !== "finite") {
    const spacePaddedSpec = spec.isZeroPadded ? { ...spec, isZeroPadded: false, fill: " " } : spec;
    return formatNumberParts(
      spacePaddedSpec,
      value.isNegative,
      "",
      convertDecimalToString(copyWithSign(value, false)) + suffix,
    );
  }
  const [roundedValue, pointIndex] = roundForDisplay(value, spec, rounding);
  const [integerPart, fraction] = splitAtPoint(formatCoefficient(roundedValue.coefficient), pointIndex);
  const exponentValue = getAdjustedExponent(roundedValue) + 1 - pointIndex;
  const exponent =
    exponentValue !== 0 || /e/i.test(spec.kind)
      ? formatExponent(/[eg]/.test(spec.kind) ? "e" : "E", exponentValue)
      : "";
  const isNegative = roundedValue.isNegative && !(spec.coercesZero && isZero(roundedValue));
  // Only the zero flag applies digit grouping to the padding. An explicit fill of "0" is not grouped.
  const groupedIntegerPart = formatNumberParts({ ...spec, sign: "", width: 0 }, false, integerPart);
  return spec.isZeroPadded
    ? formatNumberParts(spec, isNegative, integerPart, fraction + exponent + suffix)
    : formatNumberParts(spec, isNegative, "", groupedIntegerPart + fraction + exponent + suffix);
}
