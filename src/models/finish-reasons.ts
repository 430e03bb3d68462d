// The finish reasons of OpenAI, Anthropic, Gemini, Mistral, Cohere, Bedrock, DeepSeek, Z.ai, Together, TGI and vLLM.
import { isObject } from "../core/arguments.ts";

const FINISH_REASONS_BY_KIND = {
  /** The model ended its reply. */
  stop: ["stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"],
  /** The model ended its reply with a tool call. */
  toolCall: ["tool_calls", "tool_call", "tool_use", "function_call"],
  /** The server truncated the reply at the token limit, or because it was repetitive. */
  tokenLimit: ["length", "max_tokens", "max_output_tokens", "max_completion_tokens", "repetition"],
  /** The prompt and the reply filled the context. */
  contextLimit: ["model_length", "model_context_window_exceeded", "context_length_exceeded", "error_limit"],
  /** The provider's content filter blocked the reply. */
  filter: [
    ...["content_filter", "content_filtered", "refusal", "sensitive", "error_toxic", "guardrail_intervened"],
    ...["safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "escalation"],
    ...["image_safety", "image_prohibited_content", "image_recitation", "jailbreak", "model_armor"],
  ],
  /** The provider did not deliver the complete reply. A retry may succeed. */
  failure: [
    ...["error", "network_error", "abort", "aborted", "cancelled", "user_cancel", "timeout", "server_timeout"],
    ...["insufficient_system_resource", "other", "finish_reason_unspecified", "pause_turn", "compaction"],
    ...["function_call_filter", "malformed_function_call", "malformed_response", "unexpected_tool_call"],
    ...["too_many_tool_calls", "missing_thought_signature", "schema_enforcement_failed"],
  ],
};

export interface FinishReason {
  kind: keyof typeof FINISH_REASONS_BY_KIND | "absent" | "unknown";
  /** The raw value from the response. */
  value: unknown;
}

const KINDS_BY_FINISH_REASON = new Map(
  Object.entries(FINISH_REASONS_BY_KIND).flatMap(([kind, names]) =>
    names.map((name) => [name, kind as FinishReason["kind"]]),
  ),
);

function classifyReason(value: unknown): FinishReason {
  if ((value ?? "") === "") return { kind: "absent", value };
  // Gemini appends its own reason, as in "content_filter: RECITATION".
  const name = typeof value === "string" ? value.split(":")[0].trim().toLowerCase() : "";
  return { kind: KINDS_BY_FINISH_REASON.get(name) ?? "unknown", value };
}

function isNormalStop({ kind }: FinishReason): boolean {
  return kind === "stop" || kind === "toolCall" || kind === "absent";
}

/**
 * OpenRouter and LiteLLM can report a provider's failure as "stop", with the provider's reason in
 * `native_finish_reason`.
 */
export function readFinishReason(choice: Record<string, unknown>): FinishReason {
  const reason = classifyReason(choice.finish_reason);
  const routerFields = isObject(choice.provider_specific_fields) ? choice.provider_specific_fields : {};
  const nativeReason = classifyReason(choice.native_finish_reason ?? routerFields.native_finish_reason);
  return isNormalStop(reason) && !isNormalStop(nativeReason) && nativeReason.kind !== "unknown" ? nativeReason : reason;
}
