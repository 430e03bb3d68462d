import type { Random } from "../../../core/random.ts";

/** All names that generated source may import, in output order. */
const IMPORTABLE_NAMES_BY_MODULE = {
  collections: ["Counter"],
  datetime: ["date", "datetime", "time", "timedelta"],
  decimal: ["Decimal"],
  enum: ["Enum"],
  typing: ["Annotated", "Dict", "List", "Literal", "Optional", "Set", "Tuple", "Union"],
  uuid: ["UUID"],
  pydantic: [
    ...["AwareDatetime", "BaseModel", "ConfigDict", "EmailStr", "Field", "FiniteFloat", "HttpUrl", "NonNegativeInt"],
    ...["PositiveInt", "StrictBool", "StringConstraints", "ValidationInfo", "condecimal", "confloat", "conint"],
    ...["conlist", "conset", "constr", "field_validator", "model_validator"],
  ],
} as const;
const MAX_LINE_WIDTH = 100;
const WRAPPABLE_CALL_PATTERN = /^( +)(raise ValueError|.* = Field)\((.*)\)$/;

type ImportableName = (typeof IMPORTABLE_NAMES_BY_MODULE)[keyof typeof IMPORTABLE_NAMES_BY_MODULE][number] | "re";

/** A type annotation, and the arguments of the field's `Field(...)` call. */
export interface Declaration {
  annotation: string;
  options?: string[];
}

export function toPascalCase(name: string): string {
  return name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function toCamelCase(name: string): string {
  return name[0] + toPascalCase(name).slice(1);
}

export function toSnakeCase(name: string): string {
  return name.replace(/\B[A-Z]/g, "_$&").toLowerCase();
}

export function formatStringList(values: readonly string[]): string {
  return `"${values.join('", "')}"`;
}

export function indentLines(lines: string[]): string[] {
  return lines.map((line) => line && `    ${line}`);
}

/** Returns lines that raise `ValueError` if `condition` is true. A `message` with braces becomes an f-string. */
export function formatRaiseIf(condition: string, message: string): string[] {
  return [`if ${condition}:`, `    raise ValueError(${message.includes("{") ? "f" : ""}"${message}")`];
}

function wrapLongLine(line: string): string {
  return line.length > MAX_LINE_WIDTH ? line.replace(WRAPPABLE_CALL_PATTERN, "$1$2(\n$1    $3\n$1)") : line;
}

/** Builds one source file: its code style, its imported names and its top-level definitions. */
export class PythonModule {
  /** The name of the instance parameter in model validators. A name other than `self` is preceded by `cls`. */
  readonly instanceName: string;
  readonly hasTypeHints: boolean;
  private readonly hasModernTyping: boolean;
  private readonly hasSingleQuotes: boolean;
  private readonly hasEllipses: boolean;
  private readonly constraintStyles: ("field" | "function" | "annotated")[];
  private readonly importedNames = new Set<ImportableName>();
  private readonly constants: string[] = [];
  private readonly definitions: string[] = [];

  constructor(private readonly random: Random) {
    this.instanceName = random.pick(["self", "self", "self", "m", "m", "model"]);
    this.hasTypeHints = random.nextBoolean(0.4);
    this.hasModernTyping = random.nextBoolean(0.35);
    this.hasSingleQuotes = random.nextBoolean(0.35);
    this.hasEllipses = random.nextBoolean(0.6);
    const preferredStyle = random.pick(["field", "function", "annotated"] as const);
    this.constraintStyles = [preferredStyle, preferredStyle, "field"];
  }

  importName(name: ImportableName): string {
    this.importedNames.add(name);
    return name;
  }

  formatGeneric(name: "List" | "Dict" | "Set" | "Tuple", parameters: string): string {
    return `${this.hasModernTyping ? name.toLowerCase() : this.importName(name)}[${parameters}]`;
  }

  formatOptional(annotation: string): string {
    return this.hasModernTyping ? `${annotation} | None` : `${this.importName("Optional")}[${annotation}]`;
  }

  formatUnion(members: string[]): string {
    return this.hasModernTyping ? members.join(" | ") : `${this.importName("Union")}[${members.join(", ")}]`;
  }

  formatLiteral(values: readonly string[]): string {
    return `${this.importName("Literal")}[${formatStringList(values)}]`;
  }

  /** Declares a constrained scalar with `Field`, a `con*` function or `Annotated`. */
  declareConstrainedScalar(baseType: "int" | "float" | "str" | "Decimal", options: string[]): Declaration {
    const constraintStyle = this.random.pick(this.constraintStyles);
    const argumentList = options.join(", ");
    if (constraintStyle === "function") {
      const name = ({ int: "conint", float: "confloat", str: "constr", Decimal: "condecimal" } as const)[baseType];
      return { annotation: `${this.importName(name)}(${argumentList})` };
    }
    if (baseType === "Decimal") this.importName(baseType);
    if (constraintStyle === "field") return { annotation: baseType, options };
    const metadataClass = this.importName(baseType === "str" && this.hasModernTyping ? "StringConstraints" : "Field");
    return { annotation: `${this.importName("Annotated")}[${baseType}, ${metadataClass}(${argumentList})]` };
  }

  declareConstrainedCollection(name: "List" | "Set", itemType: string, options: string[]): Declaration {
    if (this.random.pick(this.constraintStyles) !== "function")
      return { annotation: this.formatGeneric(name, itemType), options };
    return {
      annotation: `${this.importName(name === "List" ? "conlist" : "conset")}(${itemType}, ${options.join(", ")})`,
    };
  }

  /** Returns the line that declares a field. The field is required unless `defaultValue` is set. */
  formatField(name: string, { annotation, options = [] }: Declaration, defaultValue?: string): string {
    if (options.length === 0) return `${name}: ${annotation}${defaultValue ? ` = ${defaultValue}` : ""}`;
    const defaultArguments = this.hasEllipses
      ? [defaultValue ?? "..."]
      : defaultValue
        ? [`default=${defaultValue}`]
        : [];
    return `${name}: ${annotation} = ${this.importName("Field")}(${[...defaultArguments, ...options].join(", ")})`;
  }

  /**
   * Defines a constant and returns its name, which is prefixed with `modelName` if `preferredName` is already in use.
   */
  defineConstant(modelName: string, preferredName: string, value: string): string {
    const isNameInUse = this.constants.some((line) => line.startsWith(`${preferredName} =`));
    const name = isNameInUse ? `${toSnakeCase(modelName).toUpperCase()}_${preferredName}` : preferredName;
    this.constants.push(`${name} = ${value}`);
    return name;
  }

  addDefinition(header: string, body: string[]): void {
    this.definitions.push(`${header}\n${indentLines(body).map(wrapLongLine).join("\n")}`);
  }

  formatSource(): string {
    let header = this.importedNames.has("re") ? "import re\n" : "";
    for (const [module, names] of Object.entries(IMPORTABLE_NAMES_BY_MODULE)) {
      const usedNames = names.filter((name) => this.importedNames.has(name));
      if (usedNames.length === 0) continue;
      const nameList = usedNames.join(", ");
      if (module === "pydantic" && header) header += "\n";
      header += `from ${module} import ${nameList.length > MAX_LINE_WIDTH - 21 ? `(\n    ${usedNames.join(",\n    ")},\n)` : nameList}\n`;
    }
    if (this.constants.length > 0) header += `\n${this.constants.join("\n")}\n`;
    const source = `${header}\n\n${this.definitions.join("\n\n\n")}\n`;
    return this.hasSingleQuotes ? source.replaceAll('"', "'") : source;
  }
}
