import * as v from "valibot";
import type { ChatCodec } from "../../../core/environment.ts";
import { quoteValue } from "../../../core/errors.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import { captureText } from "./capture-text.ts";
import { createObjectSchema, type ModuleContract, SYNC_FUNCTION_SCHEMA } from "./module-contract.ts";

const CODEC_SCHEMA = createObjectSchema({
  tools: v.array(createObjectSchema({ function: createObjectSchema({ name: v.string("a string") }) }), "an array"),
  ...v.entriesFromList(
    ["writeUser", "toolName", "writeAction", "writeFeedback", "parseCall", "parseText"],
    SYNC_FUNCTION_SCHEMA,
  ),
  ...v.entriesFromList(
    ["writeSystem", "toolsOfTask", "isFailedTurn", "createViewReader"],
    v.nullish(SYNC_FUNCTION_SCHEMA),
  ),
});

type WriteMethod = Extract<keyof ChatCodec, `write${string}`>;

/** Returns a codec that delegates to `source`, and throws if a call violates the `ChatCodec` contract. */
export function validateCodec(contract: ModuleContract, source: ChatCodec): ChatCodec {
  contract.checkMembers("chat codec", CODEC_SCHEMA, source);
  const wrapWriteMethod = (method: WriteMethod): ChatCodec["writeUser"] => {
    const write: (value: unknown, writer: TextWriter) => unknown = (source[method] as ChatCodec["writeUser"]).bind(
      source,
    );
    return (value, writer) => {
      const startLength = writer.length;
      const result = contract.requireSync(method, write(value, writer));
      if (writer.length > startLength && typeof result !== "string") return;
      // `captureText` copies the text, so it repeats the call only if `write` wrote nothing or returned a string.
      writer.length = startLength;
      const text = captureText(contract, method, (captureWriter) => write(value, captureWriter));
      if (text === "" && method === "writeUser") throw contract.createError("writeUser() wrote an empty prompt");
      writer.text(text);
    };
  };
  return {
    ...contract.copyMembers(source),
    ...(source.writeSystem && { writeSystem: wrapWriteMethod("writeSystem") }),
    writeUser: wrapWriteMethod("writeUser"),
    writeAction: wrapWriteMethod("writeAction"),
    writeFeedback: wrapWriteMethod("writeFeedback"),
    toolName(action) {
      const name = contract.requireSync("toolName", source.toolName(action));
      if (name === null || typeof name === "string") return name;
      throw contract.createError(`toolName() must return a string or null, got ${quoteValue(name)}`);
    },
  };
}
