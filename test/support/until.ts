import { vi } from "vitest";

/** Detects hangs only. Every awaited condition should become true well before this timeout. */
const WAIT_TIMEOUT_MS = 50_000;

export function waitUntil(condition) {
  return vi.waitUntil(condition, { timeout: WAIT_TIMEOUT_MS, interval: 5 });
}
