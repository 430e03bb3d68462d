import { createEncodedStrings } from "../../encoding/encoded-string.ts";
import { type Format, getMetricColumns } from "./format.ts";
import { IDENTITY_DIALECT, JsonTranscript } from "./json-transcript.ts";
import { getModelColumns, IDENTITY_COLUMNS, MISTAKE_COLUMNS, RecordWriter, writeMistakes } from "./record-writer.ts";
import { RowStream } from "./row-stream.ts";

const JSON_FRAGMENTS = createEncodedStrings({ messages: ',"messages":', end: "}\n" });

/** One `EpisodeRecord` per line. */
export const JSONL_FORMAT: Format = {
  extension: "jsonl",
  purpose: "records",
  getColumns: (context) => ({
    ...IDENTITY_COLUMNS,
    messages: ["json"],
    ...MISTAKE_COLUMNS,
    reward: "float64",
    metrics: getMetricColumns(context),
    stop_condition: "string",
    ...getModelColumns(context),
    task: "json",
  }),
  createEncoder: (context) =>
    new RowStream((out) => {
      const recordWriter = new RecordWriter(context, out);
      const transcript = new JsonTranscript(out, { dialect: IDENTITY_DIALECT });
      return (rollout) => {
        recordWriter.writeIdentity(rollout);
        out.put(JSON_FRAGMENTS.messages);
        rollout.run(transcript);
        writeMistakes(transcript);
        recordWriter.writeResult(rollout);
        recordWriter.writeTask(rollout);
        out.put(JSON_FRAGMENTS.end);
        return transcript.messageCount;
      };
    }),
};
