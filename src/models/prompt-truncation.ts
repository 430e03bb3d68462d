// Uses the reported token counts to detect a server that silently truncates a prompt, as Ollama does. A count also
// decreases if it excludes cached tokens, if a chat template strips reasoning, or if a router changes the tokenizer. A
// false positive would lower a model's reward, so each rule excludes those causes.
import { isObject } from "../core/arguments.ts";
import type { Message } from "../core/messages.ts";
import { removeCallFields } from "../core/provider-fields.ts";

/** The prompt token counts that a response reports. */
export interface PromptTokenCount {
  tokens: number;
  /** Prompt tokens read from the cache. Providers differ in whether `tokens` includes `cachedTokens`. */
  cachedTokens: number;
  /** The provider that a router chose. */
  provider: unknown;
  isOllama: boolean;
}

interface PromptSample extends PromptTokenCount {
  /** The request's length in characters. */
  length: number;
  /** The number of reasoning characters in the request, which a chat template may strip. */
  reasoningLength: number;
}

/** Context sizes are multiples of this. */
const CONTEXT_SIZE_MULTIPLE = 512;
const MIN_CONTEXT_TOKENS = 1024;
/** The largest factor by which tokens per character may differ between parts of one conversation. */
const DENSITY_MARGIN = 1.5;
/** The tokenizers that serve one model name differ by less than this factor. */
const TOKENIZER_MARGIN = 1.25;
const INLINE_REASONING_PATTERN = /^[\s\S]*<\/(?:\w+:)?(?:think|thinking|thought)>/;

function measureReasoning(message: Message): number {
  if (message.role !== "assistant") return 0;
  const { role, content, tool_calls: calls } = message;
  const visibleMessage = {
    role,
    content: content.replace(INLINE_REASONING_PATTERN, ""),
    tool_calls: calls?.map(removeCallFields),
  };
  return JSON.stringify(message).length - JSON.stringify(visibleMessage).length;
}

function getVisibleLength({ length, reasoningLength }: PromptSample): number {
  return length - reasoningLength;
}

/** Whether the token count is at most that of `earlierSample` minus `strippedTokens`, with and without the cached tokens. */
function hasStalled(currentSample: PromptSample, earlierSample: PromptSample, strippedTokens: number): boolean {
  const tokenGrowth = currentSample.tokens + strippedTokens - earlierSample.tokens;
  return tokenGrowth <= 0 && tokenGrowth + currentSample.cachedTokens - earlierSample.cachedTokens <= 0;
}

export function readPromptCount(completion: Record<string, unknown>): PromptTokenCount {
  const usage = isObject(completion.usage) ? completion.usage : {};
  const details = isObject(usage.prompt_tokens_details) ? usage.prompt_tokens_details : {};
  const cacheCounts = Object.entries({ ...usage, ...details }).filter(([name]) => /cache(?!_miss)/.test(name));
  return {
    tokens: Number(usage.prompt_tokens) || 0,
    cachedTokens: cacheCounts.reduce((sum, [, count]) => sum + (Number(count) || 0), 0),
    provider: completion.provider,
    isOllama: completion.system_fingerprint === "fp_ollama",
  };
}

/** Tracks the prompt token counts of one episode's requests. */
export class TruncationDetector {
  private firstSample: PromptSample | undefined;
  private previousSample!: PromptSample;
  private peakSample!: PromptSample;
  private stallsSincePeak = 0;
  /**
   * Whether a count has grown with the full history. A constant count, or one that excludes cached tokens, does not.
   */
  private isCumulative = false;
  private measuredMessageCount = 0;
  private reasoningLength = 0;

  /** Call this for each successful request, in order. Returns whether the server truncated its prompt. */
  checkRequest(messages: readonly Message[], requestLength: number, promptCount: PromptTokenCount): boolean {
    for (const message of messages.slice(this.measuredMessageCount)) this.reasoningLength += measureReasoning(message);
    this.measuredMessageCount = messages.length;
    if (promptCount.tokens <= 0) return false;
    const currentSample = { ...promptCount, length: requestLength, reasoningLength: this.reasoningLength };
    if (this.firstSample === undefined || currentSample.provider !== this.firstSample.provider) {
      this.firstSample = this.previousSample = this.peakSample = currentSample;
      this.isCumulative = false;
      this.stallsSincePeak = 0;
      return false;
    }
    if (hasStalled(currentSample, this.previousSample, 0)) this.stallsSincePeak++;
    const isTruncated = this.isTruncated(currentSample, messages.at(-1)?.role === "user");
    if (currentSample.tokens > this.peakSample.tokens) {
      const expectedTokens =
        (this.firstSample.tokens * getVisibleLength(currentSample)) / getVisibleLength(this.firstSample);
      this.isCumulative ||= currentSample.tokens >= 0.9 * expectedTokens;
      this.peakSample = currentSample;
      this.stallsSincePeak = 0;
    }
    this.previousSample = currentSample;
    return isTruncated;
  }

  private isTruncated(currentSample: PromptSample, startsUserTurn: boolean): boolean {
    const { previousSample, peakSample } = this;
    const { tokens } = currentSample;
    if (!hasStalled(currentSample, previousSample, 0)) return false;
    const isUnchanged = tokens === previousSample.tokens;
    if (isUnchanged && tokens >= MIN_CONTEXT_TOKENS && tokens % CONTEXT_SIZE_MULTIPLE === 0) return true;
    // A count that excludes cached tokens covers little more than the new messages.
    const estimatedNewTokens =
      ((currentSample.length - previousSample.length) * peakSample.tokens) / getVisibleLength(peakSample);
    const exceedsNewMessages = tokens > DENSITY_MARGIN * estimatedNewTokens;
    // A token has at least one character, so `reasoningLength` bounds the tokens that a template can strip.
    if (currentSample.isOllama) {
      // Ollama's templates strip reasoning only when a user message follows it.
      const strippedTokens = startsUserTurn ? previousSample.reasoningLength : 0;
      return (this.isCumulative || exceedsNewMessages) && hasStalled(currentSample, previousSample, strippedTokens);
    }
    if (!this.isCumulative || !exceedsNewMessages || tokens < peakSample.tokens / 2) return false;
    if (isUnchanged && previousSample.reasoningLength === 0) return true;
    const hasOutgrownPeak = getVisibleLength(currentSample) >= TOKENIZER_MARGIN * getVisibleLength(peakSample);
    return (
      this.stallsSincePeak >= 2 && hasOutgrownPeak && hasStalled(currentSample, peakSample, peakSample.reasoningLength)
    );
  }
}
