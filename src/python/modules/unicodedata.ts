// Uses Node's Unicode data, which covers more characters than Python 3.12's Unicode 15.0.
import { getArgumentTypeName, requireStringArgument } from "../runtime/arguments.ts";
import { createTypeError, createValueError } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { getEastAsianWidth } from "./east-asian-width.ts";

const NORMALIZATION_FORMS = ["NFC", "NFD", "NFKC", "NFKD"];
const GENERAL_CATEGORIES =
  "Ll Lu Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs Co Cn".split(" ");
/**
 * One mark of each combining class, as `class:code point`. JavaScript exposes classes only through the canonical
 * ordering of marks.
 */
const COMBINING_CLASS_TABLE = `1:334 6:16ff0 7:93c 8:3099 9:94d 10:5b0 11:5b1 12:5b2 13:5b3 14:5b4 15:5b5 16:5b6 17:5b7 18:5b8
  19:5b9 20:5bb 21:5bc 22:5bd 23:5bf 24:5c1 25:5c2 26:fb1e 27:64b 28:64c 29:64d 30:618 31:619
  32:61a 33:651 34:652 35:670 36:711 84:c55 91:c56 103:e38 107:e48 118:eb8 122:ec8 129:f71 130:f72
  132:f74 202:321 214:1dce 216:31b 218:1dfa 220:316 222:59a 224:302e 226:1d16d 228:5ae 230:300
  232:315 233:35c 234:35d 240:345`;
/** Tibetan vowels with combining class 0 that decompose into marks with nonzero classes. */
const DECOMPOSING_STARTERS = ["\u0f73", "\u0f75", "\u0f81"];

let categoryPattern: RegExp | undefined;
let marksByClass: [number, string][] | undefined;

function normalizeText(functionName: string, form: Value, value: Value): string {
  const [formName, text] = [form, value].map((argument, index) =>
    requireStringArgument(argument, `${functionName}() argument ${index + 1}`),
  );
  if (text === "") return text;
  if (!NORMALIZATION_FORMS.includes(formName)) throw createValueError("invalid normalization form");
  consumeStepsForSize(text.length);
  // Ordering a run of marks takes quadratic time.
  for (const [run] of text.matchAll(/[\p{M}\uff9e\uff9f]{32,}/gu)) consumeSteps(Math.ceil(run.length ** 2 / 64));
  const normalizedText = text.normalize(formName);
  consumeStepsForSize(normalizedText.length);
  return normalizedText;
}

function asCharacter(functionName: string, value: Value): string {
  const text = unwrapPrimitive(value);
  if (typeof text === "string" && /^.$/su.test(text)) return text;
  throw createTypeError(`${functionName}() argument must be a unicode character, not ${getArgumentTypeName(value)}`);
}

function getCategory(character: string): string {
  categoryPattern ??= new RegExp(GENERAL_CATEGORIES.map((name) => `(\\p{${name}})`).join("|"), "u");
  return GENERAL_CATEGORIES[(categoryPattern.exec(character) as RegExpExecArray).indexOf(character, 1) - 1];
}

function isReordered(firstMark: string, secondMark: string): boolean {
  return (firstMark + secondMark).normalize("NFD") !== firstMark + secondMark;
}

function getCombiningClass(character: string): number {
  if (!/\p{M}/u.test(character) || DECOMPOSING_STARTERS.includes(character)) return 0;
  marksByClass ??= COMBINING_CLASS_TABLE.split(/\s+/).map((entry) => {
    const [value, codePoint] = entry.split(":");
    return [Number(value), String.fromCodePoint(Number.parseInt(codePoint, 16))];
  });
  const [mark] = character.normalize("NFD");
  const [lowestClassMark, highestClassMark] = [marksByClass[0][1], marksByClass[marksByClass.length - 1][1]];
  if (!isReordered(mark, lowestClassMark) && !isReordered(highestClassMark, mark)) return 0;
  consumeSteps(marksByClass.length);
  return marksByClass.find(([, referenceMark]) => !isReordered(mark, referenceMark))?.[0] ?? 0;
}

export const UNICODEDATA_MODULE = new PyModule(
  "unicodedata",
  {},
  {
    "normalize(form, unistr)": (form: Value, text: Value) => normalizeText("normalize", form, text),
    "is_normalized(form, unistr)": (form: Value, text: Value) =>
      normalizeText("is_normalized", form, text) === unwrapPrimitive(text),
    "category(chr)": (character: Value) => getCategory(asCharacter("category", character)),
    "east_asian_width(chr)": (character: Value) => getEastAsianWidth(asCharacter("east_asian_width", character)),
    "combining(chr)": (character: Value) => getCombiningClass(asCharacter("combining", character)),
  },
);
