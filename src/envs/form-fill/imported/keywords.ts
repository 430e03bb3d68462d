// Keyword extraction for matching a field's name against a page's labels.

const STOP_WORDS = new Set(
  "a an and are as at be by do does for from has have if in is it of on or s that the this to was were with you your".split(
    " ",
  ),
);
/** Maps abbreviations and variants to their canonical words. */
const SYNONYMS = new Map(
  Object.entries({
    addr: "address",
    apt: "apartment",
    ste: "suite",
    flr: "floor",
    dob: "date birth",
    birthdate: "date birth",
    ssn: "social security number",
    num: "number",
    tel: "phone",
    telephone: "phone",
    zipcode: "zip code",
    surname: "last name",
    firstname: "first name",
    lastname: "last name",
    exp: "expiration",
    doctor: "physician",
    gender: "sex",
    org: "organization",
  }),
);

function stemWord(word: string): string {
  return word.length > 4 ? word.replace(/(?:ing|ed|(?<!s)s)$/, "").replace(/e$/, "") : word;
}

/** The distinct stemmed words of `text`, excluding stop words. */
export function extractKeywords(text: string): string[] {
  const normalizedText = text
    .toLowerCase()
    .replace(/\b(list|part|section|schedule) ([a-z]|\d+)\b/g, "$1 $1$2")
    .replace(/\be-mail/g, "email")
    .replace(/\bu\.? ?s\b/g, "us");
  const words = (normalizedText.match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) =>
    (SYNONYMS.get(word) ?? word).split(" "),
  );
  return [...new Set(words.filter((word) => !STOP_WORDS.has(word)).map(stemWord))];
}
