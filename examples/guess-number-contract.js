// The game of guess-number.js on the full contract, which the built-in environments use and which is the fast path.
//   rollmill check ./examples/guess-number-contract.js
//   rollmill run ./examples/guess-number-contract.js -n 1000 -a '{"highest": 50}' --format openai --out out/guesses
import { createHash } from "node:crypto";

/** @typedef {{ highest: number, budget: number, hints: string[] }} View The state that the policy can observe in the messages. */
/** @typedef {{ tool: string | null, text: string, number?: number }} Action A tool call, or a text message if `tool` is null. */

const GUESS_TOOL = {
  type: "function",
  function: {
    name: "guess",
    description: "Guess the number.",
    parameters: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
  },
};

/** Implements the rules. One instance is reused for every seed, so `restore` must reset all state. */
class GuessEpisode {
  /** @type {View} */
  view = { highest: 0, budget: 0, hints: [] };
  /** @type {string | null} */
  stopCondition = null;
  steps = 0;
  secret = 0;

  /** @param {number} highest */
  constructor(highest) {
    this.highest = highest;
  }

  /** @param {number} seed */
  reset(seed) {
    const hash = createHash("sha256").update(`guess-number ${seed}`).digest().readUInt32BE();
    this.restore({ secret: 1 + (hash % this.highest), highest: this.highest });
  }

  /** @param {{ secret: number, highest: number }} task */
  restore({ secret, highest }) {
    this.secret = secret;
    this.stopCondition = null;
    this.steps = 0;
    Object.assign(this.view, { highest, budget: Math.ceil(Math.log2(highest + 1)), hints: [] });
  }

  /** @param {Action} action */
  step({ tool, number }) {
    if (tool === null) this.stopCondition ??= "gave_up";
    if (this.stopCondition !== null) return void this.view.hints.push("over");
    if (number === undefined) this.view.hints.push("call guess with an integer number");
    else this.view.hints.push(number < this.secret ? "higher" : number > this.secret ? "lower" : "right");
    this.steps++;
    if (number === this.secret) this.stopCondition = "found";
    else if (this.steps === this.view.budget) this.stopCondition = "out_of_guesses";
  }

  endTurn() {}

  /** @param {Float64Array} scores @param {number} offset */
  score(scores, offset) {
    scores.set([Number(this.stopCondition === "found"), this.steps], offset);
  }

  /** @param {import("rollmill").TextWriter} out */
  writeTask(out) {
    out.json({ secret: this.secret, highest: this.view.highest });
  }
}

/** @type {import("rollmill").ChatCodec<View, Action>} */
const chat = {
  tools: [GUESS_TOOL],
  writeUser: (view, out) => out.text(`Find my number, from 1 to ${view.highest}, in ${view.budget} guesses.`),
  toolName: (action) => action.tool,
  writeAction: (action, out) => out.text(action.text),
  writeFeedback: (view, out) => out.text(view.hints.at(-1)),
  parseText: (text) => ({ tool: null, text }),
  parseCall(tool, text) {
    try {
      const { number } = JSON.parse(text);
      return tool === "guess" && Number.isInteger(number) ? { tool, text, number } : { tool, text };
    } catch {
      return { tool, text };
    }
  },
};

/** Halves the range with each guess. @type {import("rollmill").Policy<View, Action>} */
const bisectionPolicy = {
  act({ highest, hints }) {
    let [low, high] = [1, highest];
    for (const hint of hints) {
      if (hint === "higher") low = ((low + high) >> 1) + 1;
      else high = ((low + high) >> 1) - 1;
    }
    return chat.parseCall("guess", JSON.stringify({ number: (low + high) >> 1 }));
  },
};

/** @param {{ highest?: number }} args The JSON given with -a. */
export default function createEnvironment({ highest = 100, ...unknownArgs }) {
  if (Object.keys(unknownArgs).length > 0)
    throw new Error(`unknown argument ${Object.keys(unknownArgs)[0]}; use highest`);
  if (!Number.isInteger(highest) || highest < 1 || highest > 1e6) throw new Error("highest must be from 1 to 1000000");
  return {
    id: "guess-number",
    version: 1,
    args: { highest },
    metrics: ["guesses"],
    chat,
    policies: { oracle: { create: () => bisectionPolicy } },
    createEpisode: () => new GuessEpisode(highest),
  };
}
