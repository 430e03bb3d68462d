// Runs class statements.
import { defineClass } from "../../runtime/classes.ts";
import { createTypeError, executionState, Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps, enterRecursiveCall, leaveRecursiveCall } from "../../runtime/limits.ts";
import { type ClassDefinition, PyType } from "../../runtime/types.ts";
import type { Keywords, Value } from "../../runtime/values.ts";
import type { Globals } from "../globals.ts";

/** Creating a class takes far more time and memory than one step. */
const STEPS_PER_CLASS = 500;
const MAX_ANCESTOR_COUNT = 100;

/** The compile-time information about a class. */
export interface ClassMetadata {
  name: string;
  line: number;
  doc: string | null;
  statement: ClassDefinition["statement"];
  globals: Globals;
  evaluate(body: ClassBody, expression: string): Value;
}

/** Runs `evaluate` with the current line set to `line`, for source that Pydantic evaluates lazily. */
function evaluateAtLine(line: number, evaluate: () => Value): Value {
  const previousLine = executionState.line;
  enterRecursiveCall();
  executionState.line = line;
  try {
    return evaluate();
  } finally {
    leaveRecursiveCall();
    executionState.line = previousLine;
  }
}

export class ClassBody {
  readonly namespace = new Map<string, Value>();
  readonly reassignedNames: string[] = [];
  readonly annotations = new Map<string, () => Value>();
  /** The class object, once it has been created. */
  type: PyType | undefined;
  /**
   * Pydantic resolves names eagerly where it can, so a global that is reassigned later keeps its value from this
   * snapshot.
   */
  private readonly globalsSnapshot: readonly (Value | undefined)[];

  constructor(
    private readonly metadata: ClassMetadata,
    private readonly enclosingVariables: ReadonlyMap<string, Value | undefined>,
  ) {
    this.globalsSnapshot = metadata.globals.values.slice();
  }

  get line(): number {
    return this.metadata.line;
  }

  loadName(name: string): Value {
    const value = this.namespace.get(name);
    return value === undefined ? this.metadata.globals.requireValue(name) : value;
  }

  storeName(name: string, value: Value): void {
    if (this.namespace.has(name)) this.reassignedNames.push(name);
    this.namespace.set(name, value);
  }

  setAnnotation(name: string, annotation: Value): void {
    this.annotations.set(name, () => annotation);
  }

  postponeAnnotation(name: string, line: number, evaluate: () => Value): void {
    this.annotations.set(name, () => evaluateAtLine(line, evaluate));
  }

  /** Resolves a name in a forward reference. */
  resolveName(name: string): Value {
    let value = this.namespace.get(name);
    if (typeof value === "string" && this.annotations.has(name))
      throw new Unsupported(`an annotation that names the field ${name}`);
    if (value === undefined && name === this.metadata.name) value = this.type;
    if (value === undefined) value = this.enclosingVariables.get(name);
    if (value === undefined) value = this.metadata.globals.findValue(name, this.globalsSnapshot);
    return value === undefined ? this.metadata.globals.requireValue(name) : value;
  }
}

export function buildClass(
  metadata: ClassMetadata,
  bases: readonly Value[],
  keywords: Keywords,
  enclosingVariables: readonly [string, Value | undefined][],
  runBody: (body: ClassBody) => void,
): PyType {
  consumeSteps(STEPS_PER_CLASS + enclosingVariables.length + metadata.globals.values.length);
  const body = new ClassBody(metadata, new Map(enclosingVariables));
  runBody(body);
  executionState.line = metadata.line;
  if (bases.reduce((sum: number, base) => sum + (base instanceof PyType ? base.mro.length : 1), 0) > MAX_ANCESTOR_COUNT)
    throw new Unsupported(`a class with more than ${MAX_ANCESTOR_COUNT} ancestors`);
  const duplicateBase = bases.find((base, index) => bases.indexOf(base) !== index);
  if (duplicateBase instanceof PyType) throw createTypeError(`duplicate base class ${duplicateBase.name}`);
  const evaluate = (expression: string): Value => {
    consumeSteps(expression.length * 4);
    return evaluateAtLine(metadata.line, () => metadata.evaluate(body, expression));
  };
  const { namespace, reassignedNames, annotations } = body;
  const { name, statement } = metadata;
  const type = defineClass({ name, statement, bases, keywords, namespace, reassignedNames, annotations, evaluate });
  if (!type.isBuiltIn && !namespace.has("__doc__")) type.attributes.set("__doc__", metadata.doc);
  body.type = type;
  return type;
}
