/**
 * `npm run test:interop` sets this, and repeats every unit test file that imports this module, inline-pools.ts or server.ts, with
 * full sample sizes and real worker threads.
 */
export const IS_FULL_SCALE = process.env.ROLLMILL_FULL_SCALE === "1";

export function selectCount({ unit, full }) {
  return IS_FULL_SCALE ? full : unit;
}

/** Returns the first `unitCount` cases, or all of them at full scale. */
export function selectCases(unitCount, cases) {
  return IS_FULL_SCALE ? cases : cases.slice(0, unitCount);
}
