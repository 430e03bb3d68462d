// Helpers that declare Python's built-in functions, methods and modules in TypeScript.

import { createTypeError, Unsupported } from "./exceptions.ts";
import { consumeStepsForSize } from "./limits.ts";
import { Signature } from "./signature.ts";
import {
  BUILT_IN_ATTRIBUTE_NAMES,
  createBuiltInType,
  getTypeName,
  isInstance,
  type PyType,
  unwrapPrimitive,
} from "./types.ts";
import { type Keywords, PyObject, type Value } from "./values.ts";

/**
 * The implementation of a built-in. It receives its arguments in signature order: undefined for an omitted argument, an
 * array for `*rest`, and a Map for `**keywords`. Each implementation declares its own parameter types, hence `never[]`
 * here.
 */
export type NativeBody = (...args: never[]) => Value;

const BUILT_IN_FUNCTION = createBuiltInType("builtin_function_or_method");
export const GETTER = createBuiltInType("getset_descriptor");
const MODULE = createBuiltInType("module");

type UntypedBody = (...args: readonly unknown[]) => Value;

export class NativeFunction extends PyObject {
  constructor(
    readonly name: string,
    override readonly call: (args: readonly Value[], keywords: Keywords) => Value,
    /** For a method: its name, qualified by the name of its type. */
    readonly qualifiedName?: string,
  ) {
    super();
  }

  get type(): PyType {
    return BUILT_IN_FUNCTION;
  }

  override repr(): string {
    return `<built-in function ${this.name}>`;
  }

  override getAttribute(name: string): Value | undefined {
    return name === "__name__" ? this.name : undefined;
  }
}

/** Caches parsed signatures, because some built-ins, such as a wrap validator's handler, are created for each call. */
const signatureCache = new Map<string, Signature>();

export function createNativeFunction(signatureText: string, body: NativeBody): NativeFunction {
  const signature = signatureCache.get(signatureText) ?? new Signature(signatureText);
  signatureCache.set(signatureText, signature);
  const invokeBody = body as UntypedBody;
  return new NativeFunction(signature.name, (args, keywords) => {
    const boundArgs = signature.bindArguments(args, keywords);
    // Spreading is slow, and most calls have one argument or two.
    return boundArgs.length === 1
      ? invokeBody(boundArgs[0])
      : boundArgs.length === 2
        ? invokeBody(boundArgs[0], boundArgs[1])
        : invokeBody(...boundArgs);
  });
}

/** A method of a built-in type. Its body receives the receiver as the first argument. */
export class NativeMethod extends PyObject {
  constructor(
    private readonly owner: PyType,
    private readonly signature: Signature,
    private readonly body: NativeBody,
  ) {
    super();
  }

  get type(): PyType {
    return BUILT_IN_FUNCTION;
  }

  /** Calls the method without creating a bound method. */
  invoke(self: Value, args: readonly Value[], keywords: Keywords): Value {
    const receiver =
      self instanceof PyObject && self.primitive !== undefined && isInstance(self.primitive, this.owner)
        ? unwrapPrimitive(self)
        : self;
    const body = this.body as UntypedBody;
    // Every method of str scans its string.
    if (typeof receiver === "string") consumeStepsForSize(receiver.length);
    const boundArgs = this.signature.bindArguments(args, keywords);
    // Spreading after a first argument is slow, and few methods take more than one.
    if (boundArgs.length === 0) return body(receiver);
    return boundArgs.length === 1 ? body(receiver, boundArgs[0]) : body(receiver, ...boundArgs);
  }

  override bind(instance: Value | undefined): Value {
    const { owner, signature } = this;
    const call = (args: readonly Value[], keywords: Keywords): Value => {
      if (instance !== undefined) return this.invoke(instance, args, keywords);
      if (args.length === 0)
        throw createTypeError(`unbound method ${owner.name}.${signature.name}() needs an argument`);
      if (isInstance(args[0], owner)) return this.invoke(args[0], args.slice(1), keywords);
      throw createTypeError(
        `descriptor '${signature.name}' for '${owner.qualifiedName}' objects doesn't apply to a '${getTypeName(args[0])}' object`,
      );
    };
    return new NativeFunction(signature.name, call, `${owner.name}.${signature.name}`);
  }
}

class NativeProperty extends PyObject {
  constructor(private readonly getter: NativeBody) {
    super();
  }

  get type(): PyType {
    return GETTER;
  }

  override bind(instance: Value | undefined): Value {
    return instance === undefined ? this : (this.getter as UntypedBody)(instance);
  }
}

class NativeClassMethod extends NativeFunction {
  override bind(_instance: Value | undefined, owner: PyType): Value {
    return new NativeFunction(this.name, (args, keywords) => this.call([owner, ...args], keywords));
  }
}

export interface TypeMembers {
  /** One entry, keyed by a signature such as "date(year, month, day)". */
  construct?: Record<string, NativeBody>;
  /** Keyed by signature, which omits `self`. The body receives `self` as its first argument. */
  methods?: Record<string, NativeBody>;
  /** Keyed by signature, which omits `cls`. The body receives `cls` as its first argument. */
  classMethods?: Record<string, NativeBody>;
  properties?: Record<string, NativeBody>;
  constants?: Record<string, Value>;
  /** The space-separated names of the other public attributes that CPython defines. */
  unsupported?: string;
}

export function defineMembers(type: PyType, members: TypeMembers): PyType {
  const addAttribute = (name: string, value: Value): void => {
    type.attributes.set(name, value);
    BUILT_IN_ATTRIBUTE_NAMES.add(name);
  };
  for (const [signatureText, body] of Object.entries(members.construct ?? {})) {
    const { call } = createNativeFunction(signatureText, body);
    type.construct = (_type, args, keywords) => call(args, keywords);
  }
  for (const [signatureText, body] of Object.entries(members.methods ?? {})) {
    const signature = new Signature(signatureText);
    addAttribute(signature.name, new NativeMethod(type, signature, body));
  }
  for (const [signatureText, body] of Object.entries(members.classMethods ?? {})) {
    const { name, call } = createNativeFunction(signatureText.replace("(", "(cls, "), body);
    addAttribute(name, new NativeClassMethod(name, call));
  }
  for (const [name, getter] of Object.entries(members.properties ?? {})) addAttribute(name, new NativeProperty(getter));
  for (const [name, value] of Object.entries(members.constants ?? {})) addAttribute(name, value);
  for (const name of members.unsupported?.split(/\s+/) ?? []) type.unsupportedAttributes.add(name);
  return type;
}

/** A supported module. Accessing a missing member throws Unsupported, never ImportError or AttributeError. */
export class PyModule extends PyObject {
  readonly members = new Map<string, Value>();

  /** `functions` is keyed by signature. */
  constructor(
    readonly name: string,
    constants: Record<string, Value>,
    functions: Record<string, NativeBody> = {},
  ) {
    super();
    for (const [memberName, value] of Object.entries(constants)) this.members.set(memberName, value);
    for (const [signatureText, body] of Object.entries(functions))
      this.members.set(signatureText.split("(")[0], createNativeFunction(signatureText, body));
    for (const memberName of this.members.keys()) BUILT_IN_ATTRIBUTE_NAMES.add(memberName);
  }

  get type(): PyType {
    return MODULE;
  }

  override getAttribute(name: string): Value {
    const member = this.members.get(name);
    if (member === undefined) throw new Unsupported(`${this.name}.${name}`);
    return member;
  }

  override setAttribute(name: string): never {
    throw new Unsupported(`assigning to ${this.name}.${name}`);
  }
}
