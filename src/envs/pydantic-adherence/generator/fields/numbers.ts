import { type BuildContext, createConstantFault, type FieldType } from "../model.ts";
import { formatRaiseIf } from "../python.ts";
import { formatMoney } from "../sampling.ts";

/**
 * Returns `maxValue` if it is below 20 or equals 100 (a percentage), and otherwise a random round number at or above
 * it.
 */
function sampleUpperBound({ random }: BuildContext, maxValue: number): number {
  if (maxValue < 20 || maxValue === 100) return maxValue;
  const roundingUnit = 10 ** (String(maxValue).length - 1) / 2;
  return roundingUnit * (Math.ceil(maxValue / roundingUnit) + random.nextInt(4));
}

export function createIntegerType(context: BuildContext, name: string, minValue: number, maxValue: number): FieldType {
  const { random, python } = context;
  const sampleValue = (): number => random.nextIntInRange(minValue, maxValue);
  const faults = [createConstantFault("out_of_range", minValue - 1), createConstantFault("wrong_type", minValue + 0.5)];
  if ((minValue === 0 || minValue === 1) && maxValue >= 20 && maxValue !== 100 && random.nextBoolean(0.2))
    return { annotation: python.importName(minValue ? "PositiveInt" : "NonNegativeInt"), sampleValue, faults };
  const upperBound = sampleUpperBound(context, maxValue);
  faults.push(createConstantFault("out_of_range", upperBound + random.nextIntInRange(1, 5)));
  if (context.shouldAddComplexity() && random.nextBoolean(0.3)) {
    const validatorBody = formatRaiseIf(
      `not ${minValue} <= v <= ${upperBound}`,
      `${name} must be between ${minValue} and ${upperBound}, got {v}`,
    );
    return { annotation: "int", validatorBody, sampleValue, faults };
  }
  const lowerBoundOption = minValue === 1 && random.nextBoolean(0.5) ? "gt=0" : `ge=${minValue}`;
  return { ...python.declareConstrainedScalar("int", [lowerBoundOption, `le=${upperBound}`]), sampleValue, faults };
}

/** Builds the table row `int NAME MIN MAX`: a bounded integer. */
export function createIntegerField(context: BuildContext, name: string, [minValue, maxValue]: string[]): FieldType {
  return createIntegerType(context, name, Number(minValue), Number(maxValue));
}

/** Builds the table row `step NAME STEP MAX`: a positive multiple of the step. */
export function createMultipleField(context: BuildContext, name: string, args: string[]): FieldType {
  const { random, python } = context;
  const [stepSize, maxValue] = args.map(Number);
  const sampleValue = (): number => stepSize * random.nextIntInRange(1, Math.floor(maxValue / stepSize));
  const faults = [
    { kind: "not_a_multiple", corrupt: (value: unknown) => Number(value) - 1 },
    createConstantFault("out_of_range", 0),
  ];
  const bounds = ["gt=0", `le=${sampleUpperBound(context, maxValue)}`];
  if (!context.shouldAddComplexity())
    return { ...python.declareConstrainedScalar("int", [...bounds, `multiple_of=${stepSize}`]), sampleValue, faults };
  const validatorBody = formatRaiseIf(`v % ${stepSize} != 0`, `${name} must be a multiple of ${stepSize}`);
  return { ...python.declareConstrainedScalar("int", bounds), validatorBody, sampleValue, faults };
}

/** Builds the table row `float NAME MIN MAX`: a bounded float. */
export function createFloatField(context: BuildContext, _name: string, args: string[]): FieldType {
  const { random, python } = context;
  const [minValue, maxValue] = args.map(Number);
  const upperBound = sampleUpperBound(context, maxValue);
  const scale = maxValue - minValue > 5 ? 10 : 100;
  const lowerBoundOption = `${minValue === 0 && random.nextBoolean(0.4) ? "gt" : "ge"}=${minValue}`;
  return {
    ...python.declareConstrainedScalar("float", [lowerBoundOption, `le=${upperBound}`]),
    sampleValue: () => random.nextIntInRange(minValue * scale + 1, maxValue * scale - 1) / scale,
    faults: [
      createConstantFault("out_of_range", upperBound + 0.5),
      createConstantFault("out_of_range", minValue - 1.5),
      createConstantFault("wrong_type", "n/a"),
    ],
  };
}

/**
 * Builds the table row `money NAME MAX`: a Decimal with two decimal places, and a `max_digits` that is large enough for
 * sums of such amounts.
 */
export function createMoneyField({ random, python }: BuildContext, _name: string, [maxValue]: string[]): FieldType {
  // Without max_digits, "1e999" is a valid amount, and rounding drops every other term of a sum.
  const maxDigits = maxValue.length + (random.nextBoolean(0.6) ? random.nextIntInRange(4, 7) : 8);
  return {
    ...python.declareConstrainedScalar("Decimal", [
      random.pick(["gt=0", "ge=0"]),
      `max_digits=${maxDigits}`,
      "decimal_places=2",
    ]),
    sampleValue: () => formatMoney(5 * random.nextIntInRange(Number(maxValue), 20 * Number(maxValue))),
    faults: [
      { kind: "too_many_decimals", corrupt: (value) => `${value}5` },
      { kind: "out_of_range", corrupt: (value) => `-${value}` },
      { kind: "wrong_format", corrupt: (value) => `$${value}` },
    ],
  };
}

/** Builds the table row `flag NAME`: a boolean. */
export function createBooleanField({ random, python }: BuildContext): FieldType {
  const isStrict = random.nextBoolean(0.2);
  return {
    annotation: isStrict ? python.importName("StrictBool") : "bool",
    defaultValue: random.pick(["False", "True"]),
    sampleValue: () => random.nextBoolean(0.5),
    faults: [{ kind: "wrong_type", corrupt: (value) => (isStrict ? String(value) : "unknown") }],
  };
}
