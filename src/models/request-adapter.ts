// Rewrites requests for an endpoint whose error names a parameter or a field that it rejects.
import { isObject } from "../core/arguments.ts";
import type { Message, ProviderFields } from "../core/messages.ts";
import { getCallFields, getMessageFields } from "../core/provider-fields.ts";
import type { ChatRequest } from "./request.ts";

const UNSUPPORTED_PATTERN =
  /unsupported|not (?:supported|permitted|allowed)|extra_forbidden|unrecognized|unknown (?:field|name|param)|additional propert/i;
const MAX_TOKENS_UNSUPPORTED_PATTERN = /max_tokens\W+is (?:not |un)supported|unsupported_parameter \w+ max_tokens/i;
/**
 * Matches a name that is quoted, ends a path or contains an underscore, except a key of a request that the error
 * echoes.
 */
const FIELD_NAME_PATTERN = /(?:(?<=[.'"`])\w+|\w*_\w+)\b(?!\\?['"]:)/g;

/** Yields each object in `messages` that can have provider fields, with the names of those fields. */
function* listFieldOwners(messages: readonly Message[]): Generator<[ProviderFields, string[]]> {
  for (const message of messages) {
    if (message.role !== "assistant") continue;
    yield [message, Object.keys(getMessageFields(message))];
    for (const call of message.tool_calls ?? []) {
      const { function: functionFields, ...fields } = getCallFields(call);
      yield [call, Object.keys(fields)];
      if (isObject(functionFields)) yield [call.function, Object.keys(functionFields)];
    }
  }
}

/** Shared by all the episodes of a worker. Each rewrite is added once, so resending until none applies terminates. */
export class RequestAdapter {
  private tokenLimitRename: { from: string; to: string } | undefined;
  /** Fields that the endpoint returns in a reply but rejects in a request. */
  private readonly rejectedFields = new Set<string>();

  adaptRequest(body: string): string {
    const { tokenLimitRename: rename, rejectedFields } = this;
    if (rename === undefined && rejectedFields.size === 0) return body;
    const request: ChatRequest = JSON.parse(body);
    if (rename) {
      request[rename.to] ??= request[rename.from];
      delete request[rename.from];
    }
    for (const [owner, names] of listFieldOwners(request.messages))
      for (const name of names) if (rejectedFields.has(name)) delete owner[name];
    return JSON.stringify(request);
  }

  /**
   * Adds the rewrites indicated by `errorText`, the endpoint's validation error for `body`. Returns whether they change
   * `body`.
   */
  addRewritesFromError(body: string, errorText: string): boolean {
    const request: ChatRequest = JSON.parse(body);
    const isUnsupported = UNSUPPORTED_PATTERN.test(errorText);
    const mentionsMaxCompletionTokens = errorText.includes("max_completion_tokens");
    if ("max_tokens" in request && (mentionsMaxCompletionTokens || MAX_TOKENS_UNSUPPORTED_PATTERN.test(errorText)))
      this.tokenLimitRename ??= { from: "max_tokens", to: "max_completion_tokens" };
    else if ("max_completion_tokens" in request && mentionsMaxCompletionTokens && isUnsupported)
      this.tokenLimitRename ??= { from: "max_completion_tokens", to: "max_tokens" };
    if (isUnsupported) {
      const quotedNames = new Set(errorText.match(FIELD_NAME_PATTERN));
      for (const [, names] of listFieldOwners(request.messages))
        for (const name of names) if (quotedNames.has(name)) this.rejectedFields.add(name);
    }
    return this.adaptRequest(body) !== body;
  }
}
