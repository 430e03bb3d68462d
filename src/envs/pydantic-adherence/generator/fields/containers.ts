import {
  type BuildContext,
  createConstantFault,
  type Fault,
  type FieldType,
  type Json,
  type JsonObject,
} from "../model.ts";
import { formatRaiseIf } from "../python.ts";
import { sampleSubset } from "../sampling.ts";

/** Builds the table row `tags NAME first second third ...`: a list or set of strings. */
export function createTagsField(context: BuildContext, name: string, values: string[]): FieldType {
  const { random, python } = context;
  const collectionType = random.nextBoolean(0.35) ? "Set" : "List";
  const isLiteral = random.nextBoolean(0.5);
  const itemType = isLiteral ? python.formatLiteral(values) : "str";
  const maxLength = random.nextIntInRange(2, isLiteral ? values.length : 10);
  const type: FieldType = {
    ...python.declareConstrainedCollection(collectionType, itemType, ["min_length=1", `max_length=${maxLength}`]),
    sampleValue: () => sampleSubset(random, values, random.nextIntInRange(1, 2)),
    faults: [createConstantFault("wrong_length", [])],
  };
  if (context.shouldAddComplexity()) {
    const splitLines = ["if isinstance(v, str):", '    v = [part.strip() for part in v.split(",") if part.strip()]'];
    context.model.addFieldValidator(name, splitLines, `split_${name}`, "before");
  } else type.faults.push({ kind: "wrong_type", corrupt: (value) => (value as string[]).join(", ") });
  if (isLiteral)
    type.faults.push({ kind: "wrong_choice", corrupt: (value) => [...(value as Json[]).slice(1), "misc"] });
  if (collectionType === "List" && context.shouldAddComplexity()) {
    type.validatorBody = formatRaiseIf("len(set(v)) != len(v)", `${name} must not contain duplicates`);
    type.faults.push({ kind: "duplicate_item", corrupt: (value) => [(value as Json[])[0], (value as Json[])[0]] });
  }
  return type;
}

/** Builds the table row `counts NAME MAX first second third ...`: a dict from strings to integers. */
export function createCountsField(context: BuildContext, name: string, [maxValue, ...keys]: string[]): FieldType {
  const { random, python } = context;
  const isLiteral = random.nextBoolean(0.5);
  const createFirstEntryFault = (kind: string, invalidValue: Json): Fault => ({
    kind,
    corrupt: (value) => ({ ...(value as JsonObject), [Object.keys(value as JsonObject)[0]]: invalidValue }),
  });
  const hasValidator = context.shouldAddComplexity();
  const parameters = `${isLiteral ? python.formatLiteral(keys) : "str"}, ${hasValidator ? "int" : python.importName("NonNegativeInt")}`;
  const type: FieldType = {
    annotation: python.formatGeneric("Dict", parameters),
    defaultValue: "{}",
    sampleValue: () =>
      Object.fromEntries(sampleSubset(random, keys, 2).map((key) => [key, random.nextIntInRange(1, Number(maxValue))])),
    faults: [
      createFirstEntryFault("out_of_range", -1),
      createFirstEntryFault("wrong_type", "several"),
      createConstantFault("wrong_type", keys),
    ],
  };
  if (isLiteral)
    type.faults.push({ kind: "wrong_choice", corrupt: (value) => ({ ...(value as JsonObject), misc: 1 }) });
  if (hasValidator)
    type.validatorBody = [
      "negative = sorted(key for key, amount in v.items() if amount < 0)",
      ...formatRaiseIf("negative", `${name} has negative entries: {negative}`),
    ];
  return type;
}

/** Builds the table row `point NAME`: a latitude and a longitude. */
export function createPointField({ random, python }: BuildContext): FieldType {
  return {
    annotation: python.formatGeneric("Tuple", Array(2).fill(python.importName("FiniteFloat")).join(", ")),
    validatorBody: [
      "lat, lon = v",
      ...formatRaiseIf(
        random.pick(["not (-90 <= lat <= 90 and -180 <= lon <= 180)", "abs(lat) > 90 or abs(lon) > 180"]),
        "({lat}, {lon}) is not a valid latitude and longitude",
      ),
    ],
    sampleValue: () => [random.nextIntInRange(-5000, 6500) / 100, random.nextIntInRange(-17000, 17000) / 100],
    faults: [
      createConstantFault("field_rule_broken", [122.42, 37.77]),
      { kind: "wrong_type", corrupt: (value) => ({ lat: (value as Json[])[0], lon: (value as Json[])[1] }) },
    ],
  };
}

/** Builds the table row `size NAME COUNT MAX`: a tuple of measurements. */
export function createSizeField({ random, python }: BuildContext, _name: string, args: string[]): FieldType {
  const [length, maxValue] = args.map(Number);
  return {
    annotation: python.formatGeneric("Tuple", Array(length).fill(python.importName("PositiveInt")).join(", ")),
    sampleValue: () => Array.from({ length }, () => random.nextIntInRange(Math.ceil(maxValue / 5), maxValue)),
    faults: [
      { kind: "wrong_length", corrupt: (value) => (value as Json[]).slice(1) },
      { kind: "wrong_type", corrupt: (value) => (value as Json[]).join("x") },
    ],
  };
}

/** Builds the table row `limit NAME MAX WORD`: an integer, or a string literal such as "unlimited". */
export function createLimitField(
  { random, python }: BuildContext,
  _name: string,
  [maxValue, keyword]: string[],
): FieldType {
  return {
    annotation: python.formatUnion([python.importName("PositiveInt"), python.formatLiteral([keyword])]),
    defaultValue: `"${keyword}"`,
    sampleValue: () => (random.nextBoolean(0.3) ? keyword : random.nextIntInRange(1, Number(maxValue))),
    faults: [createConstantFault("no_union_match", 0), createConstantFault("no_union_match", keyword.toUpperCase())],
  };
}

/** Builds the table row `ref NAME`: an external identifier, either an integer or a string. */
export function createReferenceField({ random, python }: BuildContext): FieldType {
  return {
    annotation: python.formatUnion(["int", "str"]),
    sampleValue: () =>
      random.nextBoolean(0.5) ? random.nextIntInRange(1000, 99999) : `ext-${random.nextIntInRange(100, 999)}`,
    faults: [{ kind: "no_union_match", corrupt: (id) => ({ id }) }],
  };
}
