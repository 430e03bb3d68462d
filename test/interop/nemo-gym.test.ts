import { expect, test } from "vitest";
import { writeTempFile } from "../support/files.ts";
import { runPythonScript } from "../support/python.ts";
import { createCallMessage, createEpisodeScript, createNemoGymRows, startServer } from "../support/server.ts";

test("NeMo Gym's agent and environment server get the in-process reward, with or without trainer_key", async () => {
  const envArgs = { curriculum_tier: 0 };
  // The server allows two sessions, so a leaked session fails a later rollout.
  const { url } = await startServer("pdf-form-fill", "--max-sessions", 2);
  const [row] = await createNemoGymRows("pdf-form-fill", "-n", 1, "-a", JSON.stringify(envArgs));
  const { trainer_key: _, ...keylessRow } = row;
  const { calls: solverCalls, session } = await createEpisodeScript(0, { envArgs });
  const forgedBody = JSON.stringify({ task: { seed: 1 }, response: {}, resources_session_id: "guess" });
  const routeNames = ["seed_session", "x/../verify", "../../close_session", "ng-rollout/0-0/reset"];
  const calls = [...solverCalls.slice(0, 3), ...routeNames.map((name) => [name, forgedBody])];
  for (const [name, text] of calls) session.send(createCallMessage(name, text));
  session.send({ content: "Finished." });
  const { reward, metrics } = session.result();
  expect(reward).toBe(0.5);

  const planPath = writeTempFile(JSON.stringify({ url, rows: [row, keylessRow], calls }), "plan.json");
  expect(await runPythonScript("nemo-gym", "nemo_gym_rollouts.py", planPath)).toMatchObject(
    Array(4).fill({ reward, ...metrics }),
  );
});
