import type { Message } from "../../core/messages.ts";
import { type TextRole, Transcript } from "../../core/transcript.ts";
import { createEncodedStrings, EncodedString } from "../../encoding/encoded-string.ts";
import { escapeText, type TextWriter } from "../../encoding/text-writer.ts";
import { MessageTemplateCache, PLACEHOLDER } from "./message-templates.ts";

export interface MessageContext {
  isMistake: boolean;
  /** For a tool's reply, the name of the tool. */
  toolName: string;
}

/** Converts a message to a format's JSON shape. It is the only definition of that shape. */
export type Dialect = (message: Message, context: MessageContext) => unknown;

export const IDENTITY_DIALECT: Dialect = (message) => message;

/** A message in a dialect's shape, split at the placeholder of its text. `depth` counts the enclosing JSON strings. */
interface MessageTemplate {
  prefix: EncodedString;
  /** `prefix` preceded by a comma, which saves a copy for most messages. */
  commaAndPrefix: EncodedString;
  depth: number;
  suffix: EncodedString;
}

const JSON_FRAGMENTS = createEncodedStrings({ start: "[", comma: ",", end: "]" });

export interface TranscriptOptions {
  dialect: Dialect;
  /** Omits the messages after the last assistant message. */
  endsOnAssistant?: boolean;
  /** Replaces the comma before the first assistant message. */
  afterPrompt?: string;
}

/** Writes an episode's messages as a JSON array, in a format's dialect. */
export class JsonTranscript extends Transcript {
  /** For each of the first `messageCount` messages, its end offset in the writer and whether the assistant sent it. */
  readonly endOffsets: number[] = [];
  readonly isAssistant: boolean[] = [];
  private isInPrompt = true;
  private template: MessageTemplate;
  private replyTemplate: MessageTemplate;
  private readonly toolNames = new Map<string, string>();
  private readonly afterPrompt: EncodedString;
  private readonly templates: MessageTemplateCache<MessageTemplate>;

  constructor(
    readonly out: TextWriter,
    private readonly options: TranscriptOptions,
  ) {
    super();
    this.templates = new MessageTemplateCache((message, toolName) => this.createTemplate(message, toolName));
    this.template = this.replyTemplate = this.templates.byRole.user;
    this.afterPrompt = new EncodedString(options.afterPrompt ?? ",");
  }

  override begin(): void {
    super.begin();
    this.isInPrompt = true;
    if (this.toolNames.size > 0) this.toolNames.clear();
  }

  protected encodeMessage(message: Message, isMistake: boolean): void {
    for (const call of (message.role === "assistant" && message.tool_calls) || [])
      this.toolNames.set(call.id, call.function.name);
    const toolName = message.role === "tool" ? (this.toolNames.get(message.tool_call_id) ?? "") : "";
    this.out.put(this.takeSeparator(message.role === "assistant"));
    this.out.json(this.options.dialect(message, { isMistake, toolName }));
    this.endOffsets[this.messageCount] = this.out.length;
  }

  openMessage(role: TextRole): TextWriter {
    return this.openTemplate(this.templates.byRole[role], role === "assistant");
  }

  protected encodeCallStart(toolName: string, callNumber: number): TextWriter {
    const callTemplates = this.templates.getCallTemplates(toolName, callNumber);
    this.replyTemplate = callTemplates[1];
    return this.openTemplate(callTemplates[0], true);
  }

  openReply(): TextWriter {
    return this.openTemplate(this.replyTemplate, false);
  }

  protected encodeMessageEnd(): void {
    this.out.setDepth(0).put(this.template.suffix);
    this.endOffsets[this.messageCount] = this.out.length;
  }

  override end(): void {
    if (this.options.endsOnAssistant && !this.isInPrompt) {
      while (!this.isAssistant[this.messageCount - 1]) this.messageCount--;
      this.out.length = this.endOffsets[this.messageCount - 1];
    }
    // `afterPrompt` is written even if there is no assistant message.
    if (this.isInPrompt && this.options.afterPrompt) this.out.put(this.afterPrompt);
    this.out.put(JSON_FRAGMENTS.end);
  }

  /** Returns the separator that precedes the next message. */
  private takeSeparator(isAssistant: boolean): EncodedString {
    const endsPrompt = isAssistant && this.isInPrompt;
    if (endsPrompt) this.isInPrompt = false;
    this.isAssistant[this.messageCount] = isAssistant;
    return this.messageCount === 0 ? JSON_FRAGMENTS.start : endsPrompt ? this.afterPrompt : JSON_FRAGMENTS.comma;
  }

  private openTemplate(template: MessageTemplate, isAssistant: boolean): TextWriter {
    const { out } = this;
    const separator = this.takeSeparator(isAssistant);
    this.template = template;
    if (separator === JSON_FRAGMENTS.comma) out.put(template.commaAndPrefix);
    else out.put(separator).put(template.prefix);
    return out.setDepth(template.depth);
  }

  private createTemplate(message: Message, toolName: string): MessageTemplate {
    const text = JSON.stringify(this.options.dialect(message, { isMistake: false, toolName }));
    const depth = [0, 1, 2].findIndex((depth) => text.includes(escapeText(PLACEHOLDER, depth)));
    const [prefix, suffix] = text.split(escapeText(PLACEHOLDER, depth));
    return {
      prefix: new EncodedString(prefix),
      commaAndPrefix: new EncodedString(`,${prefix}`),
      depth,
      suffix: new EncodedString(suffix),
    };
  }
}
