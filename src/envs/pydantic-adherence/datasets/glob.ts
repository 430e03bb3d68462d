// Glob patterns as `datasets` resolves them. `path.matchesGlob` also expands braces, and ignores case on some systems.
import { posix } from "node:path";

const METADATA_FILES = ["README.md", "config.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json"];
const GLOB_TOKEN_PATTERN = /\*\*\/|\*\*$|\[!?[^\]]+\]|./gs;
const REGEX_BY_WILDCARD: Record<string, string> = { "**/": "(?:.+/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

function compileGlob(pattern: string): RegExp {
  const source = pattern.replace(GLOB_TOKEN_PATTERN, (token) => {
    const isCharacterClass = token.length > 1 && token.startsWith("[");
    if (isCharacterClass) return token.replace(/[\\^]/g, "\\$&").replace(/^\[!/, "[^");
    return REGEX_BY_WILDCARD[token] ?? RegExp.escape(token);
  });
  return new RegExp(`^${source}$`, "s");
}

/** Counts the segments that a wildcard does not match: hidden names, and directories such as `__pycache__`. */
function countHiddenSegments(path: string): number {
  return path.match(/(?<=^|\/)(?:\.|__[^/]*\/)/g)?.length ?? 0;
}

/** Returns the sorted members of `paths` that match `pattern`. */
export function matchGlob(pattern: string, paths: readonly string[]): string[] {
  const [regex, hiddenCount] = [compileGlob(pattern), countHiddenSegments(pattern)];
  const ignoredNames = METADATA_FILES.filter((name) => name !== posix.basename(pattern));
  return paths
    .filter((path) => regex.test(path) && countHiddenSegments(path) === hiddenCount)
    .filter((path) => !ignoredNames.includes(posix.basename(path)))
    .sort();
}
