// The run-time values of annotations. A string among a type form's arguments is a forward reference.
import { call } from "./attributes.ts";
import { BaseClassProxy } from "./classes.ts";
import { PyTuple } from "./collections.ts";
import { createTypeError, Unsupported } from "./exceptions.ts";
import { computeSequenceKey } from "./hashing.ts";
import { createBuiltInType, NONE_TYPE, PyType, typeOperators } from "./types.ts";
import type { BinaryOperator, HashKey, Keywords, Value } from "./values.ts";

const GENERIC_ALIAS_TYPE = createBuiltInType("_GenericAlias", "typing");

export function toTypeArguments(key: Value): readonly Value[] {
  if (key instanceof PyTuple && key.items.length === 0) throw new Unsupported("an empty tuple of type arguments");
  return key instanceof PyTuple ? key.items : [key];
}

/** Any value other than a class that is valid in an annotation. */
export abstract class TypeForm extends BaseClassProxy {
  get type(): PyType {
    return GENERIC_ALIAS_TYPE;
  }

  resolveBaseClass(): PyType {
    throw new Unsupported("a base class that is not a class");
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator !== "|") return undefined;
    return createUnion(isReflected ? [other, this] : [this, other]);
  }

  override repr(): string {
    throw new Unsupported("converting a type annotation to a string");
  }
}

/** A special form such as `Literal`, `Annotated` or `Any`. */
export class SpecialForm extends TypeForm {
  constructor(
    readonly name: string,
    private readonly subscript?: (args: readonly Value[]) => Value,
  ) {
    super();
  }

  override getItem(key: Value): Value {
    return this.subscript ? this.subscript(toTypeArguments(key)) : new GenericAlias(this, toTypeArguments(key));
  }
}

export class TypeVariable extends TypeForm {
  /** `fallback` is the type to use when no argument is passed: the variable's default, bound or constraints. */
  constructor(
    readonly name: string,
    readonly fallback: Value | undefined,
  ) {
    super();
  }
}

/** A type alias, from `NewType` or a `type` statement. */
export class NamedType extends TypeForm {
  constructor(
    readonly name: string,
    readonly resolveTarget: () => Value,
  ) {
    super();
  }

  override call(args: readonly Value[]): Value {
    return args[0] ?? null;
  }
}

/** `origin[args]`. A bare `typing.List` has no arguments. */
export class GenericAlias extends TypeForm {
  constructor(
    readonly origin: PyType | SpecialForm,
    readonly args: readonly Value[],
  ) {
    super();
  }

  override resolveBaseClass(): PyType {
    return this.origin instanceof PyType ? this.origin : super.resolveBaseClass();
  }

  override getItem(key: Value): Value {
    if (this.args.length === 0) return new GenericAlias(this.origin, toTypeArguments(key));
    const variables = collectTypeVariables(this.args);
    const args = toTypeArguments(key);
    if (variables.length !== args.length) throw createTypeError("Wrong number of arguments for a generic alias");
    return substituteTypeVariables(this, new Map(variables.map((variable, index) => [variable, args[index]])));
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    if (this.origin === ANNOTATED) return call(this.args[0], args, keywords);
    if (this.origin instanceof SpecialForm) throw createTypeError(`Cannot instantiate typing.${this.origin.name}`);
    return call(this.origin, args, keywords);
  }

  override computeHashKey(): HashKey {
    return computeSequenceKey("alias", [this.origin, ...this.args]);
  }

  override equals(other: Value): boolean {
    return other instanceof GenericAlias && this.computeHashKey() === other.computeHashKey();
  }
}

/** A class that takes type arguments itself, as a generic model does. */
export interface ParametrizedType {
  /** The type variables that are still unbound. */
  readonly typeVariables: readonly TypeVariable[];
  applyTypeArguments(args: readonly Value[]): Value;
}

function isParametrized(value: Value): value is PyType & ParametrizedType {
  return value instanceof PyType && "typeVariables" in value;
}

export function collectTypeVariables(args: readonly Value[]): TypeVariable[] {
  const variables = args.flatMap((arg): readonly TypeVariable[] => {
    if (arg instanceof TypeVariable) return [arg];
    return arg instanceof GenericAlias ? collectTypeVariables(arg.args) : isParametrized(arg) ? arg.typeVariables : [];
  });
  return [...new Set(variables)];
}

export function substituteTypeVariables(form: Value, bindings: ReadonlyMap<TypeVariable, Value>): Value {
  if (form instanceof TypeVariable) return bindings.has(form) ? (bindings.get(form) as Value) : form;
  if (isParametrized(form) && form.typeVariables.some((variable) => bindings.has(variable))) {
    return form.applyTypeArguments(form.typeVariables.map((variable) => substituteTypeVariables(variable, bindings)));
  }
  if (!(form instanceof GenericAlias)) return form;
  const args = form.args.map((arg) => substituteTypeVariables(arg, bindings));
  return form.origin === UNION
    ? createUnion(args)
    : form.origin === ANNOTATED
      ? createAnnotated(args)
      : new GenericAlias(form.origin, args);
}

export function isGenericAlias(value: Value, origin: PyType | SpecialForm): value is GenericAlias {
  return value instanceof GenericAlias && value.origin === origin;
}

export function createUnion(members: readonly Value[]): Value {
  const flattenedMembers = members.flatMap((member) =>
    isGenericAlias(member, UNION) ? member.args : [member ?? NONE_TYPE],
  );
  const uniqueMembers = [...new Set(flattenedMembers)];
  return uniqueMembers.length === 1 ? uniqueMembers[0] : new GenericAlias(UNION, uniqueMembers);
}

export function createAnnotated([type, ...metadata]: readonly Value[]): GenericAlias {
  if (metadata.length === 0)
    throw createTypeError("Annotated[...] should be used with at least two arguments (a type and an annotation).");
  return new GenericAlias(ANNOTATED, [...(isGenericAlias(type, ANNOTATED) ? type.args : [type]), ...metadata]);
}

export const ANY = new SpecialForm("Any");
export const SELF = new SpecialForm("Self");
export const UNION: SpecialForm = new SpecialForm("Union", createUnion);
export const ANNOTATED: SpecialForm = new SpecialForm("Annotated", createAnnotated);
export const LITERAL: SpecialForm = new SpecialForm(
  "Literal",
  (args) =>
    new GenericAlias(
      LITERAL,
      args.flatMap((arg) => (isGenericAlias(arg, LITERAL) ? arg.args : [arg])),
    ),
);
export const CLASS_VAR = new SpecialForm("ClassVar");
export const FINAL = new SpecialForm("Final");
export const REQUIRED = new SpecialForm("Required");
export const NOT_REQUIRED = new SpecialForm("NotRequired");

/** Types that accept type arguments. Modules register their own types here. */
export const SUBSCRIPTABLE_TYPES = new Set<PyType>();

typeOperators.applySubscript = (type, key) => {
  if (isParametrized(type)) return type.applyTypeArguments(toTypeArguments(key));
  return type.mro.some((ancestor) => SUBSCRIPTABLE_TYPES.has(ancestor))
    ? new GenericAlias(type, toTypeArguments(key))
    : undefined;
};

typeOperators.createUnion = (left, right) => {
  const isType = (operand: Value): boolean =>
    operand === null || operand instanceof PyType || operand instanceof TypeForm;
  return isType(left) && isType(right) ? createUnion([left, right]) : undefined;
};
