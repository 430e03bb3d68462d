import { PySet } from "../runtime/collections.ts";
import { PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

const KEYWORDS = new PySet(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

export const KEYWORD_MODULE = new PyModule("keyword", {}, { "iskeyword(s)": (word: Value) => KEYWORDS.has(word) });
