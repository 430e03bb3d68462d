// str.encode and bytes.decode, for UTF-8, ASCII and Latin-1.

import { requireStringArgument } from "../runtime/arguments.ts";
import { createPyError, EXCEPTION_TYPES, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { escapeCharacter } from "../runtime/repr.ts";
import { countCodePoints, PyBytes, toUtf8 } from "../runtime/scalars.ts";
import type { PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

interface Codec {
  name: string;
  aliasPattern: RegExp;
  /** Matches a run of characters that the codec cannot encode. `reason` is the explanation in the error message. */
  unencodablePattern: RegExp;
  reason: string;
}

const UTF_8: Codec = {
  name: "utf-8",
  aliasPattern: /^utf[-_ ]?8$/i,
  unencodablePattern: /\p{Cs}+/gu,
  reason: "surrogates not allowed",
};
const ASCII: Codec = {
  name: "ascii",
  aliasPattern: /^(us[-_])?ascii$/i,
  unencodablePattern: /\P{ASCII}+/gu,
  reason: "ordinal not in range(128)",
};
const LATIN_1: Codec = {
  name: "latin-1",
  aliasPattern: /^(latin[-_]?1|iso[-_]?8859[-_]1)$/i,
  unencodablePattern: /[\u0100-\u{10ffff}]+/gu,
  reason: "ordinal not in range(256)",
};

/** Matches the longest well-formed prefix of a multi-byte sequence, or else a single invalid byte. */
const UTF_8_SEQUENCE_PATTERN =
  /[\xc2-\xdf][\x80-\xbf]?|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]?|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{0,2}|[\x80-\xff]/g;

function findCodec(method: string, encoding: Value): Codec {
  const name = requireStringArgument(encoding, `${method}() argument 'encoding'`);
  const codec = [UTF_8, ASCII, LATIN_1].find(({ aliasPattern }) => aliasPattern.test(name));
  if (codec === undefined) throw new Unsupported(`the encoding ${name}`);
  return codec;
}

/** Returns the text that the `errors` handler substitutes for invalid input, or undefined for "strict". */
function getErrorReplacement(errors: Value, replacement: string): string | undefined {
  if (errors === "strict") return undefined;
  if (errors === "ignore" || errors === "replace") return errors === "ignore" ? "" : replacement;
  throw new Unsupported("an error handler other than strict, ignore and replace");
}

function createCodecError(type: string, message: string): unknown {
  return createPyError(EXCEPTION_TYPES.get(type) as PyType, message);
}

export function encode(text: string, encoding: Value = "utf-8", errors: Value = "strict"): PyBytes {
  const codec = findCodec("encode", encoding);
  consumeStepsForSize(text.length);
  const encodableText = text.replace(codec.unencodablePattern, (unencodableText, offset: number) => {
    consumeSteps();
    const codePointCount = countCodePoints(unencodableText);
    const replacement = getErrorReplacement(errors, "?".repeat(codePointCount));
    if (replacement !== undefined) return replacement;
    const start = countCodePoints(text.slice(0, offset));
    const location =
      codePointCount === 1
        ? `character '${escapeCharacter(unencodableText)}' in position ${start}`
        : `characters in position ${start}-${start + codePointCount - 1}`;
    throw createCodecError("UnicodeEncodeError", `'${codec.name}' codec can't encode ${location}: ${codec.reason}`);
  });
  return new PyBytes(codec === UTF_8 ? toUtf8(encodableText) : encodableText);
}

export function decode({ text }: PyBytes, encoding: Value = "utf-8", errors: Value = "strict"): string {
  const codec = findCodec("decode", encoding);
  consumeStepsForSize(text.length);
  if (codec === LATIN_1) return text;
  return text.replace(codec === ASCII ? /[\x80-\xff]/g : UTF_8_SEQUENCE_PATTERN, (bytes, offset: number) => {
    consumeSteps();
    const leadByte = bytes.charCodeAt(0);
    const expectedLength = leadByte < 0xc2 || leadByte > 0xf4 ? 0 : leadByte < 0xe0 ? 2 : leadByte < 0xf0 ? 3 : 4;
    if (bytes.length === expectedLength) return Buffer.from(bytes, "latin1").toString();
    const replacement = getErrorReplacement(errors, "\ufffd");
    if (replacement !== undefined) return replacement;
    const end = offset + bytes.length;
    const truncationReason = end === text.length ? "unexpected end of data" : "invalid continuation byte";
    const reason = codec === ASCII ? codec.reason : expectedLength === 0 ? "invalid start byte" : truncationReason;
    const location =
      bytes.length === 1
        ? `byte 0x${leadByte.toString(16)} in position ${offset}`
        : `bytes in position ${offset}-${end - 1}`;
    throw createCodecError("UnicodeDecodeError", `'${codec.name}' codec can't decode ${location}: ${reason}`);
  });
}
