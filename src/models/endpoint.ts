// Resolves the endpoint's URL and credentials. No error message in this file includes a secret.
import { validateHeaderName, validateHeaderValue } from "node:http";
import { unescape as unescapeUrl } from "node:querystring";
import { UsageError } from "../core/errors.ts";
import { type ProxyServer, resolveProxy } from "../core/proxy.ts";

export interface EndpointOptions {
  baseUrl?: string;
  /** The name of the environment variable that contains the API key. */
  apiKeyVar?: string;
  headers?: Record<string, string>;
}

/** Plain data that can be sent to a worker thread. It contains secrets, so it is never persisted. */
export interface Endpoint {
  url: string;
  /** The URL without its credentials and query. */
  displayUrl: string;
  headers: Record<string, string>;
  /** The environment variable that the API key was read from. Null if no key is sent. */
  keyVariable: string | null;
  proxy?: ProxyServer;
  secrets: string[];
}

const OPENAI_ORIGIN = "https://api.openai.com";
const OPENAI_KEY_VARIABLE = "OPENAI_API_KEY";
/** A value of -k that does not match this pattern may be the API key itself, so it is never printed. */
const VARIABLE_NAME_PATTERN = /^[A-Z][A-Z\d]{0,15}(?:_[A-Z\d]{1,16})*$/;
const COMPLETIONS_PATH = "/chat/completions";
/** Redacting a shorter string would corrupt messages without protecting a real secret. */
const MIN_SECRET_LENGTH = 4;

function parseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new UsageError("-b must be an http or https URL, as in http://localhost:8000/v1");
  const basePath = url.pathname.replace(/\/+$/, "");
  url.pathname = basePath.endsWith(COMPLETIONS_PATH) ? basePath : basePath + COMPLETIONS_PATH;
  return url;
}

function readApiKey(variableName: string): string {
  const key = process.env[variableName]?.trim();
  if (key) return key;
  if (!VARIABLE_NAME_PATTERN.test(variableName))
    throw new UsageError(
      "-k takes the name of an environment variable that contains the key, and the specified variable is not set",
    );
  throw new UsageError(`${variableName} is not set; set it to your API key, or specify another endpoint with -b`);
}

function validateHeader(name: string, value: string): void {
  try {
    validateHeaderName(name);
  } catch {
    throw new UsageError("a header name may contain only letters, digits and dashes, as in --header 'X-Title: demo'");
  }
  try {
    validateHeaderValue(name, value);
  } catch {
    throw new UsageError(`the value of the ${name} header contains a character that HTTP does not allow`);
  }
}

function resolveUrl(baseUrl: string | undefined): URL {
  if (baseUrl === undefined && process.env.OPENAI_BASE_URL) {
    throw new UsageError(
      `OPENAI_BASE_URL is set, so your key may not be OpenAI's; specify the endpoint with -b (${OPENAI_ORIGIN}/v1 for OpenAI)`,
    );
  }
  return parseUrl(baseUrl ?? `${OPENAI_ORIGIN}/v1`);
}

/**
 * Describes an endpoint for queue workers, which use their own credentials. The result has no secrets, and none is
 * read.
 */
export function createPublicEndpoint({ baseUrl, apiKeyVar, headers }: EndpointOptions): Endpoint {
  const url = resolveUrl(baseUrl);
  if (headers || url.username || url.password || url.search)
    throw new UsageError(
      "headers, and credentials or a query in -b, are not sent through the queue; pass them to each rollmill worker",
    );
  if (apiKeyVar !== undefined && !VARIABLE_NAME_PATTERN.test(apiKeyVar))
    throw new UsageError("-k takes the name of the workers' environment variable that contains the key");
  const displayUrl = url.origin + url.pathname;
  const isDefaultKey = url.origin === OPENAI_ORIGIN && apiKeyVar === OPENAI_KEY_VARIABLE;
  return {
    url: displayUrl,
    displayUrl,
    headers: {},
    keyVariable: isDefaultKey ? null : (apiKeyVar ?? null),
    secrets: [],
  };
}

export function resolveEndpoint({ baseUrl, apiKeyVar, headers: customHeaders = {} }: EndpointOptions): Endpoint {
  const url = resolveUrl(baseUrl);
  const headerEntries = Object.entries(customHeaders).map(([name, value]) => [name.toLowerCase(), value]);
  const headers: Record<string, string> = Object.fromEntries(headerEntries);
  const needsKey = url.origin === OPENAI_ORIGIN && headers.authorization === undefined;
  const keyVariable = apiKeyVar ?? (needsKey ? OPENAI_KEY_VARIABLE : null);
  const urlCredentials = [url.username, url.password].map((part) => unescapeUrl(part));
  const authorizationValues = [
    ...(headers.authorization === undefined ? [] : [headers.authorization]),
    ...(keyVariable === null ? [] : [`Bearer ${readApiKey(keyVariable)}`]),
    ...(url.username || url.password ? [`Basic ${Buffer.from(urlCredentials.join(":")).toString("base64")}`] : []),
  ];
  if (authorizationValues.length > 1)
    throw new UsageError("pass only one of -k, an Authorization header and credentials in the URL");
  if (authorizationValues.length === 1) headers.authorization = authorizationValues[0];
  for (const [name, value] of Object.entries(headers)) validateHeader(name, value);

  const headerValues = Object.values(headers).flatMap((value) => [value, value.replace(/^\w+ /, "")]);
  const proxy = resolveProxy(url);
  const secrets = [...headerValues, ...urlCredentials, ...url.searchParams.values(), ...(proxy?.secrets ?? [])]
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)]);
  const displayUrl = url.origin + url.pathname;
  return {
    url: displayUrl + url.search,
    displayUrl,
    headers,
    keyVariable,
    proxy,
    secrets: [...new Set([url.search.slice(1), ...secrets])].filter(Boolean).sort((a, b) => b.length - a.length),
  };
}

/** Redacts `secrets` from `text`. Servers may echo a request's credentials in their error messages. */
export function redactSecrets(text: string, secrets: readonly string[]): string {
  return secrets.reduce((redactedText, secret) => redactedText.replaceAll(secret, "[hidden]"), text);
}

/** OpenAI's reasoning models reject `max_tokens`, and some other servers silently ignore `max_completion_tokens`. */
export function getTokenLimitParameter(endpoint: Endpoint | null): string {
  const host = endpoint === null ? "" : new URL(endpoint.url).hostname;
  return /^api\.openai\.com$|\.openai\.azure\.com$/.test(host) ? "max_completion_tokens" : "max_tokens";
}
