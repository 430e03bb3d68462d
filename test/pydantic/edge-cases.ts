// Replies that replace values of a valid answer with the edge cases of each field type.

const splitWords = (text) => text.trim().split(/\s+/);
const toJsonStrings = (texts) => texts.map((text) => JSON.stringify(text));

const NON_FINITE_STRINGS = splitWords("nan NaN -nan +NaN sNaN nan1 inf -inf +Inf Infinity -infinity 1e999 -1e999");
/** Non-finite numbers and their string forms, as JSON text. */
export const NON_FINITE_VALUES = [
  ...splitWords("NaN Infinity -Infinity 1e999 -1e999"),
  ...toJsonStrings(NON_FINITE_STRINGS),
];

const EDGE_NUMBERS = [
  ...splitWords(`0e999999999999999999 0e1000000000000000000 1e9999999999999999 1e-9999999999999999 -0e-9999999999999999
    1e-1999999999999999997 1e-1999999999999999998 12e999999999999999999 1e999999 1e1000000 1e-1000030 0e-999999
    1e308 -1e308 5e-324 9007199254740993 9223372036854775808 253402300800000 -62135596800001 0.1000000000000000000000000000001`),
  ...[310, 4300, 4301, 20_000].map((length) => "9".repeat(length)),
  `1.${"0".repeat(20_000)}`,
];
const EDGE_DOMAINS =
  splitWords(`مثال.com xn--mgbh0fb.com שלום.co.il مثال.1a.com aא.com א1١.com ทดสอบ.com ᏣᎳᎩ.com ሀ.com l·l.cat
  a·b.cat ͵α.gr あ・.jp a・.jp क्\u200dष.in xn--11b2ezcw70k.in xn--a.com xn---a.com ࡰ.com 𞤢𞤢.com \u{10d4a}.com ☃.com
  ẞ.de Ⴀ.com ａ。com xn--99999999999a.com [::1] 0x7f.1 \ud800.com`);
const EDGE_STRINGS = [
  ...splitWords(`٣ １２ ² 𝟏 \u{10d40} İ ß ŉ ᾳ ǅ \ud800 \0 \x1c \x85 \u{1fae9} 0000-01-01 0001-01-01 9999-12-31 24:00 23:59:60
    0001-01-01T00:00:00+23:59 9999-12-31T23:59:59.9999999-23:59 2026-01-01T00:00:00 12:00+05:30 12:00Z 12:00:00-23:59
    urn:uuid:00000000-0000-0000-0000-000000000000 {00000000000000000000000000000000}`),
  ...EDGE_DOMAINS.flatMap((domain) => [`a@${domain}`, `https://${domain}/é`]),
  `${"a ".repeat(900)}<a@example.com>`,
  `"${"<".repeat(2000)}`,
  "1.".repeat(20_000),
];
const EDGE_CONTAINERS = [`${"[".repeat(600)}${"]".repeat(600)}`, `[${"1,".repeat(3000)}1]`, '{"\\ud800": 1}'];
const EDGE_VALUES = [
  ...NON_FINITE_VALUES,
  ...EDGE_NUMBERS,
  ...toJsonStrings([...EDGE_NUMBERS, ...EDGE_STRINGS]),
  ...EDGE_CONTAINERS,
];

/** Lists the key path and value of every member of `value`, at any depth. */
export function listMembers(value, path = []) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [
    { path: [...path, key], value: member },
    ...listMembers(member, [...path, key]),
  ]);
}

/** Returns `answer` with the JSON text `replacement` at `path`, which may name a new key. */
export function replaceMember(answer, path, replacement) {
  const object = JSON.parse(answer);

  path.slice(0, -1).reduce((parent, key) => parent[key], object)[path.at(-1)] = "<placeholder>";
  return JSON.stringify(object).replaceAll('"<placeholder>"', () => replacement);
}

function classifyValue(value) {
  if (typeof value !== "string") return typeof value;
  return /^[\d.]+$/.test(value) ? "number" : (/@|:\/\/|^\d+[-:]/.exec(value)?.[0].at(-1) ?? "text");
}

const VALUES_BY_CLASS = Map.groupBy(EDGE_VALUES, (json) =>
  EDGE_NUMBERS.includes(json.replaceAll('"', ""))
    ? "number"
    : classifyValue(JSON.parse(json.replace(/^-?(NaN|Infinity)$/, "0"))),
);

/** Replaces a random member, usually with an edge case of the same type, since those reach the validators. */
export function createEdgeCaseReply(answer, random) {
  const { path, value } = random.pick([...listMembers(JSON.parse(answer)), { path: ["extra"], value: [] }]);
  const candidates = (random.nextBoolean(0.7) && VALUES_BY_CLASS.get(classifyValue(value))) || EDGE_VALUES;
  return replaceMember(answer, path, random.pick(candidates));
}
