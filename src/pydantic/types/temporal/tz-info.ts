import { FixedZone, formatUtcOffset, TZINFO, Zone } from "../../../python/modules/datetime/timezone.ts";
import { createBuiltInType, type PyType } from "../../../python/runtime/types.ts";
import type { Value } from "../../../python/runtime/values.ts";

const TZ_INFO = createBuiltInType("TzInfo", "pydantic_core._pydantic_core", TZINFO);

/** The zone of a value that Pydantic has parsed. */
export class TzInfo extends FixedZone {
  get type(): PyType {
    return TZ_INFO;
  }

  getAbbreviation(): string {
    return this.offset === 0 ? "UTC" : formatUtcOffset(this.offset);
  }

  override repr(): string {
    return `TzInfo(${this.offset})`;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof Zone ? other.getOffsetForWallTime(null, 0) === this.offset : undefined;
  }
}
