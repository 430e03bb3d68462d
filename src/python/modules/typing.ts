// typing and typing_extensions.
import { requireString } from "../runtime/arguments.ts";
import { SUBCLASSABLE_BUILT_INS, UserClass } from "../runtime/classes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { createNativeFunction, type NativeBody, NativeFunction, PyModule } from "../runtime/natives.ts";
import {
  ANNOTATED,
  ANY,
  CLASS_VAR,
  createUnion,
  FINAL,
  GenericAlias,
  isGenericAlias,
  LITERAL,
  NamedType,
  NOT_REQUIRED,
  REQUIRED,
  SELF,
  SpecialForm,
  SUBSCRIPTABLE_TYPES,
  TypeVariable,
  toTypeArguments,
  UNION,
} from "../runtime/type-forms.ts";
import {
  BYTES,
  createBuiltInType,
  DICT,
  FROZENSET,
  LIST,
  type PyType,
  SET,
  STR,
  TUPLE,
  TYPE,
} from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { ABSTRACT_TYPES } from "./collections/abc.ts";
import { NAMED_TUPLE } from "./collections/named-tuple.ts";
import { COUNTER, DEFAULT_DICT, DEQUE, ORDERED_DICT } from "./collections/types.ts";
import { MATCH } from "./re/match.ts";
import { PATTERN } from "./re/pattern.ts";
import { TYPED_DICT, TypedDictClass } from "./typed-dict.ts";

const GENERIC = createBuiltInType("Generic", "typing");
const PROTOCOL = createBuiltInType("Protocol", "typing", GENERIC);
SUBCLASSABLE_BUILT_INS.add(GENERIC).add(PROTOCOL);
SUBSCRIPTABLE_TYPES.add(GENERIC);

const ALIASED_TYPES = {
  ...ABSTRACT_TYPES,
  AbstractSet: ABSTRACT_TYPES.Set,
  List: LIST,
  Dict: DICT,
  Set: SET,
  FrozenSet: FROZENSET,
  Tuple: TUPLE,
  Type: TYPE,
  Deque: DEQUE,
  DefaultDict: DEFAULT_DICT,
  OrderedDict: ORDERED_DICT,
  Counter: COUNTER,
  Pattern: PATTERN,
  Match: MATCH,
};

const TWO_ARGUMENT_ALIASES = ["Dict", "DefaultDict", "OrderedDict", "Mapping", "MutableMapping", "Callable"];

/** An alias such as `List`, which checks its number of type arguments, unlike `list`. */
class SpecialGenericAlias extends GenericAlias {
  constructor(
    private readonly name: string,
    origin: PyType,
  ) {
    super(origin, []);
  }

  override getItem(key: Value): Value {
    const { name } = this;
    const [actualCount, expectedCount] = [
      toTypeArguments(key).length,
      name === "Generator" ? 3 : TWO_ARGUMENT_ALIASES.includes(name) ? 2 : 1,
    ];
    if (actualCount === expectedCount || name === "Tuple") return super.getItem(key);
    const quantifier = actualCount > expectedCount ? "many" : "few";
    throw createTypeError(
      `Too ${quantifier} arguments for typing.${name}; actual ${actualCount}, expected ${expectedCount}`,
    );
  }
}

/** Names that may annotate a function. A field of one of these types is unsupported. */
const ANNOTATION_ONLY_NAMES =
  `AsyncContextManager AsyncGenerator AsyncIterable AsyncIterator Awaitable BinaryIO ByteString ChainMap
  Concatenate ContextManager Coroutine IO ItemsView KeysView LiteralString MappingView Never NoReturn
  Reversible SupportsAbs SupportsBytes SupportsComplex SupportsFloat SupportsIndex SupportsInt SupportsRound TextIO
  TypeAlias TypeGuard Unpack ValuesView`.split(/\s+/);

/** Names that can be imported, for example by `from typing import *`, but not called. */
const IMPORT_ONLY_NAMES =
  `ParamSpec TypeVarTuple assert_never assert_type clear_overloads dataclass_transform get_overloads
  get_type_hints no_type_check no_type_check_decorator reveal_type`.split(/\s+/);

function createUnsupportedFunction(name: string): Value {
  return new NativeFunction(name, () => {
    throw new Unsupported(`typing.${name}`);
  });
}

/**
 * Unions written as `Union[X, Y]`, which `get_origin` distinguishes from `X | Y`. The kind that `|` creates depends on
 * information that this interpreter does not keep.
 */
const explicitUnions = new WeakSet<GenericAlias>();

function createExplicitUnion(members: readonly Value[]): Value {
  const form = createUnion(members);
  if (isGenericAlias(form, UNION)) explicitUnions.add(form);
  return form;
}

const UNION_FORM = new SpecialForm("Union", createExplicitUnion);

function createOptional(args: readonly Value[]): Value {
  if (args.length !== 1) throw createTypeError("typing.Optional requires a single type.");
  return createExplicitUnion([args[0], null]);
}

function createTypeVariable(name: Value, constraints: Value[], bound: Value = null, defaultType?: Value): TypeVariable {
  if (constraints.length === 1) throw createTypeError("A single constraint is not allowed");
  if (constraints.length > 0 && bound !== null) throw createTypeError("Constraints cannot be combined with bound=...");
  const upperBound = constraints.length > 0 ? createUnion(constraints) : (bound ?? undefined);
  return new TypeVariable(requireString(name), defaultType === undefined ? upperBound : defaultType);
}

function createNamedType(name: Value, target: Value): NamedType {
  return new NamedType(requireString(name), () => target);
}

const TYPING_CONSTANTS: Record<string, Value> = {
  ...Object.fromEntries(
    Object.entries(ALIASED_TYPES).map(([name, type]) => [name, new SpecialGenericAlias(name, type)]),
  ),
  ...Object.fromEntries(ANNOTATION_ONLY_NAMES.map((name) => [name, new SpecialForm(name)])),
  ...Object.fromEntries(IMPORT_ONLY_NAMES.map((name) => [name, createUnsupportedFunction(name)])),
  Annotated: ANNOTATED,
  Any: ANY,
  AnyStr: new TypeVariable("AnyStr", createUnion([BYTES, STR])),
  ClassVar: CLASS_VAR,
  Final: FINAL,
  Generic: GENERIC,
  Literal: LITERAL,
  NamedTuple: NAMED_TUPLE,
  NotRequired: NOT_REQUIRED,
  Optional: new SpecialForm("Optional", createOptional),
  Protocol: PROTOCOL,
  Required: REQUIRED,
  Self: SELF,
  Text: STR,
  TYPE_CHECKING: false,
  TypedDict: TYPED_DICT,
  Union: UNION_FORM,
};

const returnArgument = (target: Value): Value => target;

const TYPING_FUNCTIONS: Record<string, NativeBody> = {
  "NewType(name, tp)": createNamedType,
  "TypeAliasType(name, value)": createNamedType,
  "ForwardRef(arg)": (expression: Value) => requireString(expression),
  "cast(typ, val)": (_type: Value, value: Value) => value,
  "final(f)": returnArgument,
  "overload(func)": returnArgument,
  "override(method)": returnArgument,
  "runtime_checkable(cls)": (type: Value) => {
    if (!(type instanceof UserClass))
      throw createTypeError("@runtime_checkable can be only applied to protocol classes");
    type.isVirtualInstance = () => {
      throw new Unsupported("an instance check against a protocol");
    };
    return type;
  },
  "is_typeddict(tp)": (type: Value) => type instanceof TypedDictClass,
  "get_args(tp)": (form: Value) => new PyTuple(form instanceof GenericAlias ? form.args : []),
  "get_origin(tp)": (form: Value) => {
    if (!(form instanceof GenericAlias)) return null;
    if (explicitUnions.has(form)) return UNION_FORM;
    if (form.origin === UNION) throw new Unsupported("get_origin of a union written with |");
    return form.origin;
  },
};

const VARIANCE_PARAMETERS = "covariant?, contravariant?, infer_variance?";

export const TYPING_MODULE = new PyModule("typing", TYPING_CONSTANTS, {
  ...TYPING_FUNCTIONS,
  [`TypeVar(name, *constraints, bound?, default?, ${VARIANCE_PARAMETERS})`]: (
    ...args: Parameters<typeof createTypeVariable>
  ) => {
    if (args[3] !== undefined) throw createTypeError("typevar() got an unexpected keyword argument 'default'");
    return createTypeVariable(...args);
  },
});

export const TYPING_EXTENSIONS_MODULE = new PyModule(
  "typing_extensions",
  {
    ...TYPING_CONSTANTS,
    ReadOnly: new SpecialForm("ReadOnly", ([type]) => type),
    TypeIs: new SpecialForm("TypeIs"),
    Doc: createNativeFunction("Doc(documentation)", returnArgument),
    deprecated: createNativeFunction("deprecated(message, *, category?, stacklevel?)", () =>
      createNativeFunction("deprecated(arg)", returnArgument),
    ),
  },
  {
    ...TYPING_FUNCTIONS,
    [`TypeVar(name, *constraints, bound?, default?, ${VARIANCE_PARAMETERS})`]: createTypeVariable,
  },
);
