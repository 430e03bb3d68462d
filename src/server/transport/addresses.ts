// Parses a request's host, path and query. The viewer uses these functions too.
import type { IncomingMessage } from "node:http";

export interface RequestTarget {
  path: string;
  query: URLSearchParams;
}

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d{1,3}){3}|\[?::1\]?)$/i.test(host);
}

/**
 * Whether a Host header is a loopback address. With DNS rebinding, a remote page can resolve its own host name to this
 * machine and so become same-origin.
 */
export function isLoopbackHostHeader(header: string): boolean {
  return isLoopback(header.replace(/:\d+$/, ""));
}

/** Does not use `URL`, which would resolve dot segments in a tool's name and so select another route. */
export function parseRequestTarget({ url = "" }: IncomingMessage): RequestTarget {
  const [, path, search] = /^([^?]*)(.*)$/s.exec(url) as RegExpExecArray;
  return { path, query: new URLSearchParams(search) };
}
