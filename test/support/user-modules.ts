import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeTempFile } from "./files.ts";

/**
 * Writes a variant of the example environment and returns its path. `statements` modifies `environment`, `chat`,
 * `policy` or `episode`. It runs once for the environment, and again for each episode.
 */
export function createUserModule(statements) {
  return writeTempFile(
    `import create from "${pathToFileURL(resolve("examples/guess-number-contract.js"))}";
    export default (args) => {
      const base = create(args);
      const chat = { ...base.chat };
      const policy = { ...base.policies.oracle.create() };
      const environment = { ...base, chat, policies: { oracle: { create: () => policy } }, createEpisode };
      function createEpisode() {
        const episode = base.createEpisode();
        ${statements};
        return episode;
      }
      createEpisode();
      return environment;
    };`,
    "env.mjs",
  );
}
