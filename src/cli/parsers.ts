import { readFileSync } from "node:fs";
import { Option } from "commander";
import { isObject } from "../core/arguments.ts";
import { describeReadError, getErrorMessage, quoteValue, UsageError } from "../core/errors.ts";
import { redactArgument } from "./redact.ts";

/** Creates an option that takes an integer from `min` to `max`. Also accepts 1e6 and 1_000_000. */
export function createIntegerOption(flags: string, description: string, min: number, max: number = 2 ** 50): Option {
  const option = new Option(flags, description);
  return option.argParser((text) => {
    const value = /^\d[\d_]*(\.\d+)?(e\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : Number.NaN;
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = value > max ? `from ${min} to ${max}` : `of at least ${min}`;
    throw new UsageError(`${option.long} must be an integer ${range}, got ${quoteValue(redactArgument(text))}`);
  });
}

/** Creates an option that takes any finite number. The consumer validates the range. */
export function createNumberOption(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.argParser((text) => {
    if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
    throw new UsageError(`${option.long} must be a number, got ${quoteValue(redactArgument(text))}`);
  });
}

function readJsonFile(flag: string, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`${flag}: cannot read ${path}: ${describeReadError(error)}`);
  }
}

/** Creates an option that takes a JSON object or `@FILE`. If the option is repeated, the objects are merged. */
export function createJsonOption(flags: string, description: string, example: string): Option {
  const option = new Option(flags, `${description}; @FILE reads the JSON from a file`);
  return option.argParser((argument, previousValue: object | undefined) => {
    const path = argument.startsWith("@") ? argument.slice(1) : null;
    const text = path === null ? argument : readJsonFile(`${option.long}`, path);
    const usage = `${option.long} takes a JSON object, as in '${example}', or @FILE`;
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch (error) {
      // V8's other messages quote the input, which may contain a secret.
      const detail = /^[^"]* at position \d+.*|^Unexpected end of JSON input/.exec(getErrorMessage(error))?.[0];
      throw new UsageError(`${usage}; ${path ?? "the value"} is not valid JSON: ${detail ?? "Unexpected token"}`);
    }
    if (!isObject(value))
      throw new UsageError(`${usage}, not ${typeof value === "string" ? "a string" : quoteValue(value)}`);
    return { ...previousValue, ...value };
  });
}

export function createEnvArgsOption(): Option {
  return createJsonOption("-a, --env-args <json>", "the environment's arguments", '{"max_turns": 20}');
}

/** Creates an option that takes comma-separated seeds and seed ranges. */
export function createSeedsOption(flags: string, description: string, maxSeedCount: number): Option {
  const option = new Option(flags, description);
  return option.argParser((text, previousValue: number[] = []) => {
    const seeds = [...previousValue];
    for (const part of text.split(",")) {
      const [, firstSeed, lastSeed = firstSeed] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
      const seedCount = Number(lastSeed) - Number(firstSeed) + 1;
      if (!(seedCount > 0))
        throw new UsageError(
          `${option.long} takes seeds and ranges, as in 3,17,40-49; got ${quoteValue(redactArgument(part))}`,
        );
      if (seeds.length + seedCount > maxSeedCount)
        throw new UsageError(`${option.long} takes at most ${maxSeedCount} seeds`);
      for (let index = 0; index < seedCount; index++) seeds.push(Number(firstSeed) + index);
    }
    return seeds;
  });
}

function parseHeader(text: string): [string, string] {
  const colonIndex = text.indexOf(":");
  if (colonIndex < 1) throw new UsageError("--header takes a name and a value, as in --header 'X-Title: demo'");
  return [text.slice(0, colonIndex).trim(), text.slice(colonIndex + 1).trim()];
}

export function parseHeaders(texts: readonly string[] | undefined): Record<string, string> | undefined {
  return texts && Object.fromEntries(texts.map(parseHeader));
}
