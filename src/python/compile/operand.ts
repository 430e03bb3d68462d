import type { Value } from "../runtime/values.ts";
import type { Expression } from "../syntax/ast.ts";
import { compileExpression } from "./expressions.ts";
import type { Evaluator, Frame } from "./frames.ts";
import type { Scope } from "./scopes.ts";

/** A subexpression on a hot path. Most are names or constants, which `read` loads without calling a closure. */
export class Operand {
  /** Unless `slot` is -1, the value is at that index of `storage`, or of the frame's slots if `storage` is null. */
  constructor(
    private readonly evaluate: Evaluator,
    private readonly slot: number = -1,
    private readonly storage: Frame["slots"] | null = null,
  ) {}

  read(frame: Frame): Value {
    const value = this.slot === -1 ? undefined : (this.storage ?? frame.slots)[this.slot];
    return value === undefined ? this.evaluate(frame) : value;
  }
}

export function compileOperand(scope: Scope, node: Expression): Operand {
  const evaluate = compileExpression(scope, node);
  if (node.kind === "constant") return new Operand(evaluate, 0, [node.value]);
  if (node.kind !== "name") return new Operand(evaluate);
  const { globals } = scope.unit;
  if (scope.findBindingScope(node.name) === null)
    return new Operand(evaluate, globals.resolveSlot(node.name), globals.values);
  return new Operand(evaluate, scope.variables.get(node.name)?.slot);
}

export function readOperands(operands: readonly Operand[], frame: Frame): Value[] {
  // An array literal is allocated inline, at its final size.
  if (operands.length === 1) return [operands[0].read(frame)];
  if (operands.length === 2) return [operands[0].read(frame), operands[1].read(frame)];
  const values: Value[] = [];
  for (let index = 0; index < operands.length; index++) values.push(operands[index].read(frame));
  return values;
}
