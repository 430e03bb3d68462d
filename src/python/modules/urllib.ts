// urllib.parse: splits and joins URL strings, with no network access.

import { getAttribute } from "../runtime/attributes.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import { isTrue } from "../runtime/comparison.ts";
import { createValueError, Unsupported } from "../runtime/exceptions.ts";
import { toList, tryGetLength } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForLength, consumeStepsForSize } from "../runtime/limits.ts";
import { type NativeBody, PyModule } from "../runtime/natives.ts";
import { PyRecord, RecordType } from "../runtime/records.ts";
import { formatStringRepr, repr, str } from "../runtime/repr.ts";
import { PyBytes } from "../runtime/scalars.ts";
import { getTypeName, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { constructAnyVersion } from "./ipaddress/construct.ts";

const URL_PATTERN = /^(?:([a-zA-Z][a-zA-Z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)\??([^#]*)#?(.*)/s;
const SCHEME_WITH_PARAMS_PATTERN = /^(?:|ftp|hdl|prospero|https?|imap|shttp|rtsp[su]?|sips?|mms|sftp|tel)$/;
const PARSE_RESULT_FIELDS = "scheme netloc path params query fragment";
const SPLIT_RESULT_FIELDS = "scheme netloc path query fragment";
const MAX_PORT = 65_535;

class UrlResult extends PyRecord {
  constructor(
    type: RecordType,
    readonly parts: Record<string, string>,
  ) {
    super(Object.values(parts), type);
  }
}

function checkNetloc(netloc: string): void {
  if (netloc.includes("[") !== netloc.includes("]")) throw createValueError("Invalid IPv6 URL");
  const host = /\[([^\]]*)/.exec(netloc)?.[1];
  if (host?.startsWith("v")) {
    if (!/^v[a-fA-F\d]+\../s.test(host)) throw createValueError("IPvFuture address is invalid");
  } else if (host !== undefined && constructAnyVersion("Address", host).version.number === 4) {
    throw createValueError("An IPv4 address cannot be in brackets");
  }
  if (/[/?#@:]/.test(netloc.replace(/[@:]/g, "").normalize("NFKC")))
    throw createValueError(`netloc '${netloc}' contains invalid characters under NFKC normalization`);
}

function splitUrl(value: Value): Record<string, string> {
  const text = unwrapPrimitive(value);
  if (typeof text !== "string") {
    // Python treats any non-str value as bytes, and decodes it unless it is empty.
    if (isTrue(text) && !(text instanceof PyBytes)) getAttribute(text, "decode");
    throw new Unsupported(`parsing ${repr(text)} as a URL`);
  }
  consumeStepsForSize(text.length);
  const [, scheme = "", netloc = "", path = "", query = "", fragment = ""] =
    URL_PATTERN.exec(text.replace(/^[\0- ]+|[\t\n\r]/g, "")) ?? [];
  checkNetloc(netloc);
  return { scheme: scheme.toLowerCase(), netloc, path, query, fragment };
}

function parseUrl(value: Value): Record<string, string> {
  const { scheme, netloc, path, query, fragment } = splitUrl(value);
  const semicolonIndex = SCHEME_WITH_PARAMS_PATTERN.test(scheme) ? path.indexOf(";", path.lastIndexOf("/")) : -1;
  const [basePath, params] =
    semicolonIndex === -1 ? [path, ""] : [path.slice(0, semicolonIndex), path.slice(semicolonIndex + 1)];
  return { scheme, netloc, path: basePath, params, query, fragment };
}

function parseNetloc({ parts: { netloc } }: UrlResult): Record<string, string | undefined> {
  consumeStepsForSize(netloc.length);
  const atSignIndex = netloc.lastIndexOf("@");
  const [, username, password] = (atSignIndex !== -1 && /^([^:]*)(?::(.*))?/s.exec(netloc.slice(0, atSignIndex))) || [];
  const address = netloc.slice(atSignIndex + 1);
  const addressPattern = address.includes("[") ? /\[([^\]]*)[^:]*:?(.*)/s : /([^:]*):?(.*)/s;
  const [, host, port] = addressPattern.exec(address) ?? [];
  return { username, password, host, port };
}

function getPort(self: UrlResult): Value {
  const { port } = parseNetloc(self);
  if (!port) return null;
  if (/\D/.test(port)) throw createValueError(`Port could not be cast to integer value as ${formatStringRepr(port)}`);
  if (Number(port) > MAX_PORT) throw createValueError(`Port out of range 0-${MAX_PORT}`);
  return Number(port);
}

function assembleUrl({ scheme, netloc, path, params, query, fragment }: Record<string, string>): string {
  const fullPath = params ? `${path};${params}` : path;
  // Python 3.12 patch releases differ in the slashes that they emit for a URL without a host.
  if (netloc === "" && (fullPath.startsWith("//") || !/^(?:|mailto|urn|tel|data)$/.test(scheme)))
    throw new Unsupported("assembling a URL without a host");
  const hierarchicalPart = netloc === "" ? fullPath : `//${netloc}${/^[^/]/.test(fullPath) ? "/" : ""}${fullPath}`;
  return consumeStepsForLength(
    `${scheme && `${scheme}:`}${hierarchicalPart}${query && `?${query}`}${fragment && `#${fragment}`}`,
  );
}

function createUnparseFunction(fields: string): NativeBody {
  const names = fields.split(" ");
  return (components: Value) => {
    const parts = toList(components).map(requireWellFormedString);
    if (parts.length !== names.length)
      throw new Unsupported(`a URL with ${parts.length} components instead of ${names.length}`);
    return assembleUrl(Object.fromEntries(names.map((name, index) => [name, parts[index]])));
  };
}

function replaceParts({ type, parts }: UrlResult, changes: ReadonlyMap<string, Value>): UrlResult {
  const updatedParts = { ...parts };
  for (const [name, value] of changes) {
    if (!Object.hasOwn(parts, name)) throw new Unsupported(`replacing the ${name} of a URL`);
    updatedParts[name] = requireWellFormedString(value);
  }
  return new UrlResult(type, updatedParts);
}

function createResultType(name: string, fields: string): RecordType {
  return new RecordType(name, "", fields.split(" "), {
    properties: {
      hostname: (self: UrlResult) => parseNetloc(self).host?.replace(/^[^%]*/, (host) => host.toLowerCase()) || null,
      password: (self: UrlResult) => parseNetloc(self).password ?? null,
      port: getPort,
      username: (self: UrlResult) => parseNetloc(self).username ?? null,
    },
    methods: { "geturl()": (self: UrlResult) => assembleUrl(self.parts), "_replace(**changes)": replaceParts },
    unsupported: "_asdict _field_defaults _fields _make encode",
  });
}

function createParseFunction(type: RecordType, parseParts: typeof splitUrl): NativeBody {
  return (url: Value, options: Value[]) => {
    if (options.length > 0) throw new Unsupported("a default scheme for a URL");
    return new UrlResult(type, parseParts(url));
  };
}

const PARSE_RESULT = createResultType("ParseResult", PARSE_RESULT_FIELDS);
const SPLIT_RESULT = createResultType("SplitResult", SPLIT_RESULT_FIELDS);

function requireWellFormedString(value: Value): string {
  const text = unwrapPrimitive(value);
  if (typeof text !== "string" || !text.isWellFormed())
    throw new Unsupported(`this ${getTypeName(value)} in urllib.parse`);
  consumeStepsForSize(text.length * 4);
  return text;
}

function percentDecode(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll("%", ""), "hex").toString());
}

function percentDecodeWithPlus(text: string): string {
  return percentDecode(text.replaceAll("+", " "));
}

function percentEncode(value: Value, safe: Value = "/"): string {
  const [text, safeCharacters] = [requireWellFormedString(value), new Set(requireWellFormedString(safe))];
  consumeSteps(text.length);
  return text.replace(/[^\w.~-]/gu, (character) =>
    character < "\x80" && safeCharacters.has(character)
      ? character
      : Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );
}

function percentEncodeWithPlus(value: Value, safe: Value = ""): string {
  return percentEncode(value, `${requireWellFormedString(safe)} `).replaceAll(" ", "+");
}

function encodeQuery(query: Value, expandsSequences: Value = false): string {
  const pairs = query instanceof PyDict ? query.entries().map((entry) => new PyTuple(entry)) : query;
  if (!Array.isArray(pairs)) throw new Unsupported(`urlencode() of a ${getTypeName(query)}`);
  const encodeComponent = (part: Value): string => percentEncodeWithPlus(part instanceof PyBytes ? part : str(part));
  const encodedPairs = pairs.flatMap((pair) => {
    if (!(pair instanceof PyTuple) || pair.items.length !== 2)
      throw new Unsupported("urlencode() of items that are not 2-tuples");
    const [name, value] = pair.items;
    const isExpanded =
      isTrue(expandsSequences) && typeof unwrapPrimitive(value) !== "string" && tryGetLength(value) !== undefined;
    return (isExpanded && !(value instanceof PyBytes) ? toList(value) : [value]).map(
      (item) => `${encodeComponent(name)}=${encodeComponent(item)}`,
    );
  });
  return consumeStepsForLength(encodedPairs.join("&"));
}

function parseQueryPairs(query: Value, keepsBlanks: Value = false): string[][] {
  const pairs = Array.from(requireWellFormedString(query).matchAll(/(?=[^&])([^&=]*)=?([^&]*)/g), (match) =>
    match.slice(1).map(percentDecodeWithPlus),
  );
  return pairs.filter(([, value]) => value !== "" || isTrue(keepsBlanks));
}

function parseQuery(query: Value, keepsBlanks?: Value): PyDict {
  const dict = new PyDict();
  for (const [name, value] of parseQueryPairs(query, keepsBlanks)) {
    const values = dict.get(name);
    if (Array.isArray(values)) values.push(value);
    else dict.set(name, [value]);
  }
  return dict;
}

export const URLLIB_PARSE_MODULE = new PyModule(
  "urllib.parse",
  { ParseResult: PARSE_RESULT, SplitResult: SPLIT_RESULT },
  {
    "parse_qs(qs, keep_blank_values?)": parseQuery,
    "parse_qsl(qs, keep_blank_values?)": (query: Value, keepsBlanks?: Value) =>
      parseQueryPairs(query, keepsBlanks).map((pair) => new PyTuple(pair)),
    "quote(string, safe?)": percentEncode,
    "quote_plus(string, safe?)": percentEncodeWithPlus,
    "urlencode(query, doseq?)": encodeQuery,
    "urlunparse(components)": createUnparseFunction(PARSE_RESULT_FIELDS),
    "urlunsplit(components)": createUnparseFunction(SPLIT_RESULT_FIELDS),
    "unquote(string)": (text: Value) => percentDecode(requireWellFormedString(text)),
    "unquote_plus(string)": (text: Value) => percentDecodeWithPlus(requireWellFormedString(text)),
    "urlparse(url, *options)": createParseFunction(PARSE_RESULT, parseUrl),
    "urlsplit(url, *options)": createParseFunction(SPLIT_RESULT, splitUrl),
  },
);

export const URLLIB_MODULE = new PyModule("urllib", { parse: URLLIB_PARSE_MODULE });
