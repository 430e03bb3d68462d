// AnyUrl and its constrained subtypes.

import { requireIndex, requireString } from "../../../python/runtime/arguments.ts";
import { isTrue } from "../../../python/runtime/comparison.ts";
import { Unsupported } from "../../../python/runtime/exceptions.ts";
import { toList } from "../../../python/runtime/iteration.ts";
import { consumeStepsForSize } from "../../../python/runtime/limits.ts";
import { defineMembers } from "../../../python/runtime/natives.ts";
import { createBuiltInType, type PyType } from "../../../python/runtime/types.ts";
import type { Value } from "../../../python/runtime/values.ts";
import { validateOrRaise } from "../../validation/exceptions.ts";
import {
  formatAlternatives,
  getPluralSuffix,
  STRING_UNICODE_FAILURE,
  type ValidationFailure,
} from "../../validation/failures.ts";
import type { TypeGroup } from "../../validation/markers.ts";
import { SchemaTransform } from "../../validation/metadata.ts";
import {
  type Constraints,
  Exactness,
  isEnabled,
  type SchemaFamily,
  type Validator,
} from "../../validation/validator.ts";
import { coerceString } from "../strings.ts";
import { findSyntaxViolation, parseUrl } from "./parse.ts";
import { ANY_URL, MULTI_HOST_URL, PyUrl } from "./url-object.ts";

type UrlSettings = Record<string, Value>;

const SETTING_NAMES = [
  "max_length",
  "allowed_schemes",
  "host_required",
  "default_host",
  "default_port",
  "default_path",
];
const MAX_BROWSER_URL_LENGTH = 2083;

const MULTI_HOST_TYPES = ["PostgresDsn"];

function listDriverSchemes(scheme: string, drivers: string): string[] {
  return [scheme, ...drivers.split(" ").map((driver) => `${scheme}+${driver}`)];
}

const URL_TYPES: Record<string, UrlSettings> = {
  AnyUrl: {},
  AnyHttpUrl: { allowed_schemes: ["http", "https"] },
  HttpUrl: { allowed_schemes: ["http", "https"], max_length: MAX_BROWSER_URL_LENGTH },
  AnyWebsocketUrl: { allowed_schemes: ["ws", "wss"] },
  WebsocketUrl: { allowed_schemes: ["ws", "wss"], max_length: MAX_BROWSER_URL_LENGTH },
  FileUrl: { allowed_schemes: ["file"] },
  FtpUrl: { allowed_schemes: ["ftp"] },
  AmqpDsn: { allowed_schemes: ["amqp", "amqps"] },
  KafkaDsn: { allowed_schemes: ["kafka"], default_host: "localhost", default_port: 9092 },
  PostgresDsn: {
    allowed_schemes: [
      "postgres",
      ...listDriverSchemes("postgresql", "asyncpg pg8000 psycopg psycopg2 psycopg2cffi py-postgresql pygresql"),
    ],
    host_required: true,
  },
  MySQLDsn: {
    allowed_schemes: listDriverSchemes("mysql", "mysqlconnector aiomysql asyncmy mysqldb pymysql cymysql pyodbc"),
    default_port: 3306,
    host_required: true,
  },
  MariaDBDsn: { allowed_schemes: listDriverSchemes("mariadb", "mariadbconnector pymysql"), default_port: 3306 },
  RedisDsn: {
    allowed_schemes: ["redis", "rediss"],
    host_required: true,
    default_host: "localhost",
    default_port: 6379,
    default_path: "/0",
  },
};

function createParsingFailure(reason: string): ValidationFailure {
  return ["url_parsing", `Input should be a valid URL, ${reason}`];
}

function createUrlChecker(settings: Constraints): (text: string, isStrict: boolean) => URL | ValidationFailure {
  const readSetting = <T>(name: string, convert: (value: Value) => T): T | null =>
    settings.has(name) ? convert(settings.get(name) ?? null) : null;
  const maxLength = readSetting("max_length", requireIndex);
  const schemes = readSetting("allowed_schemes", (value) => toList(value).map((scheme) => requireString(scheme)));
  const [host, port, path] = [
    readSetting("default_host", requireString),
    readSetting("default_port", requireIndex),
    readSetting("default_path", requireString),
  ];
  const requiresHost = readSetting("host_required", isTrue);

  function applyDefaults(url: URL): void {
    if (!url.href.startsWith("//", url.protocol.length) || url.protocol === "file:")
      throw new Unsupported("the defaults of a URL that has no authority");
    if (host !== null && url.hostname === "") url.hostname = host;
    if (port !== null && url.port === "") url.port = String(port);
    if (path !== null && url.pathname.length <= 1) url.pathname = path;
  }

  return (text, isStrict) => {
    if (!text.isWellFormed()) return STRING_UNICODE_FAILURE;
    consumeStepsForSize(text.length);
    if (maxLength !== null && text.length * 3 > maxLength && Buffer.byteLength(text) > maxLength)
      return ["url_too_long", `URL should have at most ${maxLength} character${getPluralSuffix(maxLength)}`];
    const url = parseUrl(text);
    if (typeof url === "string") return createParsingFailure(url);
    const violation = isStrict ? findSyntaxViolation(text) : undefined;
    if (violation !== undefined)
      return ["url_syntax_violation", `Input violated strict URL syntax rules, ${violation}`];
    if (schemes !== null && !schemes.includes(url.protocol.slice(0, -1)))
      return ["url_scheme", `URL scheme should be ${formatAlternatives(schemes)}`];
    if (requiresHost && host === null && url.hostname === "") return createParsingFailure("empty host");
    if (host !== null || port !== null || path !== null) applyDefaults(url);
    return url;
  };
}

function hasMultipleHosts(text: string): boolean {
  return /^[^:]*:[/\\\t\n\r]*([^/?#]*)/.exec(text)?.[1].includes(",") ?? false;
}

function createUrlValidator(type: PyType, settings: Constraints, isStrict: boolean): Validator {
  const checkUrl = createUrlChecker(settings);
  const isMultiHost = type.isSubtypeOf(MULTI_HOST_URL);
  return {
    name: "function-wrap[wrap_val()]",
    validate(input, state) {
      if (input instanceof PyUrl && input.type.isSubtypeOf(type)) return input;
      const [rawInput, strict] = [input instanceof PyUrl ? input.str() : input, state.strict ?? isStrict];
      const text = coerceString(rawInput, strict, state);
      if (typeof text !== "string") return state.addIssue("url_type", "URL input should be a string or URL", rawInput);
      if (isMultiHost && hasMultipleHosts(text)) throw new Unsupported("a URL with several hosts");
      // The parser of multi-host URLs does not skip tabs and newlines within a scheme.
      if (isMultiHost && /^[^:]*[\t\n\r]/.test(text.trimStart()))
        throw new Unsupported("a URL with a tab or newline in its scheme");
      const url = checkUrl(text, strict);
      if (!(url instanceof URL)) return state.addIssue(...url, rawInput);
      state.floorExactness(Exactness.lax);
      return new PyUrl(type, url);
    },
  };
}

const families = Object.entries(URL_TYPES).map(([name, settings]): [PyType, SchemaFamily] => {
  const base = MULTI_HOST_TYPES.includes(name) ? MULTI_HOST_URL : ANY_URL;
  const type = name === "AnyUrl" ? ANY_URL : createBuiltInType(name, ANY_URL.module, base);
  const defaultValidator = createUrlValidator(type, new Map(Object.entries(settings)), false);
  defineMembers(type, {
    construct: { [`${name}(url)`]: (url: Value) => validateOrRaise(defaultValidator, url, defaultValidator.name) },
  });
  const build: SchemaFamily["build"] = (constraints, isStrict, config) => {
    if (isEnabled(config, "url_preserve_empty_path")) throw new Unsupported("the setting url_preserve_empty_path");
    return createUrlValidator(type, new Map([...Object.entries(settings), ...constraints]), isStrict);
  };
  return [type, { kind: "function-wrap", constraints: ["strict"], build }];
});

function createUrlConstraints(...values: (Value | undefined)[]): Value {
  return new SchemaTransform((schema) => {
    if (!families.some(([, family]) => family === schema.family))
      throw new Unsupported("UrlConstraints on a type that is not a plain URL");
    return SETTING_NAMES.reduce((constrainedSchema, name, index) => {
      const value = values[index] ?? null;
      return value === null ? constrainedSchema : constrainedSchema.withConstraint(name, value);
    }, schema);
  });
}

export const URL_TYPE_GROUP: TypeGroup = {
  families,
  constants: Object.fromEntries(families.map(([type]) => [type.name, type])),
  functions: { [`UrlConstraints(${SETTING_NAMES.map((name) => `${name}?`).join(", ")})`]: createUrlConstraints },
};
