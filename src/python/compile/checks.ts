// Static checks that need the entire source: they reject undefined names and attributes before any code runs.

import { BUILT_INS } from "../builtins/index.ts";
import { isSpecialName } from "../runtime/attributes.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { SPECIAL_METHODS } from "../runtime/instances.ts";
import type { PyModule } from "../runtime/natives.ts";
import { BUILT_IN_ATTRIBUTE_NAMES } from "../runtime/types.ts";
import type { Attribute, Name } from "../syntax/ast.ts";
import type { Variable } from "./scopes.ts";

const SAFE_SPECIAL_ATTRIBUTES = new Set(
  "name dict init members fields fields_set doc qualname annotations pydantic_extra pydantic_fields_set"
    .split(" ")
    .map((name) => `__${name}__`),
);

/** Special names that a class may define, because they do not affect a verdict or are handled elsewhere. */
const ALLOWED_SPECIAL_MEMBERS = new Set(
  `new slots tablename table_args pydantic_extra root doc version match_args test abstract get_pydantic_json_schema
  get_pydantic_core_schema get_validators modify_schema pydantic_config`
    .split(/\s+/)
    .map((name) => `__${name}__`),
);

export class StaticChecks {
  /** Every name that the source could define as an attribute. */
  readonly definedAttributes = new Set<string>();
  /** Maps each imported name that may not be used to the unsupported construct that it refers to. */
  readonly unusableGlobals = new Map<string, string>();
  /** The line that imports `os`. The import is supported only for `os.path`. */
  osImportLine: number | null = null;
  private readonly usedAttributes: Pick<Attribute, "name" | "line">[] = [];
  private readonly usedGlobals: Name[] = [];
  private readonly assignedGlobals = new Set<string>();
  /** Maps each variable to its module, or to null if the variable is ever assigned any other value. */
  private readonly modulesByVariable = new Map<Variable | string, PyModule | null>();
  private readonly usedMembers: { variable: Variable | string; attribute: Attribute }[] = [];

  recordGlobalUse(name: Name): void {
    this.usedGlobals.push(name);
  }

  recordGlobalAssignment(name: string): void {
    this.assignedGlobals.add(name);
  }

  recordVariableAssignment(variable: Variable | string, module: PyModule | null): void {
    this.modulesByVariable.set(
      variable,
      this.modulesByVariable.has(variable) && this.modulesByVariable.get(variable) !== module ? null : module,
    );
  }

  recordMemberUse(variable: Variable | string, attribute: Attribute): void {
    this.usedMembers.push({ variable, attribute });
  }

  recordAttributeUse(attribute: Pick<Attribute, "name" | "line">): void {
    const { name, line } = attribute;
    if (!isSpecialName(name)) this.usedAttributes.push(attribute);
    else if (!SAFE_SPECIAL_ATTRIBUTES.has(name)) throw new Unsupported(`the attribute ${name}`, line);
  }

  recordAttributeAssignment({ name, line }: Attribute): void {
    if (isSpecialName(name)) throw new Unsupported(`assigning to the attribute ${name}`, line);
    this.definedAttributes.add(name);
  }

  recordMemberDefinition({ name, line }: Name): void {
    if (isSpecialName(name) && !SPECIAL_METHODS.has(name) && !ALLOWED_SPECIAL_MEMBERS.has(name))
      throw new Unsupported(`a class that defines ${name}`, line);
    this.definedAttributes.add(name);
  }

  /** Validates an expression that is compiled later, against the definitions recorded in `moduleChecks`. */
  validateInModule(moduleChecks: StaticChecks): void {
    for (const [name, construct] of moduleChecks.unusableGlobals) this.unusableGlobals.set(name, construct);
    for (const name of moduleChecks.assignedGlobals) this.assignedGlobals.add(name);
    for (const name of moduleChecks.definedAttributes) this.definedAttributes.add(name);
    this.validateNames();
  }

  validateNames(): void {
    if (this.osImportLine !== null && !this.usedAttributes.some(({ name }) => name === "path"))
      throw new Unsupported("the module os", this.osImportLine);
    for (const { name, line } of this.usedGlobals) {
      if (this.unusableGlobals.has(name)) throw new Unsupported(this.unusableGlobals.get(name) as string, line);
      if (!this.assignedGlobals.has(name) && !BUILT_INS.has(name)) throw new Unsupported(`the name ${name}`, line);
    }
    for (const { variable, attribute } of this.usedMembers) {
      const module = this.modulesByVariable.get(variable);
      if (module && !module.members.has(attribute.name))
        throw new Unsupported(`${module.name}.${attribute.name}`, attribute.line);
    }
    for (const { name, line } of this.usedAttributes) {
      if (!BUILT_IN_ATTRIBUTE_NAMES.has(name) && !this.definedAttributes.has(name))
        throw new Unsupported(`the attribute ${name}`, line);
    }
  }
}
