// The raw syntax of tool calls and of reasoning, which a server with the right parsers removes from a reply's text.

const TOOL_CALL_MARKERS = [
  // Hermes, Qwen, GLM, Hunyuan, Jamba, MiniMax, Seed, LongCat and Nemotron.
  /<\/?(?:\w+[:_])?(?:tool_calls?|TOOLCALL|function_calls?)>/,
  // Llama, Kimi, Granite, Phi, LFM and Gemma 4.
  /<\|(?:python_tag|python_start|\/?tool_call\w*)\|?>|<tool_call\|>/,
  // Qwen's XML, Llama's custom tools and the invoke syntax.
  /<function=[\w.-]+>|<invoke name=/,
  // Mistral.
  /\[TOOL_CALLS\]/,
  // DeepSeek.
  /<[｜|](?:tool▁calls?▁begin|DSML)[｜|]/,
  // gpt-oss, with or without its special tokens.
  /<\|call\|>|(?:commentary|analysis|assistant) ?to=functions\./,
  // Gemma 3 and FunctionGemma.
  /```tool_(?:code|call)|<start_function_call>/,
  // Command, InternLM and Phi-4-mini.
  /<\|(?:START_ACTION|action_start)\|>|\bfunctools\[\{/,
];

const REASONING_MARKERS = [
  // Qwen, DeepSeek, GLM, Seed and Gemini.
  /<\/?(?:\w+:)?(?:think|thinking|thought)>/,
  // Mistral, Kimi and Command.
  /\[\/?THINK\]|◁\/?think▷|<\|(?:START|END)_THINKING\|>/,
  // gpt-oss, with or without its special tokens, and Gemma 4.
  /<\|channel\|>(?:analysis|final)|assistantfinal|<\|channel>thought/,
];

function joinPatterns(patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}

/** The keys are those under which a summary counts the matches. */
export const UNPARSED_MARKERS = {
  "<tool_call>": joinPatterns(TOOL_CALL_MARKERS),
  "<think>": joinPatterns(REASONING_MARKERS),
};
