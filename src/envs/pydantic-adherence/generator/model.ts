import type { Random } from "../../../core/random.ts";
import { type Declaration, indentLines, type PythonModule, toCamelCase } from "./python.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A mutation that turns a valid value into one that is guaranteed to fail validation. */
export interface Fault {
  kind: string;
  corrupt(value: Json, random: Random): Json;
}

export interface FieldType extends Declaration {
  sampleValue(): Json;
  faults: Fault[];
  /** The Python expression for the type's default value, if any. */
  defaultValue?: string;
  /** The body of a field validator, in which the value is named `v`. */
  validatorBody?: string[];
  /** Returns the model of a nested `object`, which is the field's value or an item of it. */
  getNestedModel?(object: JsonObject): Model;
}

export interface Field {
  name: string;
  /** The JSON key: the field's alias if it has one, or else `name`. */
  key: string;
  type: FieldType;
  isRequired: boolean;
  /** Whether the reference answer omits the field. */
  isOmitted: boolean;
}

/** A constraint that a cross-field validator enforces on an object. */
export interface Rule {
  /** The mistake kind that is reported for a violation of the rule. */
  kind: string;
  /** Mutates `object`, whose fields are individually valid, so that it satisfies the rule. */
  satisfy?(object: JsonObject): void;
  violate(object: JsonObject): void;
}

/** The context that is passed to the builder of each row of a domain table. */
export interface BuildContext {
  random: Random;
  python: PythonModule;
  model: Model;
  /**
   * Samples whether to add an optional feature, such as a field validator. The probability increases with difficulty.
   */
  shouldAddComplexity(): boolean;
  /** Builds or reuses the model that is called `name` in the domain table. */
  buildNestedModel(name: string): Model;
}

export type FieldBuilder = (context: BuildContext, name: string, args: string[]) => FieldType;
export type RuleBuilder = (context: BuildContext, args: string[]) => void;

export function createConstantFault(kind: string, value: Json): Fault {
  return { kind, corrupt: () => value };
}

/** A builder for a model class, which generates both its Python source and a valid object. */
export class Model {
  readonly fields: Field[] = [];
  readonly rules: Rule[] = [];
  /** The model of the items of each list field. */
  readonly listItemModels = new Map<string, Model>();
  readonly forbidsExtra: boolean;
  private readonly hasAliases: boolean;
  private readonly declarations: string[] = [];
  private readonly fieldValidators: string[] = [];
  private readonly modelValidators: string[] = [];

  constructor(
    readonly name: string,
    private readonly python: PythonModule,
    private readonly random: Random,
    complexityProbability: number,
  ) {
    this.forbidsExtra = random.nextBoolean(0.2 + complexityProbability / 2);
    this.hasAliases = random.nextBoolean(complexityProbability / 3);
  }

  getField(name: string): Field {
    const field = this.fields.find((field) => field.name === name);
    if (!field) throw new Error(`${this.name} has no field ${name}`);
    return field;
  }

  /** Adds a required field, and returns its key in JSON. */
  addField(name: string, type: FieldType): string {
    if (type.validatorBody) this.addFieldValidator(name, type.validatorBody);
    return this.declareField(name, type, undefined, false);
  }

  /** Adds a field that defaults to `type.defaultValue`, or else to None. */
  addOptionalField(name: string, type: FieldType, isOmitted = false): string {
    if (type.validatorBody)
      this.addFieldValidator(
        name,
        type.defaultValue ? type.validatorBody : ["if v is None:", "    return v", ...type.validatorBody],
      );
    if (type.defaultValue) return this.declareField(name, type, type.defaultValue, isOmitted);
    return this.declareField(
      name,
      { ...type, annotation: this.python.formatOptional(type.annotation) },
      "None",
      isOmitted,
    );
  }

  /** Adds a union's discriminator field, which is declared first and never has an alias. */
  addDiscriminatorField(name: string, type: FieldType): void {
    this.fields.unshift({ name, key: name, type, isRequired: true, isOmitted: false });
    this.declarations.unshift(this.python.formatField(name, type));
  }

  /** Adds a field validator. In `body`, the value is named `v`, and earlier fields are available in `info.data`. */
  addFieldValidator(
    name: string,
    body: string[],
    methodName = `${this.sampleValidatorPrefix()}_${name}`,
    mode?: "before",
  ): void {
    const { python } = this;
    const readsInfo = body.some((line) => line.includes("info.data"));
    const infoParameter = readsInfo
      ? `, info${python.hasTypeHints ? `: ${python.importName("ValidationInfo")}` : ""}`
      : "";
    const returnLines = body[body.length - 1].startsWith("return") ? [] : ["return v"];
    this.fieldValidators.push(
      "",
      `@${python.importName("field_validator")}("${name}"${mode ? `, mode="${mode}"` : ""})`,
    );
    if (python.instanceName === "self") this.fieldValidators.push("@classmethod");
    this.fieldValidators.push(`def ${methodName}(cls, v${infoParameter}):`, ...indentLines([...body, ...returnLines]));
  }

  /** Adds a model validator. In `body`, the instance is named `python.instanceName`. */
  addModelValidator(nameSuffix: string, body: string[]): void {
    const { instanceName, hasTypeHints } = this.python;
    const parameters = instanceName === "self" ? "self" : `cls, ${instanceName}`;
    this.modelValidators.push(
      "",
      `@${this.python.importName("model_validator")}(mode="after")`,
      `def ${this.sampleValidatorPrefix()}_${nameSuffix}(${parameters})${hasTypeHints ? ` -> "${this.name}"` : ""}:`,
      ...indentLines([...body, `return ${instanceName}`]),
    );
  }

  /** Adds a model validator with `mode="before"`. In `body`, the raw input dict is named `data`. */
  addInputValidator(nameSuffix: string, body: string[]): void {
    this.modelValidators.push(
      "",
      `@${this.python.importName("model_validator")}(mode="before")`,
      "@classmethod",
      `def ${this.sampleValidatorPrefix()}_${nameSuffix}(cls, data):`,
      ...indentLines(["if isinstance(data, dict):", ...indentLines(body), "return data"]),
    );
  }

  defineClass(): void {
    const { python } = this;
    const configLines = this.forbidsExtra
      ? [`model_config = ${python.importName("ConfigDict")}(extra="forbid")`, ""]
      : [];
    const body = [...configLines, ...this.declarations, ...this.fieldValidators, ...this.modelValidators];
    python.addDefinition(`class ${this.name}(${python.importName("BaseModel")}):`, body);
  }

  sampleObject(): JsonObject {
    const object: JsonObject = {};
    for (const { key, type, isOmitted } of this.fields) if (!isOmitted) object[key] = type.sampleValue();
    for (const rule of this.rules) rule.satisfy?.(object);
    return object;
  }

  private sampleValidatorPrefix(): string {
    return this.random.nextBoolean(0.5) ? "check" : "validate";
  }

  private declareField(name: string, type: FieldType, defaultValue: string | undefined, isOmitted: boolean): string {
    const key = this.hasAliases ? toCamelCase(name) : name;
    const options = key === name ? (type.options ?? []) : [`alias="${key}"`, ...(type.options ?? [])];
    this.fields.push({ name, key, type, isRequired: defaultValue === undefined, isOmitted });
    this.declarations.push(this.python.formatField(name, { annotation: type.annotation, options }, defaultValue));
    return key;
  }
}
