// Recognises the errors with which servers report that a prompt exceeds the model's context window.

/** These patterns indicate an overflow with any HTTP status, because gateways often change the status to 500 or 502. */
const OVERFLOW_PATTERNS = [
  /context_length_exceeded|exceed_context_size|context_?window_?exceeded|request_too_large/i,
  /max(?:imum|\.)? (?:model|allowed|prompt|input|sequence|context) (?:token )?(?:length|limit)/i,
  /(?:exceeds?|(?:longer|greater|larger) than) (?:[\w']+ ){0,4}context (?:length|size|window|limit)/i,
  /(?:prompt|input)[ _](?:is |was )?too[ _]long|too many (?:input )?tokens|token limit exceeded/i,
  /exceed(?:s|ed)? (?:the )?(?:configured limit|model token limit|max(?:imum)? (?:length|number of tokens))/i,
  /(?:input|prompt) token count.{0,80}exceeds|reduce the length of the messages/i,
  // Text Generation Inference and Together.
  /`inputs` (?:tokens \+ `max_new_tokens` must be|must have less than)/i,
  // Cerebras, Alibaba, Bedrock and Gemini.
  /current length is \d+ while limit is|range of input length should be|prompt: length|payload size exceeds/i,
];
/**
 * This pattern applies only to 4xx responses. In a 5xx response it can refer to memory or a cache that requests share.
 */
const CLIENT_ERROR_PATTERN = /context[ _](?:length|size|window|limit|overflow)|max_model_len|max_seq_len|length limit/i;
/** Groq reports its token rate limit with a 413, and Bedrock with "Too many tokens, please wait". */
const RATE_LIMIT_PATTERN = /rate[ _]?limit|per (?:min|hour|day)|quota|throttl|please wait/i;

/** `errorText` contains the error's code, type and message. */
export function isContextOverflow(status: number, errorText: string): boolean {
  if (status === 429 || RATE_LIMIT_PATTERN.test(errorText)) return false;
  const isClientError = status >= 400 && status < 500;
  return (
    OVERFLOW_PATTERNS.some((pattern) => pattern.test(errorText)) ||
    (isClientError && CLIENT_ERROR_PATTERN.test(errorText))
  );
}
