import { TextWriter } from "../../encoding/text-writer.ts";
import { createRecord } from "./create-record.ts";
import type { Format } from "./format.ts";
import { JSONL_FORMAT } from "./jsonl.ts";
import { encodeLengthHeader, MsgpackTranscript } from "./msgpack-transcript.ts";
import { RowStream } from "./row-stream.ts";

/** The key "messages" and an empty list. It is not valid UTF-8, so it cannot occur inside a string. */
const EMPTY_MESSAGES_BYTES = Buffer.from("\xa8messages\x90", "latin1");

/** Records as plain msgpack maps, one after another. */
export const MSGPACK_FORMAT: Format = {
  ...JSONL_FORMAT,
  extension: "msgpack",
  async createEncoder(context) {
    const { Packr } = await import("msgpackr/pack");
    // Record extensions are specific to msgpackr, and no other library reads them.
    const packr = new Packr({ useRecords: false });
    const taskWriter = new TextWriter();
    return new RowStream((out) => {
      const transcript = new MsgpackTranscript(out, (value) => packr.pack(value));
      return (rollout) => {
        const start = out.length;
        rollout.run(transcript);
        rollout.writeTask(taskWriter);
        const { mistakes, messageCount } = transcript;
        const record = createRecord(context, rollout, { messages: [], mistakes }, JSON.parse(taskWriter.takeText()));
        // Beyond 32 bits a number would be written as a float.
        const bytes = packr.pack(record.seed < 2 ** 32 ? record : { ...record, seed: BigInt(record.seed) });
        // The messages are already written, so the rest of the record is inserted before them and appended after them.
        const listOffset = bytes.indexOf(EMPTY_MESSAGES_BYTES) + EMPTY_MESSAGES_BYTES.length - 1;
        out.insert(start, encodeLengthHeader("list", messageCount)).insert(start, bytes.subarray(0, listOffset));
        out.raw(bytes.subarray(listOffset + 1));
        return messageCount;
      };
    });
  },
};
