import type { ChatPolicy, Environment } from "../core/environment.ts";
import type { Mistake } from "../core/record.ts";
import type { Transcript } from "../core/transcript.ts";
import { addFailedTurns } from "./failed-turns.ts";
import { BasePolicyRunner } from "./policy-runner.ts";
import { Session } from "./session.ts";
import { writeMessages } from "./stored-rollout.ts";

/** Runs a user's policy, which reads and writes chat messages as a model does. */
export class ChatPolicyRunner extends BasePolicyRunner {
  constructor(
    environment: Environment,
    policy: string,
    private readonly actor: ChatPolicy,
  ) {
    super(environment, policy);
  }

  protected runEpisode(transcript: Transcript | null): void {
    const { actor } = this;
    this.begin(actor);
    const session = new Session(this.environment, this.episode);
    const view = { messages: session.messages, tools: session.tools };
    const mistakes: Mistake[] = [];
    while (!session.done) {
      const reply = actor.act(view);
      if (actor.mistake) mistakes.push({ message: session.messages.length, kind: actor.mistake });
      session.send(reply);
    }
    this.finish();
    const { messages } = session;
    const allMistakes = addFailedTurns(this.environment.chat, { messages, mistakes }, this.isClean(this.scores));
    if (transcript !== null) writeMessages(messages, allMistakes, transcript);
    this.hasMistakes = allMistakes.length > 0;
  }
}
