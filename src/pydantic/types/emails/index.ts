// EmailStr and NameEmail.
import { requireString } from "../../../python/runtime/arguments.ts";
import { createTypeError } from "../../../python/runtime/exceptions.ts";
import { createUnhashableError } from "../../../python/runtime/hashing.ts";
import { defineMembers } from "../../../python/runtime/natives.ts";
import { formatStringRepr } from "../../../python/runtime/repr.ts";
import { createBuiltInType, type PyType, STR } from "../../../python/runtime/types.ts";
import { PyObject, type Value } from "../../../python/runtime/values.ts";
import type { TypeGroup } from "../../validation/markers.ts";
import { createAfterSchema, Schema, type Scope, wrapSchema } from "../../validation/schema.ts";
import type { ValidationState } from "../../validation/validator.ts";
import { parseEmail } from "./address.ts";
import { EmailSyntaxError } from "./errors.ts";

const EMAIL_STR = createBuiltInType("EmailStr", "pydantic.networks");
const NAME_EMAIL = createBuiltInType("NameEmail", "pydantic.networks");

class NameEmail extends PyObject {
  constructor(
    readonly name: string,
    readonly email: string,
  ) {
    super();
  }

  get type(): PyType {
    return NAME_EMAIL;
  }

  override str(): string {
    return `${this.name.includes("@") ? `"${this.name}"` : this.name} <${this.email}>`;
  }

  override repr(): string {
    return `NameEmail(name=${formatStringRepr(this.name)}, email=${formatStringRepr(this.email)})`;
  }

  override equals(other: Value): boolean {
    return other instanceof NameEmail && other.name === this.name && other.email === this.email;
  }

  override computeHashKey(): never {
    throw createUnhashableError(this);
  }
}

defineMembers(NAME_EMAIL, {
  construct: {
    "NameEmail(name, email)": (name: Value, email: Value) => new NameEmail(requireString(name), requireString(email)),
  },
  properties: { name: (self: NameEmail) => self.name, email: (self: NameEmail) => self.email },
});

// Sources sometimes call EmailStr as if it were `str`.
EMAIL_STR.construct = () => {
  throw createTypeError("EmailStr() takes no arguments");
};

function tryParseEmail(text: string, input: Value, state: ValidationState): ReturnType<typeof parseEmail> | undefined {
  try {
    return parseEmail(text);
  } catch (error) {
    if (!(error instanceof EmailSyntaxError)) throw error;
    return state.addCustomIssue("value_error", `value is not a valid email address: ${error.reason}`, input);
  }
}

function createEmailSchema(scope: Scope): Schema {
  return createAfterSchema(
    "_validate",
    scope.resolveSchema(STR),
    (text, input, state) => tryParseEmail(text as string, input, state)?.email,
  );
}

function createNameEmailSchema(scope: Scope): Schema {
  const { family } = wrapSchema("function-after", scope.resolveSchema(STR), (stringValidator) => ({
    name: `function-after[_validate(), json-or-python[json=${stringValidator.name},python=union[is-instance[NameEmail],${stringValidator.name}]]]`,
    validate(input, state) {
      if (input instanceof NameEmail) return input;
      const text = stringValidator.validate(input, state);
      if (typeof text !== "string") {
        state.issues.pop();
        return state.addCustomIssue("name_email_type", "Input is not a valid NameEmail", input);
      }
      const parsedEmail = tryParseEmail(text, input, state);
      return parsedEmail && new NameEmail(parsedEmail.name ?? parsedEmail.email.split("@")[0], parsedEmail.email);
    },
  }));
  return new Schema(family);
}

export const EMAIL_TYPE_GROUP: TypeGroup = {
  resolve: (origin, _args, scope) =>
    origin === EMAIL_STR ? createEmailSchema(scope) : origin === NAME_EMAIL ? createNameEmailSchema(scope) : undefined,
  constants: { EmailStr: EMAIL_STR, NameEmail: NAME_EMAIL },
};
