// Find a hidden number from "higher" and "lower".
//   rollmill run ./examples/guess-number.js -n 1000 -a '{"highest": 50}' --format openai --out out/guesses
import { defineEnvironment } from "rollmill";

export default defineEnvironment({
  id: "guess-number",
  version: 2,
  args: { highest: { type: "integer", minimum: 1, maximum: 1_000_000, default: 100 } },
  generateTask: (random, { highest }) => ({ highest, secret: random.nextIntInRange(1, highest) }),
  prompt: ({ highest }) => `Find my number, from 1 to ${highest}, in ${Math.ceil(Math.log2(highest + 1))} guesses.`,
  maxToolCalls: ({ highest }) => Math.ceil(Math.log2(highest + 1)),
  tools: {
    guess: {
      description: "Guess the number.",
      parameters: { type: "object", properties: { number: { type: "integer" } }, required: ["number"] },
      handler({ number }, episode) {
        if (number !== episode.task.secret) return number < episode.task.secret ? "higher" : "lower";
        episode.finish("found");
        return "right";
      },
    },
  },
  score: (episode) => episode.stopCondition === "found",
  metrics: { guesses: (episode) => episode.toolCallCount },
  policies: {
    *oracle({ task }) {
      for (let [low, high] = [1, task.highest]; ;) {
        const number = (low + high) >> 1;
        const hint = yield { tool: "guess", arguments: { number } };
        if (hint === "higher") low = number + 1;
        else high = number - 1;
      }
    },
  },
});
