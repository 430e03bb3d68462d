// The dicts of `ValidationError.errors()`.
import { PyDict, PyTuple } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { Issue } from "./validator.ts";

const TYPES_WITH_CONTEXT = new Set(
  `no_such_attribute json_invalid needs_python_object get_attribute_error model_type dataclass_type
  dataclass_exact_type greater_than greater_than_equal less_than less_than_equal multiple_of too_short too_long
  iteration_error string_too_short string_too_long string_pattern_mismatch enum mapping_type bytes_too_short
  bytes_too_long bytes_invalid_encoding value_error assertion_error literal_error date_parsing
  date_from_datetime_parsing time_parsing datetime_parsing datetime_object_invalid datetime_from_date_parsing
  timezone_offset time_delta_parsing is_instance_of is_subclass_of union_tag_invalid union_tag_not_found
  url_parsing url_syntax_violation url_too_long url_scheme uuid_parsing uuid_version decimal_max_digits
  decimal_max_places decimal_whole_digits payment_card_number_brand base64_decode sequence_str byte_size_unit`.split(
    /\s+/,
  ),
);

/** Built-in errors store only their message, so their context is a dict that throws Unsupported on access. */
function createUnreadableContext(): PyDict {
  const entries = new Proxy(new Map<string, Value>(), {
    get(): never {
      throw new Unsupported("reading the ctx of a built-in error");
    },
  });
  return PyDict.createView(entries);
}

export function createErrorDetails(
  issue: Issue,
  includeUrl: boolean,
  includeContext: boolean,
  includeInput: boolean,
): PyDict {
  const { type, location, message, input, isCustom } = issue;
  const details = PyDict.fromEntries([
    ["type", type],
    ["loc", new PyTuple(location.toReversed())],
    ["msg", message],
  ]);
  if (includeInput) details.set("input", input);
  let { context } = issue;
  if (context === undefined) context = TYPES_WITH_CONTEXT.has(type) ? createUnreadableContext() : null;
  if (includeContext && context !== null) details.set("ctx", context);
  if (includeUrl && !isCustom) details.set("url", `https://errors.pydantic.dev/2.12/v/${type}`);
  return details;
}
