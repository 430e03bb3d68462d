// Settings whose values Pydantic checks. Pydantic rejects most invalid values at load time, but only for settings that
// it reads.
import { Unsupported } from "../../python/runtime/exceptions.ts";
import type { Value } from "../../python/runtime/values.ts";

type SettingPredicate = (value: Value) => boolean;

const BOOLEAN_SETTING_NAMES = `strict allow_inf_nan fail_fast strip_whitespace to_lower to_upper coerce_numbers_to_str frozen exclude
  validate_default str_strip_whitespace str_to_lower str_to_upper loc_by_alias from_attributes populate_by_name
  validate_by_alias validate_by_name serialize_by_alias hide_input_in_errors`;
const LENGTH_SETTING_NAMES = "min_length max_length str_min_length str_max_length";
const ENUM_SETTINGS: Record<string, Value[]> = {
  union_mode: ["smart", "left_to_right"],
  revalidate_instances: ["always", "never", "subclass-instances"],
  cache_strings: [true, false, "all", "keys", "none"],
  ser_json_bytes: ["utf8", "base64", "hex"],
  ser_json_inf_nan: ["null", "constants", "strings"],
  ser_json_timedelta: ["iso8601", "float"],
};

function createPredicateEntries(names: string, predicate: SettingPredicate): [string, SettingPredicate][] {
  return names.split(/\s+/).map((name) => [name, predicate]);
}

const SETTING_PREDICATES = new Map<string, SettingPredicate>([
  ...createPredicateEntries(BOOLEAN_SETTING_NAMES, (value) => typeof value === "boolean"),
  ...createPredicateEntries(LENGTH_SETTING_NAMES, (value) => typeof value !== "number" || value >= 0),
  ...Object.entries(ENUM_SETTINGS).flatMap(([name, choices]) =>
    createPredicateEntries(name, (value) => choices.includes(value)),
  ),
  ["serialization_alias", (value) => typeof value === "string"],
]);

/** Checks the value of a config setting, `Field` argument or constraint. */
export function checkSetting(value: Value, name: string): void {
  if (value !== null && SETTING_PREDICATES.get(name)?.(value) === false)
    throw new Unsupported(`an invalid value of ${name}`);
}
