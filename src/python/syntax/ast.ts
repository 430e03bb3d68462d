// The syntax tree that the compiler consumes. It has only the constructs of the subset.
import type { BinaryOperator, Ordering, Value } from "../runtime/values.ts";

export type Comparison = Ordering | "==" | "!=" | "in" | "not in" | "is" | "is not";

/** The symbol table of a function, class or module body. */
export interface Block {
  boundNames: Set<string>;
  /** Every name that has occurred in the block so far. */
  referencedNames: Set<string>;
  /** Names that are unbound by `del` or at the end of an except clause. */
  deletedNames: Set<string>;
  globals: Set<string>;
  nonlocals: Set<string>;
  hasYield: boolean;
}

export interface Name {
  kind: "name";
  name: string;
  line: number;
}

export interface Attribute {
  kind: "attribute";
  object: Expression;
  name: string;
  line: number;
}

/** A null name represents `**value`. */
export interface Keyword {
  name: string | null;
  value: Expression;
}

interface Arguments {
  args: Expression[];
  keywords: Keyword[];
}

export interface Call extends Arguments {
  kind: "call";
  callee: Expression;
}

/** A replacement field of an f-string. */
export interface ReplacementField {
  value: Expression;
  conversion: string | null;
  spec: FStringPart[];
}

export type FStringPart = string | ReplacementField;

export interface ComprehensionClause {
  target: Expression;
  iterable: Expression;
  conditions: Expression[];
}

export interface Comprehension {
  kind: "comprehension";
  form: "list" | "set" | "dict" | "generator";
  /** A key and a value for a dict, and otherwise one item. */
  element: Expression[];
  clauses: ComprehensionClause[];
  variables: Set<string>;
}

export interface ParameterNode {
  name: string;
  kind: "positional" | "rest" | "keyword" | "keywords";
  defaultValue: Expression | null;
}

export interface FunctionNode {
  kind: "function";
  name: string;
  parameters: ParameterNode[];
  /** The number of parameters before a `/`. */
  positionalOnlyCount: number;
  hints: Expression[];
  hasReturnHint: boolean;
  body: Statement[];
  block: Block;
  line: number;
}

export type Expression =
  | Name
  | Attribute
  | Call
  | Comprehension
  | FunctionNode
  | { kind: "constant"; value: Value }
  | { kind: "text"; parts: FStringPart[] }
  | { kind: "subscript"; object: Expression; key: Expression }
  | { kind: "slice"; bounds: Expression[] }
  | { kind: "list" | "tuple" | "set"; items: Expression[] }
  | { kind: "dict"; entries: { key: Expression | null; value: Expression }[] }
  | { kind: "starred" | "not" | "yield" | "yieldFrom"; value: Expression }
  | { kind: "unary"; operator: "-" | "+" | "~"; value: Expression }
  | { kind: "binary"; operator: BinaryOperator; left: Expression; right: Expression }
  | { kind: "and" | "or"; operands: Expression[] }
  | { kind: "comparison"; operators: Comparison[]; operands: Expression[] }
  | { kind: "conditional"; test: Expression; ifTrue: Expression; ifFalse: Expression }
  | { kind: "walrus"; target: Name; value: Expression };

export type Pattern =
  | { kind: "value"; value: Expression }
  /** `_` has neither a pattern nor a target. */
  | { kind: "capture"; pattern: Pattern | null; target: Name | null }
  | { kind: "alternatives"; patterns: Pattern[] }
  /** `starIndex` is the index of the starred pattern, or -1. */
  | { kind: "sequence"; patterns: Pattern[]; starIndex: number }
  | { kind: "mapping"; keys: Expression[]; patterns: Pattern[]; rest: Name | null }
  | { kind: "instance"; type: Expression; positionalPattern: Pattern | null; names: string[]; patterns: Pattern[] };

export interface ExceptClause {
  type: Expression | null;
  target: Name | null;
  body: Statement[];
}

export interface TypeParameter {
  name: string;
  bound: Expression | null;
}

export interface ClassNode extends Arguments {
  kind: "class";
  name: string;
  body: Statement[];
  block: Block;
}

export interface Definition {
  kind: "definition";
  target: Name;
  decorators: Expression[];
  typeParameters: TypeParameter[];
  value: FunctionNode | ClassNode;
}

export interface Import {
  kind: "import";
  /** The module after `from`, if there is one. */
  fromModule: string | null;
  /** The target of `*` is null. */
  names: { name: string; target: Name | null; hasAlias: boolean }[];
}

export interface Try {
  kind: "try";
  body: Statement[];
  handlers: ExceptClause[];
  elseBody: Statement[];
  finallyBody: Statement[];
}

export type UnlocatedStatement =
  | Definition
  | Import
  | Try
  | { kind: "with"; manager: Expression; target: Expression | null; body: Statement[] }
  | { kind: "pass" | "break" | "continue" }
  /** A placeholder for a body that was not converted, because it should never run. */
  | { kind: "unread" }
  | { kind: "expression" | "return"; value: Expression }
  | { kind: "assign"; targets: Expression[]; value: Expression }
  | { kind: "annotate"; target: Expression; annotation: Expression; value: Expression | null }
  | { kind: "update"; target: Expression; operator: BinaryOperator; value: Expression }
  | { kind: "delete"; target: Expression }
  | { kind: "raise"; exception: Expression | null; cause: Expression | null }
  | { kind: "assert"; test: Expression; message: Expression | null }
  | { kind: "alias"; target: Name; value: Expression }
  | { kind: "if"; branches: { test: Expression; body: Statement[] }[]; elseBody: Statement[] }
  | { kind: "while"; test: Expression; body: Statement[]; elseBody: Statement[] }
  | { kind: "for"; target: Expression; iterable: Expression; body: Statement[]; elseBody: Statement[] }
  | { kind: "match"; subject: Expression; cases: { pattern: Pattern; guard: Expression | null; body: Statement[] }[] };

export type Statement = UnlocatedStatement & { line: number };

export const NONE: Expression = { kind: "constant", value: null };

export function createEmptyBlock(): Block {
  return {
    boundNames: new Set(),
    referencedNames: new Set(),
    deletedNames: new Set(),
    globals: new Set(),
    nonlocals: new Set(),
    hasYield: false,
  };
}
