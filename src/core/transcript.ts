import { TextWriter } from "../encoding/text-writer.ts";
import { getCallId, type Message } from "./messages.ts";
import type { Mistake } from "./record.ts";

export type TextRole = "system" | "user" | "assistant";

/**
 * Receives an episode's messages, and counts them, their tool calls and their mistakes. A subclass supplies only the
 * encoding. A message is either added as an object, or opened, written by a chat codec and closed, which lets a format
 * skip building the object. Both ways give the same result.
 */
export abstract class Transcript {
  /** Reallocated for each episode, so a record may retain a reference to it. */
  mistakes: Mistake[] = [];
  messageCount = 0;
  callCount = 0;

  begin(): void {
    this.messageCount = 0;
    this.callCount = 0;
    this.mistakes = [];
  }

  /** Appends `message`. `mistake` is its mistake kind, or null. */
  add(message: Message, mistake: string | null = null): void {
    if (mistake !== null) this.mistakes.push({ message: this.messageCount, kind: mistake });
    if (message.role === "assistant") this.callCount += message.tool_calls?.length ?? 0;
    this.encodeMessage(message, mistake !== null);
    this.messageCount++;
  }

  /** The caller must write a JSON object on one line. */
  openCall(toolName: string): TextWriter {
    return this.encodeCallStart(toolName, ++this.callCount);
  }

  /** Closes the message that was opened last. */
  close(): void {
    this.encodeMessageEnd();
    this.messageCount++;
  }

  end(): void {}

  abstract openMessage(role: TextRole): TextWriter;
  /** Opens the reply to the call that was opened last. */
  abstract openReply(): TextWriter;
  protected abstract encodeMessage(message: Message, isMistake: boolean): void;
  protected abstract encodeCallStart(toolName: string, callNumber: number): TextWriter;
  protected abstract encodeMessageEnd(): void;
}

export function createCallMessage(callNumber: number, name: string, argumentsText: string): Message {
  const call = { id: getCallId(callNumber), type: "function", function: { name, arguments: argumentsText } } as const;
  return { role: "assistant", content: "", tool_calls: [call] };
}

export function createReplyMessage(callNumber: number, content: string): Message {
  return { role: "tool", tool_call_id: getCallId(callNumber), content };
}

/** A transcript as message objects. The arrays are reallocated for each episode, so a caller may retain them. */
export class MessageList extends Transcript {
  messages: Message[] = [];
  private readonly out = new TextWriter();
  private openedKind: TextRole | "call" | "reply" = "user";
  private toolName = "";

  override begin(): void {
    super.begin();
    this.messages = [];
  }

  openMessage(role: TextRole): TextWriter {
    this.openedKind = role;
    return this.out;
  }

  openReply(): TextWriter {
    this.openedKind = "reply";
    return this.out;
  }

  protected encodeMessage(message: Message): void {
    this.messages.push(message);
  }

  protected encodeCallStart(toolName: string): TextWriter {
    this.openedKind = "call";
    this.toolName = toolName;
    return this.out;
  }

  protected encodeMessageEnd(): void {
    const { openedKind, callCount, messages } = this;
    const content = this.out.takeText();
    if (openedKind === "call") messages.push(createCallMessage(callCount, this.toolName, content));
    else messages.push(openedKind === "reply" ? createReplyMessage(callCount, content) : { role: openedKind, content });
  }
}
