import type { Policy } from "../../core/environment.ts";
import { quoteValue, RunError } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";
import { type DefinedAction, type DefinedView, requireSyncResult } from "./defined-episode.ts";
import type { ScriptedPolicy } from "./definition.ts";
import { createRandomSource } from "./random-source.ts";

/** Runs a definition's generator function as a `Policy`. */
export class GeneratorPolicy implements Policy<DefinedView, DefinedAction> {
  private readonly random = new Random();
  private readonly randomSource = createRandomSource(this.random);
  private generator: ReturnType<ScriptedPolicy<unknown>> | null = null;

  constructor(
    private readonly name: string,
    private readonly script: ScriptedPolicy<unknown>,
  ) {}

  reset(seed: number): void {
    this.random.seed(seed);
    this.generator = null;
  }

  act({ taskJson, prompt, reply }: DefinedView): DefinedAction {
    const { name } = this;
    this.generator ??= requireSyncResult(
      name,
      this.script({ task: JSON.parse(taskJson), prompt, random: this.randomSource }),
    );
    if (typeof this.generator === "string") return { tool: null, text: this.generator };
    if (typeof this.generator?.next !== "function")
      throw new RunError(`the ${name} policy must be a generator function or return a string`);
    const { done, value } = requireSyncResult(name, this.generator.next(reply));
    if (done) return { tool: null, text: value ?? "" };
    if (typeof value?.tool !== "string")
      throw new RunError(`the ${name} policy must yield { tool, arguments }, got ${quoteValue(value)}`);
    return { tool: value.tool, text: JSON.stringify(value.arguments ?? {}) };
  }
}
