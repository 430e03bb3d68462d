// The zoneinfo module, backed by the time zone database of Intl.
import { posix } from "node:path";
import { requireString } from "../runtime/arguments.ts";
import { PySet } from "../runtime/collections.ts";
import { createPyError, createValueError, KEY_ERROR, Unsupported } from "../runtime/exceptions.ts";
import { computeHashKey } from "../runtime/hashing.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, getType, type PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { SECONDS_PER_DAY } from "./datetime/gregorian.ts";
import { TZINFO, Zone } from "./datetime/timezone.ts";
import { getZoneNames } from "./datetime/zone-names.ts";

const ZONE_INFO = createBuiltInType("ZoneInfo", "zoneinfo", TZINFO);
const ZONE_NOT_FOUND_ERROR = createBuiltInType("ZoneInfoNotFoundError", "zoneinfo._common", KEY_ERROR);

const UTC_KEY_PATTERN = /^(Etc\/)?(UTC|UCT|Universal|Zulu)$/;
const FIXED_OFFSET_KEY_PATTERN = /^(Etc\/|GMT|Greenwich$|UTC$|UCT$|Universal$|Zulu$)/;
/** Keys that differ between distributions: some keep the legacy rules, and others link the key to a city's zone. */
const AMBIGUOUS_KEY_PATTERN = /^(CET|EET|MET|WET|EST|MST|HST|Factory)$/;
/** Non-zone entries of the database directory, whose presence depends on the host. */
const HOST_DEPENDENT_KEY_PATTERN = /^(posix|right)\/|^(localtime|posixrules|leapseconds)$|\.(tab|zi|list)$|[\0\p{Cs}]/u;
/** Builds of the database differ before 1970, and Intl's had errors until 1976. */
const MIN_RELIABLE_EPOCH_SECONDS = Date.UTC(1976, 0, 1) / 1000;
const LOOKUP_STEPS = 50;

class ZoneInfo extends Zone {
  private readonly isFixed: boolean;

  constructor(readonly key: string) {
    super();
    this.isFixed = FIXED_OFFSET_KEY_PATTERN.test(key);
  }

  get type(): PyType {
    return ZONE_INFO;
  }

  getOffsetForInstant(instant: number): number {
    if (UTC_KEY_PATTERN.test(this.key)) return 0;
    if (AMBIGUOUS_KEY_PATTERN.test(this.key)) throw new Unsupported(`the offset of the time zone ${this.key}`);
    if (instant < MIN_RELIABLE_EPOCH_SECONDS && !this.isFixed)
      throw new Unsupported(`the offset of ${this.key} before 1976`);
    consumeSteps(LOOKUP_STEPS);
    return getUtcOffsetSeconds(this.key, instant);
  }

  getOffsetForWallTime(wallSeconds: number | null, fold: number): number | null {
    if (this.isFixed || AMBIGUOUS_KEY_PATTERN.test(this.key)) return this.getOffsetForInstant(0);
    if (wallSeconds === null) return null;
    const [offsetBefore, offsetAfter] = [
      this.getOffsetForInstant(wallSeconds - SECONDS_PER_DAY),
      this.getOffsetForInstant(wallSeconds + SECONDS_PER_DAY),
    ];
    if (offsetBefore === offsetAfter) return offsetBefore;
    const validOffsets = [offsetBefore, offsetAfter].filter(
      (offset) => this.getOffsetForInstant(wallSeconds - offset) === offset,
    );
    // Both offsets are valid for a repeated wall time (a fold), and neither is valid for a skipped one (a gap).
    return validOffsets.length === 1 ? validOffsets[0] : fold === 0 ? offsetBefore : offsetAfter;
  }

  getAbbreviation(): string {
    if (UTC_KEY_PATTERN.test(this.key)) return "UTC";
    throw new Unsupported(`the abbreviation of the time zone ${this.key}`);
  }

  override getDstOffset(): number {
    if (this.isFixed) return 0;
    throw new Unsupported(`daylight saving in the time zone ${this.key}`);
  }

  override repr(): string {
    return `zoneinfo.ZoneInfo(key='${this.key}')`;
  }

  override str(): string {
    return this.key;
  }
}

function getUtcOffsetSeconds(timeZone: string, epochSeconds: number): number {
  const instant = Temporal.Instant.fromEpochMilliseconds(Math.floor(epochSeconds) * 1000);
  try {
    return instant.toZonedDateTimeISO(timeZone).offsetNanoseconds / 1e9;
  } catch {
    throw new Unsupported(`the time zone ${timeZone}, which this Node.js build lacks`);
  }
}

/** Python returns the same object for the same key, and datetime arithmetic depends on that identity. */
const zoneCache = new Map<string, ZoneInfo>();

function checkKeyPath(key: string): void {
  if (key.startsWith("/")) throw createValueError(`ZoneInfo keys may not be absolute paths, got: ${key}`);
  if (posix.normalize(key).replace(/\/$/, "").length !== key.length)
    throw createValueError(`ZoneInfo keys must be normalized relative paths, got: ${key}`);
  if (/^\.\.?(\/|$)/.test(key))
    throw createValueError(`ZoneInfo keys must refer to subdirectories of TZPATH, got: ${key}`);
  if (HOST_DEPENDENT_KEY_PATTERN.test(key)) throw new Unsupported("a ZoneInfo key whose presence depends on the host");
}

function findZone(keyArgument: Value): ZoneInfo {
  // Python checks its cache first, so a list key raises an unhashable-type error.
  computeHashKey(keyArgument);
  const key = requireString(
    keyArgument,
    () => `expected str, bytes or os.PathLike object, not ${getType(keyArgument).name}`,
  );
  const cachedZone = zoneCache.get(key);
  if (cachedZone) return cachedZone;
  consumeStepsForSize(key.length);
  checkKeyPath(key);
  if (!getZoneNames().has(key)) throw createPyError(ZONE_NOT_FOUND_ERROR, `No time zone found with key ${key}`);
  const zone = new ZoneInfo(key);
  zoneCache.set(key, zone);
  return zone;
}

function getAvailableTimezones(): Value {
  consumeSteps(getZoneNames().size);
  return new PySet(getZoneNames());
}

defineMembers(ZONE_INFO, {
  construct: { "ZoneInfo(key)": findZone },
  properties: { key: (self: ZoneInfo) => self.key },
  unsupported: "clear_cache from_file no_cache",
});

export const ZONEINFO_MODULE = new PyModule(
  "zoneinfo",
  { ZoneInfo: ZONE_INFO, ZoneInfoNotFoundError: ZONE_NOT_FOUND_ERROR },
  { "available_timezones()": getAvailableTimezones },
);
