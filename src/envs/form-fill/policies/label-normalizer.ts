import { EncodedStringCache } from "../../../encoding/encoded-string.ts";

/** One split of a profile line's name into a section and a label, as text ids. */
export interface NameParse {
  /** EMPTY_TEXT_ID when the entire name is the label. */
  sectionTextId: number;
  labelTextId: number;
}

export const EMPTY_TEXT_ID = 0;

const NUMBERING_PATTERN = /^(?:(?:part|section) \w+[.:]|(?:[ivx]+|\w)\.) /;
const GENERIC_SUFFIX_PATTERN = / (?:information|details)$/;

/** Assigns one id to equivalent texts, such as "Manager" and "Part 2. Manager Information". */
export class LabelNormalizer {
  private readonly idsByNormalizedText = new Map<string, number>([["", EMPTY_TEXT_ID]]);
  /** A fallback for strings that the `textIds` cache has evicted. */
  private readonly idsByText = new Map<string, number>();
  readonly textIds = new EncodedStringCache((text) => this.getTextId(text));
  /** Every parse of a profile line's name, longest label first. */
  readonly nameParses = new EncodedStringCache((name): NameParse[] =>
    name.split(" ").map((_, index, words) => ({
      sectionTextId: this.getTextId(words.slice(0, index).join(" ")),
      labelTextId: this.getTextId(words.slice(index).join(" ")),
    })),
  );

  private getTextId(text: string): number {
    const cachedId = this.idsByText.get(text);
    if (cachedId !== undefined) return cachedId;
    const normalizedText = text
      .toLowerCase()
      .replace(NUMBERING_PATTERN, "")
      .replace(GENERIC_SUFFIX_PATTERN, "")
      .replace(/:$/, "");
    const id = this.idsByNormalizedText.get(normalizedText) ?? this.idsByNormalizedText.size;
    this.idsByNormalizedText.set(normalizedText, id);
    this.idsByText.set(text, id);
    return id;
  }
}
