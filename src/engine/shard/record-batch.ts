// Transfers records from a worker to the calling thread. Their text is one byte array with a table of segments, because
// the calling thread is the bottleneck, and slicing bytes is several times faster than parsing JSON or msgpack maps.
import type { Message } from "../../core/messages.ts";
import type { EpisodeRecord } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { createCallMessage, createReplyMessage, type TextRole, Transcript } from "../../core/transcript.ts";
import { TextWriter } from "../../encoding/text-writer.ts";
import { createRecord } from "../../store/formats/create-record.ts";
import type { RowContext, RowSink } from "../../store/formats/format.ts";

export interface RecordBatch {
  /** The records without their messages and tasks. */
  records: EpisodeRecord[];
  text: Uint8Array;
  /**
   * Two 32-bit integers for each segment of `text`: its kind and its end offset. A record's last segment is its task.
   */
  segments: Uint8Array;
  toolNames: string[];
}

const ROLES = ["system", "user", "assistant"] as const;
// A segment's kind is an index in ROLES, one of these constants, or FIRST_TOOL_KIND plus an index in `toolNames`.
const [REPLY_KIND, JSON_MESSAGE_KIND, TASK_KIND, FIRST_TOOL_KIND] = [3, 4, 5, 6];

export class BatchWriter extends Transcript implements RowSink {
  rowBytes = 0;
  private readonly out = new TextWriter();
  private readonly records: EpisodeRecord[] = [];
  private readonly segments: number[] = [];
  private readonly toolNames: string[] = [];

  constructor(private readonly context: RowContext) {
    super();
  }

  get rowMessages(): number {
    return this.messageCount;
  }

  addRow(rollout: Rollout): void {
    const start = this.out.length;
    rollout.run(this);
    rollout.writeTask(this.out);
    this.segments.push(TASK_KIND, this.out.length);
    this.rowBytes = this.out.length - start;
    this.records.push(createRecord(this.context, rollout, { messages: [], mistakes: this.mistakes }, null));
  }

  undoRow(): void {
    this.records.pop();
    this.segments.length -= 2 * (this.rowMessages + 1);
    this.out.length -= this.rowBytes;
  }

  /** The batch is valid until the next row is added. */
  takeBatch(): RecordBatch {
    const segments = new Uint8Array(Uint32Array.from(this.segments.splice(0)).buffer);
    return {
      records: this.records.splice(0),
      text: this.out.takeBytes(),
      segments,
      toolNames: this.toolNames.splice(0),
    };
  }

  protected encodeMessage(message: Message): void {
    this.openSegment(JSON_MESSAGE_KIND).json(message);
    this.encodeMessageEnd();
  }

  openMessage(role: TextRole): TextWriter {
    return this.openSegment(ROLES.indexOf(role));
  }

  protected encodeCallStart(toolName: string): TextWriter {
    if (!this.toolNames.includes(toolName)) this.toolNames.push(toolName);
    return this.openSegment(FIRST_TOOL_KIND + this.toolNames.indexOf(toolName));
  }

  openReply(): TextWriter {
    return this.openSegment(REPLY_KIND);
  }

  protected encodeMessageEnd(): void {
    this.segments.push(this.out.length);
  }

  private openSegment(kind: number): TextWriter {
    this.segments.push(kind);
    return this.out;
  }
}

/** Builds each record lazily, so that it can be garbage-collected as soon as it has been consumed. */
export function* decodeRecords(batch: RecordBatch | undefined): Generator<EpisodeRecord> {
  if (batch === undefined) return;
  const text = Buffer.from(batch.text.buffer, batch.text.byteOffset, batch.text.length);
  const segments = new Uint32Array(new Uint8Array(batch.segments).buffer);
  let messages: Message[] = [];
  let [recordIndex, callCount] = [0, 0];
  for (let index = 0; index < segments.length; index += 2) {
    const kind = segments[index];
    const content = text.toString("utf8", index === 0 ? 0 : segments[index - 1], segments[index + 1]);
    if (kind >= FIRST_TOOL_KIND)
      messages.push(createCallMessage(++callCount, batch.toolNames[kind - FIRST_TOOL_KIND], content));
    else if (kind === REPLY_KIND) messages.push(createReplyMessage(callCount, content));
    else if (kind < REPLY_KIND) messages.push({ role: ROLES[kind], content });
    else if (kind === JSON_MESSAGE_KIND) {
      const message = JSON.parse(content);
      callCount += message.tool_calls?.length ?? 0;
      messages.push(message);
    } else {
      yield { ...batch.records[recordIndex++], messages, task: JSON.parse(content) };
      messages = [];
      callCount = 0;
    }
  }
}
