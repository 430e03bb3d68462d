import { requireIndex, requireString, requireStringArgument, tryUnwrapInt } from "../runtime/arguments.ts";
import { PyDict } from "../runtime/collections.ts";
import { createTypeError, createValueError, isException, LOOKUP_ERROR, Unsupported } from "../runtime/exceptions.ts";
import { padText } from "../runtime/formatting/spec.ts";
import { formatTemplate } from "../runtime/formatting/template.ts";
import { getItem } from "../runtime/items.ts";
import { PyIterator, toList, tryIterate } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForLength, consumeStepsForSize, MAX_ITEM_COUNT } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { str } from "../runtime/repr.ts";
import { countCodePoints, PyBytes } from "../runtime/scalars.ts";
import { getTypeName, STR, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { decode, encode } from "./codecs.ts";
import { requireLimit, SEARCH_METHODS, splitBySeparator, type TextMethod } from "./text-search.ts";
import { CASE_CONVERSIONS, STR_PREDICATES } from "./unicode.ts";

function joinWithSizeLimit(parts: readonly string[], separator: string): string {
  // V8 concatenates without copying until the string is read, so the steps can be consumed afterwards.
  let text = parts[0] ?? "";
  for (let index = 1; index < parts.length && text.length <= MAX_ITEM_COUNT; index++) text += separator + parts[index];
  return consumeStepsForLength(text);
}

function joinStrings(separator: string, items: Value): string {
  const isIterable = Array.isArray(items) || items instanceof PyIterator;
  const iterable = isIterable ? undefined : tryIterate(items);
  if (!isIterable && iterable === undefined) throw createTypeError("can only join an iterable");
  const parts = (iterable === undefined ? toList(items) : [...iterable]).map((item, index) =>
    typeof item === "string"
      ? item
      : requireString(item, (actualType) => `sequence item ${index}: expected str instance, ${actualType} found`),
  );
  return joinWithSizeLimit(parts, separator);
}

function replaceSubstring(text: string, target: Value, replacement: Value, maxCount: Value = -1): string {
  const oldText = requireStringArgument(target, "replace() argument 1");
  const newText = requireStringArgument(replacement, "replace() argument 2");
  return joinWithSizeLimit(splitBySeparator(text, oldText, requireLimit(maxCount)), newText);
}

function requireWidth(value: Value): number {
  const width = Math.max(0, requireIndex(value));
  consumeStepsForSize(width);
  return width;
}

function createJustifyMethod(align: string): TextMethod {
  return (text: string, widthArgument: Value, fillArgument: Value = " ") => {
    const width = requireWidth(widthArgument);
    const fill = requireString(
      fillArgument,
      (actualType) => `The fill character must be a unicode character, not ${actualType}`,
    );
    if (countCodePoints(fill) !== 1) throw createTypeError("The fill character must be exactly one character long");
    // Unlike a format spec, center() puts the extra padding character on the left when `width` is odd.
    const paddingLength = width - countCodePoints(text);
    return padText(
      align === "^" && paddingLength > 0 && paddingLength & width & 1 ? fill + text : text,
      width,
      fill,
      align,
    );
  };
}

function expandTabs(text: string, tabsize: Value = 8): string {
  const tabWidth = requireIndex(tabsize);
  let column = 0;
  const segments = Array.from(text, (character) => {
    const width = character !== "\t" ? 1 : tabWidth > 0 ? tabWidth - (column % tabWidth) : 0;
    consumeStepsForSize(width + 8);
    column = character === "\n" || character === "\r" ? 0 : column + width;
    return character === "\t" ? " ".repeat(width) : character;
  });
  return joinWithSizeLimit(segments, "");
}

function getCodePoint(character: string): number {
  return character.codePointAt(0) as number;
}

function lookUpTranslation(table: Value, character: string): Value {
  try {
    const translation =
      table instanceof PyDict && !table.getItem
        ? table.get(getCodePoint(character))
        : getItem(table, getCodePoint(character));
    return translation === undefined ? character : unwrapPrimitive(translation);
  } catch (error) {
    if (isException(error, LOOKUP_ERROR)) return character;
    throw error;
  }
}

function translateCharacters(text: string, table: Value): string {
  consumeSteps(text.length);
  const segments = Array.from(text, (character) => {
    const translation = lookUpTranslation(table, character) ?? "";
    if (typeof translation === "string") return translation;
    const code = tryUnwrapInt(translation);
    if (code === undefined) throw createTypeError("character mapping must return integer, None or str");
    if (code < 0 || code > 0x10ffff) throw createValueError("character mapping must be in range(0x110000)");
    return String.fromCodePoint(Number(code));
  });
  return joinWithSizeLimit(segments, "");
}

function toTranslationKey(key: Value): Value {
  if (tryUnwrapInt(key) !== undefined) return key;
  const character = requireString(key, () => "keys in translate table must be strings or integers");
  if (countCodePoints(character) !== 1) throw createValueError("string keys in translate table must be of length 1");
  return getCodePoint(character);
}

function createTranslationTable(
  _type: Value,
  source: Value,
  replacements?: Value,
  deletedCharacters: Value = "",
): PyDict {
  if (replacements === undefined) {
    if (!(source instanceof PyDict))
      throw createTypeError("if you give only one argument to maketrans it must be a dict");
    consumeSteps(source.size);
    return PyDict.fromEntries(source.entries().map(([key, value]) => [toTranslationKey(key), value]));
  }
  const [keys, values, deletedCodes] = [source, replacements, deletedCharacters].map((argument) => {
    if (typeof argument !== "string") throw new Unsupported("str.maketrans with non-string arguments");
    consumeSteps(argument.length);
    return Array.from(argument, getCodePoint);
  });
  if (keys.length !== values.length) throw createValueError("the first two maketrans arguments must have equal length");
  const table = PyDict.fromEntries(keys.map((key, index) => [key, values[index]]));
  for (const key of deletedCodes) table.set(key, null);
  return table;
}

const STR_METHODS: Record<string, TextMethod> = {
  ...SEARCH_METHODS,
  ...Object.fromEntries(
    Object.entries({ ...STR_PREDICATES, ...CASE_CONVERSIONS }).map(([name, body]) => [`${name}()`, body]),
  ),
  "join(items)": joinStrings,
  "replace(sought, replacement, most?)": replaceSubstring,
  "ljust(size, filler?)": createJustifyMethod("<"),
  "rjust(size, filler?)": createJustifyMethod(">"),
  "center(size, filler?)": createJustifyMethod("^"),
  "zfill(size)": (text: string, widthArgument: Value) => {
    const sign = /^[-+]/.test(text) ? text[0] : "";
    return sign + padText(text.slice(sign.length), requireWidth(widthArgument) - sign.length, "0", ">");
  },
  "expandtabs(tabsize?)": expandTabs,
  "translate(mapping)": translateCharacters,
  "encode(encoding?, errors?)": encode,
  "format(*args, **keywords)": (text: string, args: Value[], keywords: Map<string, Value>) =>
    formatTemplate(text, args, PyDict.fromEntries(keywords)),
  "format_map(values)": (text: string, mapping: Value) => formatTemplate(text, null, mapping),
};

defineMembers(STR, {
  construct: {
    "str(object?, encoding?, errors?)": (value: Value = "", encoding?: Value, errors?: Value) => {
      if (encoding === undefined && errors === undefined) return str(value);
      if (value instanceof PyBytes) return decode(value, encoding, errors);
      if (typeof unwrapPrimitive(value) === "string") throw createTypeError("decoding str is not supported");
      throw createTypeError(`decoding to str: need a bytes-like object, ${getTypeName(value)} found`);
    },
  },
  methods: STR_METHODS,
  classMethods: { "maketrans(from, to?, dropped?)": createTranslationTable },
});
