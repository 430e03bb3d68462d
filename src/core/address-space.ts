import { existsSync, readFileSync } from "node:fs";

const LIMITS_FILE = "/proc/self/limits";

/** The limit that `ulimit -v` sets on Linux, in bytes, or Infinity. */
export function readAddressSpaceLimit(): number {
  const limits = existsSync(LIMITS_FILE) ? readFileSync(LIMITS_FILE, "utf8") : "";
  return Number(/^Max address space +(\d+)/m.exec(limits)?.[1] ?? Number.POSITIVE_INFINITY);
}
