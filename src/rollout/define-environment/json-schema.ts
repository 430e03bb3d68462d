// JSON Schema for the tools and arguments of `defineEnvironment`: the static type of a schema, and its validator.
import type { ErrorObject } from "ajv";

/** The keywords that decide a value's static type. Every other keyword of JSON Schema 2020-12 is validated too. */
export interface JsonSchema {
  readonly type?: keyof PrimitiveTypes | "array" | "object" | readonly (keyof PrimitiveTypes)[];
  readonly enum?: readonly unknown[];
  readonly items?: JsonSchema;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly [keyword: string]: unknown;
}

interface PrimitiveTypes {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** A property is always present if it is required or has a default. */
type PresentKeys<Schema, Properties> =
  | (Schema extends { required: readonly (infer Name)[] } ? Name : never)
  | { [Name in keyof Properties]: Properties[Name] extends { default: unknown } ? Name : never }[keyof Properties];

type ObjectValue<Properties, Present> = {
  -readonly [Name in keyof Properties & Present]: SchemaValue<Properties[Name]>;
} & { -readonly [Name in Exclude<keyof Properties, Present>]?: SchemaValue<Properties[Name]> };

/** The type of the values that pass `Schema`. */
export type SchemaValue<Schema> = Schema extends { enum: readonly (infer Member)[] }
  ? Member
  : Schema extends { properties: infer Properties }
    ? ObjectValue<Properties, PresentKeys<Schema, Properties>>
    : Schema extends { type: "array" }
      ? (Schema extends { items: infer Item } ? SchemaValue<Item> : unknown)[]
      : Schema extends { type: "object" }
        ? Record<string, unknown>
        : Schema extends { type: infer Name extends keyof PrimitiveTypes }
          ? PrimitiveTypes[Name]
          : Schema extends { type: readonly (infer Name extends keyof PrimitiveTypes)[] }
            ? PrimitiveTypes[Name]
            : unknown;

/** Fills defaults into `value`. Returns its first violation of the schema, or null. */
export type SchemaValidator = (value: unknown) => string | null;

function formatViolation({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues;
  const subject = instancePath === "" ? "the arguments" : instancePath.slice(1).replaceAll("/", ".");
  return `${subject} ${message}${detail === undefined ? "" : `: ${JSON.stringify(detail)}`}`;
}

/** Ajv is imported lazily, so that only defined environments incur its load time. */
export async function createSchemaCompiler(): Promise<(schema: JsonSchema) => SchemaValidator> {
  const { Ajv2020 } = await import("ajv/dist/2020.js");
  const ajv = new Ajv2020({
    useDefaults: true,
    validateFormats: false,
    strictTypes: false,
    strictTuples: false,
    ownProperties: true,
  });
  return (schema) => {
    const validate = ajv.compile(schema);
    return (value) => (validate(value) ? null : formatViolation((validate.errors as ErrorObject[])[0]));
  };
}
