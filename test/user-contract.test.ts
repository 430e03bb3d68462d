import { expect, test } from "vitest";
import { checkEnvironment, runToRecord } from "../src/engine/contract-check.ts";
import { planRun } from "../src/engine/plan/run-plan.ts";
import { createEnvironment } from "../src/envs/loader/registry.ts";
import { loadPolicyModule, openEnvironment } from "../src/envs/loader/user-modules.ts";
import { loadEnvironment } from "../src/index.ts";
import { PolicyRunner } from "../src/rollout/policy-runner.ts";
import { Session } from "../src/rollout/session.ts";
import { writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { createUserModule } from "./support/user-modules.ts";

useInlinePools();

const openVariant = (statements) => openEnvironment(createUserModule(statements), {});
const getFailures = (environment) => checkEnvironment(environment, [0, 1]).flatMap(({ failure }) => failure ?? []);

const METHODS = Object.entries({
  episode: ["reset", "step", "endTurn", "score", "writeTask"],
  chat: ["writeSystem", "writeUser", "writeAction", "writeFeedback", "toolName", "parseCall"],
  policy: ["act", "reset"],
}).flatMap(([owner, names]) => names.map((name) => [owner, name]));

test.each(METHODS)("%s.%s must be synchronous", async (owner, name) => {
  await expect(openVariant(`${owner}.${name} = async () => {}`).then(getFailures)).rejects.toThrow(
    `${name} must be a synchronous function`,
  );
  const environment = await openVariant(`${owner}.${name} = () => Promise.reject(new Error("unhandled"))`);
  expect(getFailures(environment)[0]).toContain(`${name}() returned a promise`);
});

test.each([
  ["environment.shardExamples = 0", "shardExamples must be an integer of at least 1, got 0"],
  ["environment.examples = 5", "examples must be an object"],
  ["environment.examples = { train: '5' }", "examples.train must be an integer"],
  ["environment.cleanSuccess = 'reward>=1'", "cleanSuccess must be an array of strings"],
  ["environment.sourceArgs = 'highest'", "sourceArgs must be an array of strings"],
  ["environment.args = Promise.resolve({})", "args must be an object that is not a promise"],
  ["environment.dataset = {}", "needs dataset.summary"],
  ["environment.metrics = ['reward']", "metrics must be distinct names"],
  ["environment.policies.oracle = policy", "the oracle policy needs create"],
  ["environment.policies.oracle.create = async () => policy", "create must be a synchronous function"],
  ["environment.createEpisode = () => Promise.resolve(episode)", "createEpisode() returned a promise"],
  ["environment.createEpisode = () => episode", "must return a new episode"],
  ["chat.writeSystem = 'Be brief.'", "writeSystem must be a function"],
  ["chat.tools = [{ name: 'guess' }]", "needs tools.0.function"],
  ["episode.step = function* () {}", "step must be a synchronous function"],
])("a module with %s does not load", async (statements, message) => {
  await expect(openVariant(statements)).rejects.toThrow(message);
});

test.each([
  ["chat.writeUser = () => 'Guess.'", "writeUser() returned a string"],
  ["chat.writeUser = (view, out) => out.text('')", "writeUser() wrote an empty prompt"],
  ["chat.writeFeedback = () => {}", "writeFeedback() wrote nothing"],
  ["chat.writeFeedback = (view, out) => out.text(5)", "out.text() takes a string, got 5"],
  ["chat.writeUser = (view, out) => { out.text('Guess'); return ' it.' }", "writeUser() returned a string"],
  ["chat.toolName = () => {}", "toolName() must return a string or null"],
  ["episode.writeTask = () => ({ secret: 1 })", "writeTask() wrote nothing"],
  ["episode.writeTask = (out) => out.text('{secret: 1}')", "writeTask() must write one JSON value"],
  ["episode.score = () => 1", "its return value is ignored"],
  ["episode.score = (out, offset) => { out[offset] = 1 }", "must write guesses to out[offset + 1]"],
  ["episode.reset = () => { episode.stopCondition = undefined }", "must be null after reset(), got undefined"],
  ["episode.endTurn = () => { episode.stopCondition = true }", "must be null or a non-empty string, got true"],
  ["episode.endTurn = () => { episode.steps = 0.5 }", "steps must be an integer"],
  ["policy.act = () => {}", "act() returned undefined"],
  ["policy.mistake = true", "mistake must be a string or null"],
])("an episode with %s fails", async (statements, message) => {
  expect(getFailures(await openVariant(statements))[0]).toContain(message);
});

test("restore must be synchronous", async () => {
  const environment = await openVariant("episode.restore = () => Promise.reject(new Error('unhandled'))");
  expect(() => environment.createEpisode().restore({})).toThrow("restore() returned a promise");
});

test("an episode that never ends fails at the turn limit", async () => {
  const runner = new PolicyRunner(await openVariant("episode.step = () => {}"), "oracle");
  expect(() => runner.run()).toThrow("stopCondition is still null after 20000 turns");
});

test("a score is never carried over from the previous episode", async () => {
  const statements = "episode.score = (out) => { if (!episode.wasScored) out.fill(1); episode.wasScored = true }";
  const runner = new PolicyRunner(await openVariant(statements), "oracle");
  runner.run();
  expect(() => runner.run()).toThrow("score() must write reward to out[offset + 0]");
});

test("empty feedback and an indented task are valid", async () => {
  const environment = await openVariant(`chat.writeFeedback = (view, out) => out.text("");
    episode.writeTask = (out) => out.text(JSON.stringify({ secret: episode.secret, highest: 100 }, null, 2))`);
  expect(getFailures(environment)).toEqual([]);
});

test("text from a write method that throws does not reach the next session", async () => {
  const environment = await createEnvironment("pdf-form-fill", {});
  const episode = environment.createEpisode();
  episode.reset(0);
  const expected = new Session(environment, episode).messages;
  const writeUser = (_view, writer) => {
    writer.enterString().text("partial");
    throw new Error("failed");
  };
  expect(() => new Session({ ...environment, chat: { ...environment.chat, writeUser } }, episode)).toThrow("failed");
  expect(new Session(environment, episode).messages).toEqual(expected);
});

test("a session whose step has thrown has no score", async () => {
  const environment = await loadEnvironment(createUserModule("episode.step = () => { throw new Error('no verdict') }"));
  const session = environment.start(0);
  expect(() => session.send("answer")).toThrow("no verdict");
  expect(() => session.result()).toThrow("no verdict");
});

test("shardExamples sets the size of a shard", async () => {
  const { job } = await planRun({ env: createUserModule("environment.shardExamples = 8") });
  expect(job.spec.shard_examples).toBe(8);
});

test("a class instance retains every member, and its oracle receives the unwrapped episode", async () => {
  const modulePath = writeTempFile(
    `import create from "${createUserModule("")}";
    const base = create({});
    class Codec {
      #prompt = "Guess.";
      writeUser(view, out) { out.text(this.#prompt) }
      toolsOfTask() { return [this.#prompt] }
    }
    const { writeUser, ...inherited } = base.chat;
    Object.assign(Codec.prototype, inherited);
    class Game {
      #base = base;
      id = "game"; version = 1; metrics = base.metrics; chat = new Codec();
      policies = { oracle: { create: (args, episode) => ({ act: () => ({ tool: "guess", number: episode.secret, text: '{"number":' + episode.secret + "}" }) }) } };
      get shardExamples() { return 3 }
      getBaseId() { return this.#base.id }
      createEpisode() { return this.#base.createEpisode() }
    }
    export default () => new Game();`,
    "class.mjs",
  );
  const environment = await openEnvironment(modulePath, {});
  expect(getFailures(environment)).toEqual([]);
  expect(runToRecord(new PolicyRunner(environment, "oracle"), 0)).toMatchObject({ reward: 1, metrics: { guesses: 1 } });
  expect([environment.shardExamples, environment.getBaseId(), environment.chat.toolsOfTask()]).toEqual([
    3,
    "guess-number",
    ["Guess."],
  ]);
});

test("a policy module's reset must be synchronous", async () => {
  const modulePath = writeTempFile("export default () => ({ act: () => 'text', async reset() {} })", "policy.mjs");
  await expect(loadPolicyModule(modulePath, {})).rejects.toThrow("reset must be a synchronous function");
});
