// Implements `model_dump_json`.
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../../python/runtime/limits.ts";
import { formatFloatRepr, formatIntRepr, joinMembers } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import type { Value } from "../../python/runtime/values.ts";
import { dumpModel } from "./dump.ts";
import type { ModelInstance } from "./model-instance.ts";

const MAX_INDENT_WIDTH = 16;

/**
 * Pydantic switches to exponent notation at a smaller magnitude than Python, and writes the exponent without padding or
 * a plus sign.
 */
function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return "null";
  const magnitude = Math.abs(value);
  return magnitude >= 1e-5 && magnitude < 1e-4 ? String(value) : formatFloatRepr(value).replace(/e\+?(-?)0?/, "e$1");
}

/** `linePrefix` starts each line of `value`, and is empty when there is no indent. */
function formatJson(value: Value, linePrefix: string, indent: string): string {
  consumeSteps();
  consumeStepsForSize(linePrefix.length);
  const innerPrefix = linePrefix + indent;
  const encloseMembers = ([openBracket, closeBracket]: string, members: string): string =>
    members === "" ? openBracket + closeBracket : openBracket + innerPrefix + members + linePrefix + closeBracket;
  if (Array.isArray(value))
    return encloseMembers(
      "[]",
      joinMembers(value, (item) => formatJson(item, innerPrefix, indent), `,${innerPrefix}`),
    );
  if (value instanceof PyDict) {
    const formatEntry = ([key, member]: [Value, Value]): string =>
      `${formatJson(key, "", "")}:${linePrefix && " "}${formatJson(member, innerPrefix, indent)}`;
    return encloseMembers("{}", joinMembers(value.entries(), formatEntry, `,${innerPrefix}`));
  }
  if (value instanceof PyFloat) return formatFloat(value.value);
  if (typeof value === "number" || typeof value === "bigint") return formatIntRepr(value);
  if (typeof value === "string") consumeStepsForSize(value.length);
  else if (typeof value === "object" && value !== null) throw new Unsupported(`dumping a ${value.type.name} as JSON`);
  return JSON.stringify(value);
}

export function dumpModelJson(instance: ModelInstance, options: ReadonlyMap<string, Value>): string {
  const [dumpOptions, indent] = [new Map(options).set("mode", "json"), options.get("indent") ?? null];
  dumpOptions.delete("indent");
  if (indent === null) return formatJson(dumpModel(instance, dumpOptions), "", "");
  if (typeof indent !== "number" || indent < 0 || indent > MAX_INDENT_WIDTH)
    throw new Unsupported(`an indent that is not an int from 0 to ${MAX_INDENT_WIDTH}`);
  return formatJson(dumpModel(instance, dumpOptions), "\n", " ".repeat(indent));
}
