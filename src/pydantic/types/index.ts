import type { TypeGroup } from "../validation/markers.ts";
import { ADAPTER_TYPE_GROUP } from "./adapters.ts";
import { BASE64_TYPE_GROUP } from "./base64.ts";
import { BYTE_SIZE_TYPE_GROUP } from "./byte-sizes.ts";
import { CONTAINER_TYPE_GROUP } from "./containers.ts";
import { CUSTOM_TYPE_GROUP } from "./custom-types.ts";
import { DATACLASS_TYPE_GROUP } from "./dataclasses.ts";
import { DECIMAL_TYPE_GROUP } from "./decimals.ts";
import { DICT_TYPE_GROUP } from "./dicts.ts";
import { EMAIL_TYPE_GROUP } from "./emails/index.ts";
import { ENUM_TYPE_GROUP } from "./enums.ts";
import { FIELD_MARKER_TYPE_GROUP } from "./field-markers.ts";
import { FRACTION_TYPE_GROUP } from "./fractions.ts";
import { INSTANCE_CHECK_TYPE_GROUP } from "./instance-checks.ts";
import { IP_ADDRESS_TYPE_GROUP } from "./ip-addresses.ts";
import { ITERABLE_TYPE_GROUP } from "./iterables.ts";
import { JSON_TYPE_GROUP } from "./json.ts";
import { LITERAL_TYPE_GROUP } from "./literals.ts";
import { MODEL_TYPE_GROUP } from "./models.ts";
import { NAMED_TUPLE_TYPE_GROUP } from "./named-tuples.ts";
import { NUMBER_TYPE_GROUP } from "./numbers.ts";
import { OMISSION_TYPE_GROUP } from "./omissions.ts";
import { PATH_TYPE_GROUP } from "./paths.ts";
import { PATTERN_TYPE_GROUP } from "./pattern.ts";
import { PAYMENT_CARD_TYPE_GROUP } from "./payment-cards.ts";
import { SECRET_TYPE_GROUP } from "./secrets.ts";
import { SEQUENCE_TYPE_GROUP } from "./sequences.ts";
import { STRING_TYPE_GROUP } from "./strings.ts";
import { TAGGED_UNION_TYPE_GROUP } from "./tagged-unions.ts";
import { TEMPORAL_TYPE_GROUP } from "./temporal/index.ts";
import { TYPED_DICT_TYPE_GROUP } from "./typed-dicts.ts";
import { UNION_TYPE_GROUP } from "./unions.ts";
import { URL_TYPE_GROUP } from "./urls/index.ts";
import { UUID_TYPE_GROUP } from "./uuids.ts";

export const TYPE_GROUPS: readonly TypeGroup[] = [
  // Must be first, because any class may define a custom schema.
  CUSTOM_TYPE_GROUP,
  NUMBER_TYPE_GROUP,
  DECIMAL_TYPE_GROUP,
  STRING_TYPE_GROUP,
  SEQUENCE_TYPE_GROUP,
  DICT_TYPE_GROUP,
  LITERAL_TYPE_GROUP,
  UNION_TYPE_GROUP,
  TAGGED_UNION_TYPE_GROUP,
  MODEL_TYPE_GROUP,
  ENUM_TYPE_GROUP,
  TEMPORAL_TYPE_GROUP,
  PATTERN_TYPE_GROUP,
  UUID_TYPE_GROUP,
  URL_TYPE_GROUP,
  EMAIL_TYPE_GROUP,
  SECRET_TYPE_GROUP,
  IP_ADDRESS_TYPE_GROUP,
  TYPED_DICT_TYPE_GROUP,
  NAMED_TUPLE_TYPE_GROUP,
  DATACLASS_TYPE_GROUP,
  CONTAINER_TYPE_GROUP,
  INSTANCE_CHECK_TYPE_GROUP,
  JSON_TYPE_GROUP,
  PATH_TYPE_GROUP,
  ADAPTER_TYPE_GROUP,
  PAYMENT_CARD_TYPE_GROUP,
  BASE64_TYPE_GROUP,
  FRACTION_TYPE_GROUP,
  BYTE_SIZE_TYPE_GROUP,
  OMISSION_TYPE_GROUP,
  ITERABLE_TYPE_GROUP,
  FIELD_MARKER_TYPE_GROUP,
];
