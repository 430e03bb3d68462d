import type { Message } from "../../core/messages.ts";
import { createCallMessage, createReplyMessage } from "../../core/transcript.ts";

/**
 * The placeholder of a message's text. It is a JSON object, so that it is preserved by a dialect that parses arguments.
 */
export const PLACEHOLDER = '{"rollmill hole":0}';
const MAX_CACHED_CALLS = 256;
const MAX_CACHED_TOOLS = 32;

type CallTemplates<Template> = [call: Template, reply: Template];

/** Caches message templates. A template is a message in some format's encoding, with a placeholder for its text. */
export class MessageTemplateCache<Template> {
  readonly byRole: Record<"system" | "user" | "assistant", Template>;
  private readonly templatesByTool = new Map<string, (CallTemplates<Template> | null)[]>();

  /** `toolName` is set for a tool's reply. */
  constructor(private readonly createTemplate: (message: Message, toolName: string) => Template) {
    const [system, user, assistant] = (["system", "user", "assistant"] as const).map((role) =>
      createTemplate({ role, content: PLACEHOLDER }, ""),
    );
    this.byRole = { system, user, assistant };
  }

  /** Returns the templates of an episode's nth call and of its reply. */
  getCallTemplates(toolName: string, callNumber: number): CallTemplates<Template> {
    let templatesByCallNumber = this.templatesByTool.get(toolName);
    const cachedTemplates = templatesByCallNumber?.[callNumber];
    if (cachedTemplates) return cachedTemplates;
    const templates: CallTemplates<Template> = [
      this.createTemplate(createCallMessage(callNumber, toolName, PLACEHOLDER), ""),
      this.createTemplate(createReplyMessage(callNumber, PLACEHOLDER), toolName),
    ];
    if (!templatesByCallNumber && this.templatesByTool.size < MAX_CACHED_TOOLS) {
      templatesByCallNumber = Array.from({ length: MAX_CACHED_CALLS }, () => null);
      this.templatesByTool.set(toolName, templatesByCallNumber);
    }
    if (templatesByCallNumber && callNumber < MAX_CACHED_CALLS) templatesByCallNumber[callNumber] = templates;
    return templates;
  }
}
