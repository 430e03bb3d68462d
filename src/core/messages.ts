// The message types of the OpenAI Chat Completions API.

export interface Tool {
  type: "function";
  function: { name: string; description: string; parameters: Record<string, unknown> };
}

/** Members that a provider adds, such as signatures. They are stored unchanged, and sent back in later requests. */
export type ProviderFields = Record<string, unknown>;

export interface ToolCall extends ProviderFields {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface PromptMessage {
  role: "system" | "user";
  content: string;
}

export interface AssistantMessage extends ProviderFields {
  role: "assistant";
  content: string;
  /**
   * The provider's content array, if it contains more than plain text. `content` is then its text without reasoning.
   */
  content_parts?: unknown[];
  tool_calls?: ToolCall[];
  reasoning?: string;
  reasoning_content?: string;
  /** OpenRouter's field. It contains signatures that some models require in later requests. */
  reasoning_details?: unknown[];
}

export interface ToolMessage {
  role: "tool";
  tool_call_id: string;
  content: string;
}

export type Message = PromptMessage | AssistantMessage | ToolMessage;

/** Nine alphanumeric characters is the only id format that every chat template accepts. */
function formatCallId(callNumber: number): string {
  return `call${String(callNumber).padStart(5, "0")}`;
}

const CACHED_CALL_IDS = Array.from({ length: 64 }, (_, callNumber) => formatCallId(callNumber));

/** Returns the id of an episode's nth tool call. */
export function getCallId(callNumber: number): string {
  return CACHED_CALL_IDS[callNumber] ?? formatCallId(callNumber);
}
