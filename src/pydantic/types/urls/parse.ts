// Parses URLs as Rust's url crate does. The crate and Node follow the same standard, but only the crate reports error
// reasons.
import { unescape as decodePercents } from "node:querystring";
import { POST_UNICODE_15_CHARACTERS } from "../../../python/runtime/unicode-tables.ts";
import { convertToUnicode } from "../uts46.ts";

export const DEFAULT_PORTS = new Map(Object.entries({ http: 80, https: 443, ws: 80, wss: 443, ftp: 21 }));

const SCHEME_PATTERN = /^[a-z][a-z\d+.-]*(?=:)/i;
/** The crate has the UTS #46 table of Unicode 15.1. Later tables map or ignore these characters. */
const REMAPPED_CHARACTERS = String.raw`\u04c0\u10a0-\u10c5\u115f\u1160\u17b4\u17b5\u1806\u180e\u2061-\u2063\u206a-\u206f\u2132\u2183\u3164\uffa0\u{1d173}-\u{1d17a}\u{2f868}\u{2f874}\u{2f91f}\u{2f95f}\u{2f9bf}`;
const DISALLOWED_HOST_CHARACTER_PATTERN = new RegExp(
  String.raw`(?![\u{2ebf0}-\u{2ee5d}])[\p{Cn}${POST_UNICODE_15_CHARACTERS}${REMAPPED_CHARACTERS}]`,
  "u",
);
const URL_CHARACTERS = "\\w!$&'()*+,\\-./:;=?@~\\u{a0}-\\u{10ffff}";
const VIOLATION_PATTERN = new RegExp(`%(?![\\da-fA-F]{2})|[^%${URL_CHARACTERS}]|\\p{Noncharacter_Code_Point}`, "gu");

export function isSpecialScheme(scheme: string): boolean {
  return scheme === "file" || DEFAULT_PORTS.has(scheme);
}

/** Node accepts some hosts that the crate rejects: encoded ASCII, violations of the bidi rule, and newer characters. */
function hasInvalidHost(text: string, { hostname }: URL): boolean {
  const { domain, error } = hostname.includes("xn--")
    ? convertToUnicode(hostname, { checkBidi: true, checkJoiners: true })
    : { domain: "", error: false };
  // Node has already mapped or removed some characters of the original host.
  const rawHost = /[^\0-\x7f]|%/.test(text) ? decodePercents(splitUrl(stripIgnoredCharacters(text))?.host ?? "") : "";
  return error || DISALLOWED_HOST_CHARACTER_PATTERN.test(domain + rawHost);
}

function tryParseUrl(text: string): URL | null {
  const url = URL.parse(text);
  return url && isSpecialScheme(url.protocol.slice(0, -1)) && hasInvalidHost(text, url) ? null : url;
}

/** Removes the characters that the parser ignores. */
function stripIgnoredCharacters(text: string): string {
  return text.replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$|[\t\n\r]/g, "");
}

interface UrlParts {
  scheme: string;
  slashes: string;
  /** Undefined if the authority has no at-sign. */
  credentials: string | undefined;
  host: string;
  port: string;
  pathQueryAndFragment: string;
}

function splitUrl(text: string): UrlParts | null {
  const scheme = SCHEME_PATTERN.exec(text)?.[0].toLowerCase();
  if (scheme === undefined) return null;
  const pattern =
    scheme === "file"
      ? /^(?:([/\\]{2})([^/\\?#]*))?(.*)/s
      : isSpecialScheme(scheme)
        ? /^([/\\]*)([^/\\?#]*)(.*)/s
        : /^(?:(\/\/)([^/?#]*))?(.*)/s;
  const [, slashes = "", authority = "", pathQueryAndFragment = ""] = pattern.exec(text.slice(scheme.length + 1)) ?? [];
  if (scheme === "file")
    return { scheme, slashes, credentials: undefined, host: authority, port: "", pathQueryAndFragment };
  const atSignIndex = authority.lastIndexOf("@");
  const [, host = "", port = ""] = /^((?:\[[^\]]*\]?|[^:[]+)*):?(.*)/s.exec(authority.slice(atSignIndex + 1)) ?? [];
  return {
    scheme,
    slashes,
    credentials: atSignIndex === -1 ? undefined : authority.slice(0, atSignIndex),
    host,
    port,
    pathQueryAndFragment,
  };
}

function findHostError(scheme: string, host: string): string | null {
  if (host === "") return "empty host";
  if (!/[:@]/.test(host.replace(/^\[.*\]$/s, "")) && tryParseUrl(`${scheme}://${host}/`)) return null;
  if (host.startsWith("[")) return "invalid IPv6 address";
  if (!isSpecialScheme(scheme)) return "invalid domain character";
  // Appending an alphabetic label prevents the host from being parsed as an IPv4 address.
  const domainUrl = /[:@]/.test(host) ? null : tryParseUrl(`http://${host}.a/`);
  if (domainUrl === null) return "invalid international domain name";
  return domainUrl.hostname === ".a" ? "empty host" : "invalid IPv4 address";
}

/** Parses a URL that Node rejects. Returns the crate's result or error message. */
function parseRejectedUrl(text: string): URL | string {
  const parts = splitUrl(text);
  if (parts === null) return "relative URL without a base";
  const hostError = findHostError(parts.scheme, parts.host);
  if (hostError !== null) return hostError;
  // For the crate, a backslash ends the port under any scheme.
  const backslashIndex = /^\d*\\/.test(parts.port)
    ? text.length - parts.pathQueryAndFragment.length - parts.port.replace(/^\d*/, "").length
    : -1;
  return (
    (backslashIndex !== -1 && tryParseUrl(`${text.slice(0, backslashIndex)}/${text.slice(backslashIndex)}`)) ||
    "invalid port number"
  );
}

/** Returns the URL, or the crate's error message. */
export function parseUrl(text: string): URL | string {
  if (text === "") return "input is empty";
  const url = (text.includes(":") && tryParseUrl(text)) || parseRejectedUrl(stripIgnoredCharacters(text));
  if (typeof url !== "string" && url.protocol === "file:") url.pathname = url.pathname.replace(/^\/+/, "/");
  return url;
}

function findLastViolation(text: string): string | undefined {
  const character = text.match(VIOLATION_PATTERN)?.at(-1);
  return character && (character === "%" ? "expected 2 hex digits after %" : "non-URL code point");
}

/** Returns the strict-mode syntax violation of a parsable URL. If there are several, the crate reports the last. */
export function findSyntaxViolation(text: string): string | undefined {
  const strippedText = stripIgnoredCharacters(text);
  const { scheme, slashes, credentials = "", pathQueryAndFragment } = splitUrl(strippedText) as UrlParts;
  const [, path = "", query = "", fragment = ""] = /^([^?#]*)([^#]*)#?(.*)/s.exec(pathQueryAndFragment) ?? [];
  const lastSegment = isSpecialScheme(scheme) ? path.slice(path.lastIndexOf("\\") + 1) : path;
  const fragmentViolation =
    fragment.match(VIOLATION_PATTERN)?.at(-1) === "\0"
      ? "NULL characters are ignored in URL fragment identifiers"
      : findLastViolation(fragment);
  const violation = fragmentViolation ?? findLastViolation(query) ?? findLastViolation(lastSegment);
  if (violation !== undefined) return violation;
  if (lastSegment !== path) return "backslash";
  const credentialsViolation = findLastViolation(credentials);
  if (credentialsViolation !== undefined) return credentialsViolation;
  if (credentials.includes("@")) return "unencoded @ sign in username or password";
  if (scheme === "file" && slashes !== "//") return slashes === "" ? "expected // after file:" : "backslash";
  if (isSpecialScheme(scheme) && slashes !== "//") return "expected //";
  if (/[\t\n\r]/.test(text.replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, ""))) return "tabs or newlines are ignored in URLs";
  return strippedText === text ? undefined : "leading or trailing control or space character are ignored in URLs";
}
