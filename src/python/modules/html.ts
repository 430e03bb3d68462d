import { isTrue } from "../runtime/comparison.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

const ENTITIES_BY_CHARACTER: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#x27;",
};

function escapeHtml(text: Value, escapesQuotes: Value = true): string {
  if (typeof text !== "string") throw new Unsupported("html.escape() of a non-str value");
  consumeStepsForSize(text.length * "&quot;".length);
  return text.replace(isTrue(escapesQuotes) ? /[&<>"']/g : /[&<>]/g, (character) => ENTITIES_BY_CHARACTER[character]);
}

function zipEntities(names: string, characters: string): [string, string][] {
  return names.split(/\s+/).map((name, index) => [name, characters[index]]);
}

/** All entities whose semicolon is optional. No name is a prefix of another. */
const LEGACY_ENTITIES = new Map([
  ...zipEntities("amp AMP lt LT gt GT quot QUOT COPY REG", '&&<<>>""©®'),
  ...zipEntities(
    `nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro
    para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil
    Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave
    Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml
    igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute
    thorn yuml`,
    String.fromCharCode(...Array.from({ length: 96 }, (_, index) => 0xa0 + index)),
  ),
]);
/** The legacy entities, plus the most common of the roughly 2,000 entities that require a semicolon. */
const NAMED_ENTITIES = new Map([
  ...LEGACY_ENTITIES,
  ...zipEntities("apos ndash mdash lsquo rsquo ldquo rdquo bull hellip euro trade larr rarr hearts", "'–—‘’“”•…€™←→♥"),
]);
/** HTML reads the codes 0x80 to 0x9f as Windows-1252. */
const WINDOWS_1252_CHARACTERS = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

function decodeCodePoint(codePoint: number): string {
  if (codePoint === 0 || codePoint > 0x10ffff || (codePoint >= 0xd800 && codePoint <= 0xdfff)) return "\ufffd";
  if (codePoint >= 0x80 && codePoint <= 0x9f) return WINDOWS_1252_CHARACTERS[codePoint - 0x80];
  const character = String.fromCodePoint(codePoint);
  return /(?![\t\n\f\r])\p{Cc}|\p{Noncharacter_Code_Point}/u.test(character) ? "" : character;
}

function resolveReference(reference: string, digits: string | undefined, name: string, semicolon: string): string {
  consumeSteps(10);
  if (reference.length > 4000) throw new Unsupported("a character reference longer than 4000 characters");
  if (digits !== undefined) return decodeCodePoint(Number(`0${digits}`));
  if (semicolon !== "" && name.length > 1) {
    const character = NAMED_ENTITIES.get(name);
    if (character === undefined) throw new Unsupported(`the character reference ${reference}`);
    return character;
  }
  for (let end = 2; end <= name.length; end++) {
    const character = LEGACY_ENTITIES.get(name.slice(0, end));
    if (character !== undefined) return character + name.slice(end);
  }
  return reference;
}

function unescapeHtml(text: Value): string {
  if (typeof text !== "string") throw new Unsupported("html.unescape() of a non-str value");
  consumeStepsForSize(text.length);
  return text.replace(/&(?:#(\d+|x[\da-f]+)|([a-z\d]{1,32}))(;?)/gi, resolveReference);
}

export const HTML_MODULE = new PyModule("html", {}, { "escape(s, quote?)": escapeHtml, "unescape(s)": unescapeHtml });
