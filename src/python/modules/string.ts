import { call, callMethod, getAttribute } from "../runtime/attributes.ts";
import { isTrue } from "../runtime/comparison.ts";
import { toList } from "../runtime/iteration.ts";
import { PyModule } from "../runtime/natives.ts";
import { STR } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { FORMATTER, TEMPLATE } from "./string-templates.ts";

const ASCII_LOWERCASE = "abcdefghijklmnopqrstuvwxyz";
const ASCII_LETTERS = ASCII_LOWERCASE + ASCII_LOWERCASE.toUpperCase();
const DIGITS = "0123456789";
const PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
const WHITESPACE = " \t\n\r\v\f";

function capitalizeWords(text: Value, separator: Value = null): Value {
  const capitalize = getAttribute(STR, "capitalize");
  const words = toList(callMethod(text, "split", [separator])).map((word) => call(capitalize, [word]));
  return callMethod(isTrue(separator) ? separator : " ", "join", [words]);
}

export const STRING_MODULE = new PyModule(
  "string",
  {
    ascii_lowercase: ASCII_LOWERCASE,
    ascii_uppercase: ASCII_LOWERCASE.toUpperCase(),
    ascii_letters: ASCII_LETTERS,
    Template: TEMPLATE,
    Formatter: FORMATTER,
    digits: DIGITS,
    hexdigits: `${DIGITS}abcdefABCDEF`,
    octdigits: "01234567",
    punctuation: PUNCTUATION,
    whitespace: WHITESPACE,
    printable: DIGITS + ASCII_LETTERS + PUNCTUATION + WHITESPACE,
  },
  { "capwords(s, sep?)": capitalizeWords },
);
