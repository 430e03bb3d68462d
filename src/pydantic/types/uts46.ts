// Unicode's UTS #46 mapping and the bidi rule of RFC 5893, for e-mail domains and URL hosts.
import { createRequire } from "node:module";
import type * as Tr46 from "tr46";

let tr46: typeof Tr46 | undefined;

/** The tables are loaded on first use, since most domains are ASCII. */
export function convertToUnicode(domain: string, options: Tr46.Options = {}): { domain: string; error: boolean } {
  tr46 ??= createRequire(import.meta.url)("tr46") as typeof Tr46;
  return tr46.toUnicode(domain, options);
}

/** Whether a domain has no right-to-left character, or all of its labels satisfy the bidi rule. */
export function satisfiesBidiRule(domain: string): boolean {
  return !convertToUnicode(domain, { checkBidi: true }).error;
}
