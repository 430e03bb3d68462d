// Removes secrets from usage errors, which end up in CI logs and bug reports.

const REDACTED_PLACEHOLDER = "[hidden]";
const SECRET_VARIABLE_PATTERN = /KEY|TOKEN|SECRET|PASSWORD/i;
/** A message may have truncated a value, so a variable's value is matched by a prefix of this length. */
const SECRET_PREFIX_LENGTH = 12;
const MIN_SECRET_LENGTH = 8;
const SECRET_PATTERNS = [
  // A URL's user information, complete or truncated, and its query. Path resolution leaves one slash after the scheme.
  /(?<=\b[a-z]{2,}:\/+)(?:[^\s/]\S*(?=@)|[^\s/:]*:[^\s/"]*(?=\.\.\.))/gi,
  /(?<=\b[a-z]{2,}:\/\S*\?)[^\s"']+/gi,
  /(?<=\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  // Providers' key prefixes, then any long random token that is not part of a path.
  /(?<![\w-])(?:sk-[\w-]{3,}|(?:hf_|gsk_|xai-|AIza)(?=[\w-]*[A-Z\d])[\w-]{8,})/g,
  /(?<![\w/\\.-])(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]*[a-z\d]{20}[\w-]*/gi,
];

/** Redacts secret environment variable values and `SECRET_PATTERNS` matches from an arbitrary `message`. */
export function redactSecrets(message: string): string {
  const variablePatterns = Object.entries(process.env)
    .filter(([name, value = ""]) => SECRET_VARIABLE_PATTERN.test(name) && value.length >= MIN_SECRET_LENGTH)
    // A path, as in SSH_KEY_FILE, is not the secret, and shares its prefix with other paths.
    .filter(([, value = ""]) => !/^(?:\/|[a-z]:\\)/i.test(value))
    .map(([, value = ""]) => new RegExp(`${RegExp.escape(value.slice(0, SECRET_PREFIX_LENGTH))}[^\\s"']*`, "g"));
  return [...variablePatterns, ...SECRET_PATTERNS].reduce(
    (text, pattern) => text.replace(pattern, REDACTED_PLACEHOLDER),
    message,
  );
}

/** Redacts `text`, unless it is a short word or a number, which is most likely a typo. */
export function redactArgument(text: string): string {
  return /^(?:[a-z]{0,12}|[-+\d.,_ ]{1,20}[a-z]{0,2}\d{0,3})$/i.test(text) ? text : REDACTED_PLACEHOLDER;
}

/** Commander quotes entire arguments, including the value in `--name=value` and `-xvalue`. */
export function redactCommanderError(message: string): string {
  const redactedMessage = message
    .replace(/(?<=^error: unknown option ')(--[\w-]*|-.).*'/s, "$1'")
    .replace(/(?<=^error: too many arguments.*? but got \d+): .*/s, ".\n")
    .replace(/(?<=^error: unknown command ').*(?=')/s, redactArgument)
    .replace(/(?<=^error: option '[^']*' argument ').*(?=' is invalid)/s, redactArgument);
  const isKeyOption = /^error: unknown option '--(?:api-?)?key'/.test(redactedMessage);
  return (
    redactSecrets(redactedMessage) +
    (isKeyOption ? "Put the key in an environment variable, and name that with -k.\n" : "")
  );
}
