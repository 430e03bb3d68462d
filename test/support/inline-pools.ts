// Each worker thread loads and JIT-compiles the engine again, which costs more CPU time than most tests do.
import { registerHooks, syncBuiltinESMExports } from "node:module";
import os from "node:os";
import { beforeEach, vi } from "vitest";
import { IS_FULL_SCALE } from "./scale.ts";

const INLINE_PISCINA_URL = new URL("./inline-piscina.ts", import.meta.url).href;

function resolvePiscina(specifier, context, resolveNext) {
  return resolveNext(specifier === "piscina" ? INLINE_PISCINA_URL : specifier, context);
}

/** Runs the pools of this file's tests on the calling thread. Has no effect if `IS_FULL_SCALE`. */
export function useInlinePools() {
  if (IS_FULL_SCALE) return;
  beforeEach(() => {
    const hooks = registerHooks({ resolve: resolvePiscina });
    // The viewer's worker lowers its thread's priority, and an unprivileged process cannot raise it again.
    const setPriority = vi.spyOn(os, "setPriority").mockImplementation(() => {});
    syncBuiltinESMExports();
    return () => {
      hooks.deregister();
      setPriority.mockRestore();
      syncBuiltinESMExports();
    };
  });
}
