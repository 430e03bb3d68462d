import { isTrue } from "../runtime/comparison.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { PyBytes } from "../runtime/scalars.ts";
import type { Value } from "../runtime/values.ts";
import { BINASCII_MODULE, createBinasciiError, encodeBytes, toEncodedText } from "./binascii.ts";

const BASE64_DIGIT_PATTERN = /[A-Za-z\d+/]/;

/** Returns the data characters of `text`. Node's decoder accepts any input, so Python's errors are raised here. */
function extractBase64Digits(text: string, isStrict: boolean): string {
  if (isStrict && text.startsWith("=")) throw createBinasciiError("Leading padding not allowed");
  let [digits, paddingCount] = ["", 0];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "=") {
      paddingCount++;
      if (digits.length % 4 < 2 || (digits.length % 4) + paddingCount < 4) continue;
      if (isStrict && index + 1 < text.length) throw createBinasciiError("Excess data after padding");
      return digits;
    }
    if (BASE64_DIGIT_PATTERN.test(character)) {
      if (isStrict && paddingCount > 0) throw createBinasciiError("Discontinuous padding not allowed");
      digits += character;
      paddingCount = 0;
    } else if (isStrict) throw createBinasciiError("Only base64 data is allowed");
  }
  if (digits.length % 4 === 0) return digits;
  if (digits.length % 4 > 1) throw createBinasciiError("Incorrect padding");
  throw createBinasciiError(
    `Invalid base64-encoded string: number of data characters (${digits.length}) cannot be 1 more than a multiple of 4`,
  );
}

function decodeBase64(text: string, isStrict: boolean = false): PyBytes {
  return PyBytes.fromBuffer(Buffer.from(extractBase64Digits(text, isStrict), "base64"));
}

function rejectAltChars(altChars: Value): void {
  if (altChars !== null) throw new Unsupported("base64 with altchars");
}

const BASE32_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

function encodeBase32(data: Value): PyBytes {
  if (!(data instanceof PyBytes)) throw new Unsupported("b32encode() of a non-bytes value");
  consumeSteps(data.text.length * 2);
  const bits = Array.from(data.text, (byte) => byte.charCodeAt(0).toString(2).padStart(8, "0")).join("");
  const digits = bits.replace(/.{1,5}/g, (group) => BASE32_DIGITS[Number.parseInt(group.padEnd(5, "0"), 2)]);
  return new PyBytes(digits.padEnd(Math.ceil(digits.length / 8) * 8, "="));
}

function decodeBase32(value: Value, casefold: Value = false): PyBytes {
  const encoded = toEncodedText(value);
  consumeSteps(encoded.length);
  if (encoded.length % 8 !== 0) throw createBinasciiError("Incorrect padding");
  let end = encoded.length;
  while (encoded[end - 1] === "=") end--;
  const digits = encoded.slice(0, end);
  if ((isTrue(casefold) ? /[^A-Za-z2-7]/ : /[^A-Z2-7]/).test(digits))
    throw createBinasciiError("Non-base32 digit found");
  if (![0, 1, 3, 4, 6].includes(encoded.length - end)) throw createBinasciiError("Incorrect padding");
  const bits = digits.toUpperCase().replace(/./g, (digit) => BASE32_DIGITS.indexOf(digit).toString(2).padStart(5, "0"));
  return new PyBytes((bits.match(/.{8}/g) ?? []).map((byte) => String.fromCharCode(Number.parseInt(byte, 2))).join(""));
}

export const BASE64_MODULE = new PyModule(
  "base64",
  { binascii: BINASCII_MODULE },
  {
    "b64encode(s, altchars?)": (data: Value, altChars: Value = null) => {
      rejectAltChars(altChars);
      return new PyBytes(encodeBytes(data, "base64"));
    },
    "b64decode(s, altchars?, validate?)": (text: Value, altChars: Value = null, validate: Value = false) => {
      rejectAltChars(altChars);
      return decodeBase64(toEncodedText(text), isTrue(validate));
    },
    "b32encode(s)": encodeBase32,
    "b32decode(s, casefold?)": decodeBase32,
    "standard_b64encode(s)": (data: Value) => new PyBytes(encodeBytes(data, "base64")),
    "standard_b64decode(s)": (text: Value) => decodeBase64(toEncodedText(text)),
    "urlsafe_b64encode(s)": (data: Value) =>
      new PyBytes(encodeBytes(data, "base64").replaceAll("+", "-").replaceAll("/", "_")),
    "urlsafe_b64decode(s)": (text: Value) =>
      decodeBase64(toEncodedText(text).replaceAll("-", "+").replaceAll("_", "/")),
  },
);
