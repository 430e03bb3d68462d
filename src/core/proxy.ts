// Chooses the proxy for an endpoint from the environment. Node's agent does the forwarding and the tunnelling.
import { BlockList, isIP } from "node:net";
import { unescape as unescapeUrl } from "node:querystring";
import { UsageError } from "./errors.ts";

export interface ProxyServer {
  /** The proxy's URL, including its credentials. */
  url: string;
  /** The name of the environment variable that contains the URL. */
  variable: string;
  secrets: string[];
}

/** Through a proxy, these addresses would resolve to the proxy's host. */
const LOOPBACK_RULES = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1", "::"];

/** The lower-case variable takes precedence, as in curl and Node. */
function findEnvVariable(name: string): string | undefined {
  return [name, name.toUpperCase()].find((variable) => process.env[variable]?.trim());
}

function isInSubnet(host: string, rule: string): boolean {
  const [, address, prefix] = /^(.+)\/(\d+)$/.exec(rule) ?? [];
  const version = isIP(host);
  if (version === 0 || version !== isIP(address) || Number(prefix) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(address, Number(prefix), family);
  return subnet.check(host, family);
}

/** Node's own matching has no CIDR blocks, and does not apply `example.com` to its subdomains as curl does. */
function matchesRule({ hostname, port, protocol }: URL, rule: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  const hostAndPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  const suffix = `.${rule.replace(/^\*?\./, "")}`;
  return (
    rule === "*" || isInSubnet(host, rule) || [host, hostname, hostAndPort].some((name) => `.${name}`.endsWith(suffix))
  );
}

/** Returns the proxy for `endpointUrl`, or undefined for a direct connection. */
export function resolveProxy(endpointUrl: URL): ProxyServer | undefined {
  const variable = findEnvVariable(endpointUrl.protocol === "https:" ? "https_proxy" : "http_proxy");
  const bypassRules = process.env[findEnvVariable("no_proxy") ?? ""]?.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!variable || [...LOOPBACK_RULES, ...bypassRules].some((rule) => matchesRule(endpointUrl, rule))) return undefined;
  const value = (process.env[variable] as string).trim();
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  // Node would ignore any other scheme, and connect directly.
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new UsageError(`${variable} must be an http or https URL, as in http://proxy.example.com:3128`);
  const credentials = [url.username, url.password].map((part) => unescapeUrl(part));
  // Node throws on a percent sign that is not part of an escape sequence.
  [url.username, url.password] = credentials.map(encodeURIComponent);
  return { url: url.href, variable, secrets: [...credentials, Buffer.from(credentials.join(":")).toString("base64")] };
}
