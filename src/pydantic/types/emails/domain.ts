// Validates the domain of an email address.
import { AddressParseFailure, V4, V6 } from "../../../python/modules/ipaddress/versions.ts";
import { isAscii } from "../../../python/runtime/scalars.ts";
import {
  EmailSyntaxError,
  formatExcess,
  rejectCharacters,
  rejectIf,
  rejectUnsafeCharacters,
  TWO_PERIODS_MESSAGE,
} from "./errors.ts";
import { decodeDomain, encodeDomain, IdnaError, MAX_LABEL_LENGTH, remapDomain } from "./idna.ts";

const MESSAGE_PREFIX = "The part after the @-sign";
const INVALID_HOSTNAME_PATTERN = /[^a-zA-Z\d.\-\x80-\u{10ffff}]/gu;
const MAX_DOMAIN_LENGTH = 253;
export const RESERVED_DOMAIN_PATTERN = /(?:^|\.)(?:arpa|invalid|local|localhost|onion|test)$/;

function rejectAddressLiteral(literal: string): never {
  const isV6 = literal.startsWith("IPv6:");
  if (!isV6 && !/^[\d.]+\n?$/.test(literal)) {
    rejectIf(
      !literal.includes(":"),
      `${MESSAGE_PREFIX} in brackets is not an IPv4 address and has no address literal tag.`,
    );
    rejectCharacters(literal, /[^!-ú]/gu, `${MESSAGE_PREFIX} contains invalid characters in brackets`);
    throw new EmailSyntaxError(`${MESSAGE_PREFIX} contains an invalid address literal tag in brackets.`);
  }
  const parsedAddress = isV6 ? V6.parse(literal.slice("IPv6:".length)) : V4.parse(literal);
  if (!(parsedAddress instanceof AddressParseFailure))
    throw new EmailSyntaxError("A bracketed IP address after the @-sign is not allowed here.");
  throw new EmailSyntaxError(
    isV6
      ? `The IPv6 address in brackets after the @-sign is not valid (${parsedAddress.message}).`
      : `The address in brackets after the @-sign is not valid: It is not an IPv4 address (${parsedAddress.message}) or is missing an address literal tag.`,
  );
}

/** Runs `convert`, and rethrows an IdnaError as an EmailSyntaxError that starts with `description`. */
function convertDomain(convert: (domain: string) => string, domain: string, description: string): string {
  try {
    return convert(domain);
  } catch (error) {
    throw error instanceof IdnaError
      ? new EmailSyntaxError(`${MESSAGE_PREFIX} ${description} (${error.message}).`)
      : error;
  }
}

function checkPunctuation(domain: string): void {
  const checkBoundaries = (character: string, name: string): void => {
    rejectIf(domain.endsWith(character), `An email address cannot end with a ${name}.`);
    rejectIf(domain.startsWith(character), `An email address cannot have a ${name} immediately after the @-sign.`);
  };
  checkBoundaries(".", "period");
  rejectIf(domain.includes(".."), TWO_PERIODS_MESSAGE);
  checkBoundaries("-", "hyphen");
  rejectIf(/\.-|-\./.test(domain), "An email address cannot have a period and a hyphen next to each other.");
  rejectIf(
    /(?:^|\.)(?!xn)[^.]{2}--/u.test(domain),
    "An email address cannot have two letters followed by two dashes immediately after the @-sign or after a period, except Punycode.",
  );
}

/** Validates a domain, and returns its ASCII and Unicode forms. */
export function checkDomain(rawDomain: string): { ascii: string; unicode: string } {
  rejectIf(rawDomain === "", "There must be something after the @-sign.");
  if (rawDomain.startsWith("[") && rawDomain.endsWith("]")) rejectAddressLiteral(rawDomain.slice(1, -1));
  rejectCharacters(rawDomain, INVALID_HOSTNAME_PATTERN, `${MESSAGE_PREFIX} contains invalid characters`);
  rejectUnsafeCharacters(rawDomain);
  rejectCharacters(
    rawDomain,
    /[\u2024-\u2026\u2488-\u249b\u33c2\u33c7\u33d8\ufe52\u{1f100}]/gu,
    `${MESSAGE_PREFIX} contains invalid characters`,
  );
  const domain = convertDomain(remapDomain, rawDomain, "contains invalid characters");
  rejectCharacters(
    domain,
    INVALID_HOSTNAME_PATTERN,
    `${MESSAGE_PREFIX} contains invalid characters after Unicode normalization`,
  );
  checkPunctuation(domain);
  const ascii = isAscii(domain) ? domain : convertDomain(encodeDomain, domain, "is invalid");
  const excessLength = ascii.length - MAX_DOMAIN_LENGTH;
  const excessDescription =
    ascii === rawDomain ? formatExcess(excessLength) : `${formatExcess(excessLength, "byte")} after IDNA encoding`;
  rejectIf(excessLength > 0, `The email address is too long after the @-sign (${excessDescription}).`);
  const labels = ascii.split(".");
  for (const { length } of labels) {
    rejectIf(
      length > MAX_LABEL_LENGTH,
      `After the @-sign, periods cannot be separated by so many characters (${formatExcess(length - MAX_LABEL_LENGTH)}).`,
    );
  }
  rejectIf(labels.length === 1, `${MESSAGE_PREFIX} is not valid. It should have a period.`);
  rejectIf(!/[a-z]$/.test(ascii), `${MESSAGE_PREFIX} is not valid. It is not within a valid top-level domain.`);
  rejectIf(
    RESERVED_DOMAIN_PATTERN.test(ascii),
    `${MESSAGE_PREFIX} is a special-use or reserved name that cannot be used with email.`,
  );
  const unicode = convertDomain(decodeDomain, ascii, "is not valid IDNA");
  rejectUnsafeCharacters(unicode);
  return { ascii, unicode };
}
