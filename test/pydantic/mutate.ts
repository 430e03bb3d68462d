// Seeded mutations of a JSON reply. They preserve its structure, so that they pass the parser and reach fields and
// validators.

/** JSON text that a JavaScript number cannot represent, such as 1.0 or a 30-digit integer. */
class RawJson {
  constructor(readonly text: string) {}
}

const toRawJsonValues = (texts) => texts.split(" ").map((text) => new RawJson(text));

const BOUNDARY_NUMBERS = [
  ...[0, 1, -1, 2, 0.5, -0.5, 0.1, 100, 101, 255, 1e-7, 86_400, 1_700_000_000, 1_700_000_000_000],
  ...toRawJsonValues(
    "0.0 -0.0 1.0 1e2 1e16 1e22 1e308 1e400 5e-324 NaN Infinity -Infinity 2147483648 9007199254740993",
  ),
  ...toRawJsonValues("9223372036854775807 9223372036854775808 -9223372036854775809 123456789012345678901234567890"),
];
const SAMPLE_STRINGS = [
  ...[
    "",
    " ",
    "0",
    "1",
    "-1",
    "1.0",
    "1e3",
    "1_000",
    "0x10",
    "nan",
    "inf",
    "true",
    "no",
    "null",
    "[]",
    "a, b",
    "é",
    "😀",
  ],
  ...["2024-02-29", "2023-02-29", "2025-06-01T00:00:00", "2025-06-01T12:30:00+02:00", "12:30", "12:30:00Z", "P1D"],
  ...["a@example.com", "Ann <ann@example.com>", "http://example.com", "ftp://example.com/a", "it's", 'say "hi"'],
];
const OTHER_TYPE_VALUES = [null, null, true, false, [], {}, [null], [1, 2], ["a"], { a: 1 }];
const SAMPLE_CHARACTERS = [..."0159azAZ -_.,:/@+%#?'\\\n\téß٣😀"];

function serializeJson(value) {
  if (value instanceof RawJson) return value.text;
  if (Array.isArray(value)) return `[${value.map(serializeJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${serializeJson(item)}`);
  return `{${members.join(",")}}`;
}

function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof RawJson);
}

const removeItem = (items, index) => items.filter((_, itemIndex) => itemIndex !== index);

const NUMBER_EDITS = [
  (number, random) => number + random.pick([1, -1, 0.5, 0.01, -0.001]),
  (number, random) => number * random.pick([-1, 2, 10, 1000, 0.1]),
  (number) => (Number.isInteger(number) && Math.abs(number) < 1e21 ? new RawJson(`${number}.0`) : Math.round(number)),
  (number, random) => random.pick([`${number}`, `${number}`, ` ${number} `, `+${number}`, `${number}.0`, `0${number}`]),
  (_, random) => random.pick(BOUNDARY_NUMBERS),
];

/** Replaces `deleteCount` characters of `text` at a random index with `insertedCharacters`. */
function spliceText(text, random, deleteCount, ...insertedCharacters) {
  const characters = [...text];
  characters.splice(random.nextInt(characters.length + 1 - deleteCount), deleteCount, ...insertedCharacters);
  return characters.join("");
}

const STRING_EDITS = [
  (text, random) => spliceText(text, random, 1),
  (text, random) => spliceText(text, random, 0, random.pick(SAMPLE_CHARACTERS)),
  (text, random) => spliceText(text, random, 1, random.pick(SAMPLE_CHARACTERS)),
  (text, random) => text.replace(/\d/g, (digit) => (random.nextBoolean(0.25) ? random.nextInt(10) : digit)),
  (text, random) => [...text].slice(0, random.nextInt(text.length)).join(""),
  (text, random) => (random.nextBoolean(0.5) ? text.toUpperCase() : text.toLowerCase()),
  (text, random) => random.pick([` ${text}`, `${text} `, `${text}\n`, text.repeat(2), text.repeat(12)]),
  (text, random) => text.replace(/Z$/, "") + random.pick(["", "Z", "+05:30", ".250", "0", "T00:00:00"]),
  (text, random) => (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? new RawJson(text) : random.pick(SAMPLE_STRINGS)),
];

const ARRAY_EDITS = [
  (items, random) => removeItem(items, random.nextInt(items.length)),
  (items, random) => [...items, random.pick(items)],
  (items, random) => [...items, sampleValue(random)],
  (items) => items.toReversed(),
  (items) => Array(9).fill(items).flat(),
  (items) => items[0],
];

const ENTRY_EDITS = [
  (entries, random) => removeItem(entries, random.nextInt(entries.length)),
  (entries, random) => entries.filter(() => random.nextBoolean(0.6)),
  (entries, random) => [...entries, [random.pick(["extra", "", "1", "a.b", "__proto__"]), sampleValue(random)]],
  (entries, random) => entries.map(([key, item]) => [random.nextBoolean(0.2) ? key.toUpperCase() : key, item]),
  (entries) => entries.toReversed(),
];

function sampleValue(random) {
  return random.pick(random.pick([OTHER_TYPE_VALUES, BOUNDARY_NUMBERS, SAMPLE_STRINGS]));
}

function mutateValue(value, random, treeValues) {
  if (random.nextBoolean(0.1)) return random.pick(treeValues);
  if (random.nextBoolean(0.25)) return sampleValue(random);
  if (typeof value === "number") return random.pick(NUMBER_EDITS)(value, random);
  if (typeof value === "string") return random.pick(STRING_EDITS)(value, random);
  if (Array.isArray(value) && value.length > 0) return random.pick(ARRAY_EDITS)(value, random);
  if (isObject(value)) return Object.fromEntries(random.pick(ENTRY_EDITS)(Object.entries(value), random));
  return sampleValue(random);
}

/** Lists every value in a tree, each with a function that copies the tree with that value replaced. */
function listNodes(value, rebuild, nodes = []) {
  nodes.push({ value, rebuild });
  if (Array.isArray(value))
    for (const [index, item] of value.entries())
      listNodes(item, (replacement) => rebuild(value.with(index, replacement)), nodes);
  else if (isObject(value))
    for (const [key, item] of Object.entries(value))
      listNodes(item, (replacement) => rebuild({ ...value, [key]: replacement }), nodes);
  return nodes;
}

/** Applies one to three random edits to `object` and returns its JSON text. The root remains an object. */
export function mutateObject(object, random) {
  let tree = object;
  for (let remainingEdits = random.pick([1, 1, 1, 2, 3]); remainingEdits > 0; remainingEdits--) {
    const nodes = listNodes(tree, (root) => (isObject(root) ? root : tree));
    const { value, rebuild } = random.pick(nodes);
    const treeValues = nodes.map((node) => node.value);
    tree = rebuild(mutateValue(value, random, treeValues));
  }
  return serializeJson(tree);
}
