// The methods of exceptions, and user-defined exception classes.

import { toBaseClass, UserClass } from "../runtime/classes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { BASE_EXCEPTION, createTypeError, EXCEPTION_TYPES, PyException, Unsupported } from "../runtime/exceptions.ts";
import { callSpecialMethod, callStringMethod, SPECIAL_METHODS } from "../runtime/instances.ts";
import { defineMembers } from "../runtime/natives.ts";
import { formatExceptionMessage, formatExceptionRepr } from "../runtime/repr.ts";
import { OBJECT, type PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

const EXCEPTION_METHODS = new Set(["__init__", "__str__", "__repr__"]);

class UserException extends PyException {
  override str(): string {
    return callStringMethod(this, "__str__") ?? formatExceptionMessage(this);
  }

  override repr(): string {
    return callStringMethod(this, "__repr__") ?? formatExceptionRepr(this);
  }
}

function initializeException(
  self: PyException,
  args: readonly Value[],
  keywords: ReadonlyMap<string, Value> | null,
): null {
  if (keywords !== null && keywords.size > 0) throw createTypeError(`${self.type.name}() takes no keyword arguments`);
  self.args = args;
  return null;
}

defineMembers(BASE_EXCEPTION, {
  methods: {
    "__init__(*args, **keywords)": initializeException,
    "__str__()": formatExceptionMessage,
    "__repr__()": formatExceptionRepr,
  },
  properties: { args: (self: PyException) => new PyTuple(self.args) },
  unsupported: "add_note with_traceback",
});

const UNSUPPORTED_ATTRIBUTES = {
  AttributeError: "name obj",
  ImportError: "msg name path",
  NameError: "name",
  OSError: "errno filename filename2 strerror",
  StopIteration: "value",
  SyntaxError: "filename lineno msg offset text",
  SystemExit: "code",
  UnicodeDecodeError: "encoding end object reason start",
  UnicodeEncodeError: "encoding end object reason start",
};
for (const [name, unsupported] of Object.entries(UNSUPPORTED_ATTRIBUTES))
  defineMembers(EXCEPTION_TYPES.get(name) as PyType, { unsupported });

BASE_EXCEPTION.construct = (type, args, keywords) => {
  const exception = type.isBuiltIn ? new PyException(type, args) : new UserException(type, args);
  if (type.isBuiltIn) initializeException(exception, args, keywords);
  else callSpecialMethod(exception, "__init__", args, keywords);
  return exception;
};

BASE_EXCEPTION.createSubclass = (definition) => {
  if (definition.keywords !== null) throw new Unsupported("keywords in a class statement");
  const isSupportedBase = (type: PyType): boolean =>
    type === OBJECT || type === BASE_EXCEPTION || (type.isSubtypeOf(BASE_EXCEPTION) && type.construct === undefined);
  const ancestors = definition.bases.flatMap((base) => toBaseClass(base).mro);
  const unsupportedBase = ancestors.find((type) => type.isBuiltIn && !isSupportedBase(type));
  if (unsupportedBase) throw new Unsupported(`an exception class that derives from ${unsupportedBase.name}`);
  const userClass = new UserClass(definition);
  const unsupportedMethod = [...SPECIAL_METHODS].find(
    (name) => !EXCEPTION_METHODS.has(name) && userClass.lookUpAttribute(name) !== undefined,
  );
  if (unsupportedMethod) throw new Unsupported(`an exception class that defines ${unsupportedMethod}`);
  return userClass;
};
