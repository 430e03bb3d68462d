// Each WebAssembly memory reserves 4 to 10 GiB of address space, and every thread has at least one. Under `ulimit -v`,
// as batch schedulers set it, only start-up flags reduce that.
import { availableParallelism } from "node:os";
import { readAddressSpaceLimit } from "../core/address-space.ts";

const NO_GUARD_REGIONS_FLAG = "--disable-wasm-trap-handler";
const WASM_PAGE_BYTES = 65_536;
const [MIN_WASM_PAGES, MAX_WASM_PAGES] = [1024, 65_536];

/** Replaces this process with one whose reservations fit the address-space limit. Returns if there is no limit. */
export function restartWithinAddressSpaceLimit(): void {
  const limitBytes = readAddressSpaceLimit();
  if (!Number.isFinite(limitBytes) || process.execArgv.includes(NO_GUARD_REGIONS_FLAG)) return;
  // A thread has up to three memories, which leaves most of the limit for JavaScript heaps.
  const pageCount = Math.floor(limitBytes / (8 * Math.max(availableParallelism(), 4)) / WASM_PAGE_BYTES);
  const flags = [
    NO_GUARD_REGIONS_FLAG,
    `--wasm-max-mem-pages=${Math.min(Math.max(pageCount, MIN_WASM_PAGES), MAX_WASM_PAGES)}`,
  ];
  // glibc reserves 64 MiB for each arena, and creates up to eight arenas per core.
  const env = { MALLOC_ARENA_MAX: "4", ...process.env };
  process.execve?.(process.execPath, [process.execPath, ...flags, ...process.execArgv, ...process.argv.slice(1)], env);
}
