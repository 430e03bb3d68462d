import type { Message } from "../../core/messages.ts";
import { type TextRole, Transcript } from "../../core/transcript.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import { MessageTemplateCache, PLACEHOLDER } from "./message-templates.ts";

interface MessageTemplate {
  prefix: Uint8Array;
  suffix: Uint8Array;
}

/** The marker bytes of a type: the fix marker, which embeds a short length, and the marker of a 16-bit length. */
const TYPE_MARKERS = {
  text: { fixMarker: 0xa0, fixLimit: 32, marker16: 0xda },
  list: { fixMarker: 0x90, fixLimit: 16, marker16: 0xdc },
};

/**
 * Returns the shortest msgpack header for a string of `length` bytes or a list of `length` items, as msgpackr writes
 * it.
 */
export function encodeLengthHeader(type: keyof typeof TYPE_MARKERS, length: number): number[] {
  const { fixMarker, fixLimit, marker16 } = TYPE_MARKERS[type];
  if (length < fixLimit) return [fixMarker | length];
  if (length < 0x100 && type === "text") return [0xd9, length];
  return length < 0x10000
    ? [marker16, length >> 8, length]
    : [marker16 + 1, length >> 24, length >> 16, length >> 8, length];
}

/** Writes an episode's messages as consecutive msgpack maps. msgpackr encodes everything except the text lengths. */
export class MsgpackTranscript extends Transcript {
  private readonly templates: MessageTemplateCache<MessageTemplate>;
  private template: MessageTemplate;
  private replyTemplate: MessageTemplate;
  private textStart = 0;

  constructor(
    private readonly out: TextWriter,
    private readonly pack: (value: unknown) => Buffer,
  ) {
    super();
    const placeholder = Buffer.from(pack(PLACEHOLDER));
    this.templates = new MessageTemplateCache((message) => {
      const bytes = Buffer.from(pack(message));
      const offset = bytes.lastIndexOf(placeholder);
      return { prefix: bytes.subarray(0, offset), suffix: bytes.subarray(offset + placeholder.length) };
    });
    this.template = this.replyTemplate = this.templates.byRole.user;
  }

  protected encodeMessage(message: Message): void {
    this.out.raw(this.pack(message));
  }

  openMessage(role: TextRole): TextWriter {
    return this.openTemplate(this.templates.byRole[role]);
  }

  protected encodeCallStart(toolName: string, callNumber: number): TextWriter {
    const callTemplates = this.templates.getCallTemplates(toolName, callNumber);
    this.replyTemplate = callTemplates[1];
    return this.openTemplate(callTemplates[0]);
  }

  openReply(): TextWriter {
    return this.openTemplate(this.replyTemplate);
  }

  protected encodeMessageEnd(): void {
    const { out, textStart } = this;
    out.setDepth(0).insert(textStart, encodeLengthHeader("text", out.length - textStart));
    if (this.template.suffix.length > 0) out.raw(this.template.suffix);
  }

  private openTemplate(template: MessageTemplate): TextWriter {
    this.template = template;
    this.textStart = this.out.raw(template.prefix).length;
    return this.out;
  }
}
