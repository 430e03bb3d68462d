// The string module's Template and Formatter.
import { requireString } from "../runtime/arguments.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import { createValueError, Unsupported } from "../runtime/exceptions.ts";
import { getItem } from "../runtime/items.ts";
import { contains, PyIterator } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../runtime/natives.ts";
import { str } from "../runtime/repr.ts";
import { countCodePoints } from "../runtime/scalars.ts";
import { createBuiltInType, DICT } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

export const TEMPLATE = createBuiltInType("Template", "string");
export const FORMATTER = createBuiltInType("Formatter", "string");
const PLACEHOLDER_PATTERN = /\$(?:(\$)|([_a-z]\w*)|\{([_a-z]\w*)\}|)/gi;

class Template extends PyObject {
  readonly type = TEMPLATE;

  constructor(readonly text: string) {
    super();
  }

  findPlaceholders(): RegExpMatchArray[] {
    consumeSteps(this.text.length);
    return [...this.text.matchAll(PLACEHOLDER_PATTERN)];
  }
}

function createInvalidPlaceholderError(precedingText: string): unknown {
  if (/[^\n\t -~\xa0-\u2027]/.test(precedingText))
    throw new Unsupported("an invalid placeholder after control characters or characters above U+2027");
  const lines = precedingText.split("\n");
  return createValueError(
    `Invalid placeholder in string: line ${lines.length}, col ${countCodePoints(lines.at(-1) ?? "") + 1}`,
  );
}

function createSubstituteMethod(isSafe: boolean): NativeBody {
  return ({ text }: Template, [mapping = new PyDict()]: Value[], keywords: ReadonlyMap<string, Value>) => {
    if (isSafe && !(mapping instanceof PyDict && mapping.type === DICT))
      throw new Unsupported("safe_substitute with a mapping that is not a dict");
    consumeSteps(text.length);
    return text.replace(PLACEHOLDER_PATTERN, (match, escapedDollar, unbracedName, bracedName, offset) => {
      const name: string | undefined = unbracedName ?? bracedName;
      if (escapedDollar) return "$";
      if (isSafe && (name === undefined || !(keywords.has(name) || contains(mapping, name)))) return match;
      if (name === undefined) throw createInvalidPlaceholderError(text.slice(0, offset));
      const replacement = str(keywords.has(name) ? (keywords.get(name) as Value) : getItem(mapping, name));
      consumeStepsForSize(replacement.length);
      return replacement;
    });
  };
}

defineMembers(TEMPLATE, {
  construct: { "Template(template)": (text: Value) => new Template(requireString(text)) },
  methods: {
    "substitute(*mapping, **keywords)": createSubstituteMethod(false),
    "safe_substitute(*mapping, **keywords)": createSubstituteMethod(true),
    "is_valid()": (self: Template) => self.findPlaceholders().every(([match]) => match !== "$"),
    "get_identifiers()": (self: Template) => [
      ...new Set(self.findPlaceholders().flatMap(([, , unbracedName, bracedName]) => unbracedName ?? bracedName ?? [])),
    ],
  },
  properties: { template: (self: Template) => self.text },
  unsupported: "braceidpattern delimiter flags idpattern pattern",
});

function parseField(body: string): [string, string, string | null] {
  const [, name, conversion = null, spec = ""] = /^([^!:]*)(?:!([^:]))?(?::(.*))?$/su.exec(body) ?? [];
  if (name === undefined || /\[[^\]]*$/.test(name)) throw new Unsupported("parsing this format field");
  return [name, spec, conversion];
}

function* parseFormat(text: string): Generator<Value> {
  for (const [, literal, escapedBrace, body, unmatchedText] of text.matchAll(
    /([^{}]*)(?:(\{\{|\}\})|\{([^{}]*)\}|([{}].*)|$)/gs,
  )) {
    if (unmatchedText?.startsWith("}") || unmatchedText === "{")
      throw createValueError(`Single '${unmatchedText[0]}' encountered in format string`);
    if (unmatchedText && /^\{[^{!:]*$/.test(unmatchedText)) throw createValueError("expected '}' before end of string");
    if (unmatchedText && /^\{[^{!:[]*\{/.test(unmatchedText)) throw createValueError("unexpected '{' in field name");
    if (unmatchedText) throw new Unsupported("parsing this format field");
    if (body !== undefined) yield new PyTuple([literal, ...parseField(body)]);
    else if (literal || escapedBrace) yield new PyTuple([literal + (escapedBrace?.[0] ?? ""), null, null, null]);
  }
}

class Formatter extends PyObject {
  readonly type = FORMATTER;
}

defineMembers(FORMATTER, {
  construct: { "Formatter()": () => new Formatter() },
  methods: {
    "parse(format_string)": (_self: Value, value: Value) => {
      const text = requireString(value, (actualType) => `expected str, got ${actualType}`);
      consumeSteps(text.length);
      return new PyIterator(parseFormat(text));
    },
  },
  unsupported: "check_unused_args convert_field format format_field get_field get_value vformat",
});
