// The value of a URL field.
import { domainToUnicode } from "node:url";
import { PyDict, PyTuple } from "../../../python/runtime/collections.ts";
import { comparePrimitives } from "../../../python/runtime/comparison.ts";
import { Unsupported } from "../../../python/runtime/exceptions.ts";
import { createCompoundKey } from "../../../python/runtime/hashing.ts";
import { consumeStepsForSize } from "../../../python/runtime/limits.ts";
import { defineMembers } from "../../../python/runtime/natives.ts";
import { formatStringRepr } from "../../../python/runtime/repr.ts";
import { createBuiltInType, type PyType } from "../../../python/runtime/types.ts";
import { type HashKey, type Ordering, PyObject, type Value } from "../../../python/runtime/values.ts";
import { DEFAULT_PORTS, isSpecialScheme } from "./parse.ts";

export const ANY_URL = createBuiltInType("AnyUrl", "pydantic.networks");
export const MULTI_HOST_URL = createBuiltInType("_BaseMultiHostUrl", ANY_URL.module);

export class PyUrl extends PyObject {
  constructor(
    readonly type: PyType,
    readonly url: URL,
  ) {
    super();
  }

  get scheme(): string {
    return this.url.protocol.slice(0, -1);
  }

  get unicodeHost(): string {
    const { hostname } = this.url;
    return isSpecialScheme(this.scheme) && hostname.includes("xn--") ? domainToUnicode(hostname) : hostname;
  }

  override str(): string {
    return this.url.href;
  }

  override repr(): string {
    return `${this.type.name}(${formatStringRepr(this.url.href)})`;
  }

  override getLength(): number {
    return this.url.href.length;
  }

  override equals(other: Value): boolean {
    return other instanceof PyUrl && other.type === this.type && other.url.href === this.url.href;
  }

  override compare(operator: Ordering, other: Value): boolean {
    return (
      other instanceof PyUrl && other.type === this.type && comparePrimitives(operator, this.url.href, other.url.href)
    );
  }

  override computeHashKey(): HashKey {
    return createCompoundKey(this.type.name, this.url.href);
  }
}

/** Matches against `href`, because Node returns "" for both an empty and an absent component. */
function extractComponent({ url: { href } }: PyUrl, pattern: RegExp): Value {
  consumeStepsForSize(href.length);
  return pattern.exec(href)?.[1] ?? null;
}

const getPort = ({ url, scheme }: PyUrl): Value =>
  url.port === "" ? (DEFAULT_PORTS.get(scheme) ?? null) : Number(url.port);

const AUTHORITY_PROPERTIES = {
  username: ({ url }: PyUrl) => url.username || null,
  password: ({ url }: PyUrl) => url.password || null,
  host: ({ url }: PyUrl) => url.hostname || null,
  port: getPort,
};

const SHARED_PROPERTIES = {
  scheme: (self: PyUrl) => self.scheme,
  path: ({ url }: PyUrl) => url.pathname || null,
  query: (self: PyUrl) => extractComponent(self, /^[^?#]*\?([^#]*)/),
  fragment: (self: PyUrl) => extractComponent(self, /#(.*)/),
};

const SHARED_METHODS = {
  "encoded_string()": (self: PyUrl) => self.str(),
  "unicode_string()": ({ url, unicodeHost }: PyUrl) => {
    if (unicodeHost !== url.hostname && url.username + url.password !== "")
      throw new Unsupported("unicode_string() of a URL with credentials");
    return url.href.replace(url.hostname, () => unicodeHost);
  },
  "query_params()": ({ url }: PyUrl) => {
    consumeStepsForSize(url.search.length);
    return Array.from(url.searchParams, (pair) => new PyTuple(pair));
  },
};

defineMembers(ANY_URL, {
  properties: { ...SHARED_PROPERTIES, ...AUTHORITY_PROPERTIES },
  methods: { ...SHARED_METHODS, "unicode_host()": (self: PyUrl) => self.unicodeHost || null },
  unsupported: "build serialize_url",
});

defineMembers(MULTI_HOST_URL, {
  properties: SHARED_PROPERTIES,
  methods: {
    ...SHARED_METHODS,
    "hosts()": (self: PyUrl) =>
      self.url.hostname === ""
        ? []
        : [
            PyDict.fromEntries(
              Object.entries(AUTHORITY_PROPERTIES).map(([name, getProperty]) => [name, getProperty(self)]),
            ),
          ],
  },
  unsupported: "build host serialize_url",
});
