import type { Rollout } from "../../core/rollout.ts";
import { TextWriter } from "../../encoding/text-writer.ts";
import type { Format } from "./format.ts";
import { JsonTranscript } from "./json-transcript.ts";
import { RowStream } from "./row-stream.ts";
import { getRowSuffix, getToolColumns, TRL_DIALECT } from "./sft.ts";

/** The encoded messages of one side of a preference pair. */
class PairSide {
  readonly transcript = new JsonTranscript(new TextWriter(), { dialect: TRL_DIALECT, endsOnAssistant: true });
  private bytes: Buffer = Buffer.alloc(0);

  encode(rollout: Rollout): void {
    rollout.run(this.transcript);
    this.bytes = this.transcript.out.takeBytes();
  }

  /** Returns the bytes of the messages from `startIndex` up to `endIndex`, separated by commas. */
  getMessageBytes(startIndex: number, endIndex: number = this.transcript.messageCount): Buffer {
    const { endOffsets } = this.transcript;
    return this.bytes.subarray(startIndex === 0 ? 1 : endOffsets[startIndex - 1] + 1, endOffsets[endIndex - 1]);
  }
}

/** Returns the index of the first assistant message in which the two rollouts differ. */
function findDivergenceIndex(chosen: PairSide, rejected: PairSide): number {
  const lastIndex = Math.min(chosen.transcript.messageCount, rejected.transcript.messageCount) - 1;
  let index = 0;
  while (
    index < lastIndex &&
    chosen.getMessageBytes(index, index + 1).equals(rejected.getMessageBytes(index, index + 1))
  )
    index++;
  while (index > 1 && !chosen.transcript.isAssistant[index]) index--;
  return index;
}

/** Preference pairs. The common prefix of two rollouts is the prompt, so the loss applies only where they differ. */
export const DPO_FORMAT: Format = {
  extension: "jsonl",
  purpose: "preference",
  getColumns: (context) => ({ prompt: ["json"], chosen: ["json"], rejected: ["json"], ...getToolColumns(context) }),
  createEncoder: () =>
    new RowStream((out) => {
      const [chosen, rejected] = [new PairSide(), new PairSide()];
      return (chosenRollout, getRejected) => {
        const rowSuffix = getRowSuffix(chosenRollout);
        chosen.encode(chosenRollout);
        rejected.encode((getRejected as () => Rollout)());
        const divergenceIndex = findDivergenceIndex(chosen, rejected);
        out.text('{"prompt":[').raw(chosen.getMessageBytes(0, divergenceIndex));
        out.text('],"chosen":[').raw(chosen.getMessageBytes(divergenceIndex));
        out.text('],"rejected":[').raw(rejected.getMessageBytes(divergenceIndex));
        out.text("]").put(rowSuffix);
        return chosen.transcript.messageCount + rejected.transcript.messageCount - divergenceIndex;
      };
    }),
};
