// Tests runs through a real Redis server, with workers in separate processes.

import { spawn } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import {
  countShards,
  createEnvOptions,
  createTempDirectory,
  readRows,
  snapshotDirectory,
  spawnCli,
  spawnCliForJson,
  spawnCliSync,
  WAITING_POLICY,
  writeTempFile,
} from "../support/files.ts";
import { createScriptedModel, sendResponse, startModelServer } from "../support/model-server.ts";
import { startRedis } from "../support/redis.ts";
import { waitUntil } from "../support/until.ts";

const FORM_ENV = "pdf-form-fill";

async function startWorker(redis, ...flags) {
  const worker = spawnCli("worker", "--queue", redis.url, "--workers", 1, ...flags);
  onTestFailed(() => console.log(worker.output.stderr));
  await worker.waitForStderr("waiting for runs");
  return worker;
}

/** Sends SIGSTOP to a worker while it has a file open whose path contains `pathFragment`. */
async function suspendMidShard({ child }, pathFragment) {
  const hasOpenFile = () =>
    readdirSync(`/proc/${child.pid}/fd`).some((descriptor) => {
      try {
        return readlinkSync(`/proc/${child.pid}/fd/${descriptor}`).includes(pathFragment);
      } catch {
        return false;
      }
    });
  for (;;) {
    await waitUntil(hasOpenFile);
    child.kill("SIGSTOP");
    await sleep(20);
    if (hasOpenFile()) return;
    child.kill("SIGCONT");
  }
}

async function expectSuccess(command) {
  const { status, stdout, stderr } = await command.exited;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const THROTTLED_RUN_ARGS = ["run", FORM_ENV, "--policy", `noisy=255,${WAITING_POLICY}`, "-a", '{"curriculum_tier":1}'];
/** Starts a worker that takes at least 250 ms per shard of THROTTLED_RUN_ARGS, regardless of machine speed. */
const startThrottledWorker = (redis) =>
  startWorker(redis, "--module", WAITING_POLICY, createEnvOptions({ PAUSE_MS: 16 }));

// Retried once, because in rare cases the resumed worker stops responding, so `workers` is 1. The cause is unknown.
test("the output is byte-identical after a killed worker, a suspended worker, two Redis restarts and a killed coordinator", {
  retry: 1,
}, async () => {
  const redis = await startRedis("--appendonly", "yes");
  const workers = await Promise.all([redis, redis, redis].map(startThrottledWorker));
  const [outputDirectory, referenceDirectory] = [createTempDirectory(), createTempDirectory()];
  const command = [...THROTTLED_RUN_ARGS, "-n", 56 * 4096 + 7, "--filter", "reward<0.93"];
  const startCoordinator = () =>
    spawnCli(...command, "--out", outputDirectory, "--queue", redis.url, "--lock-seconds", 2, "--json");
  const waitForProgress = async () => {
    const initialCount = countShards(outputDirectory);
    await waitUntil(() => countShards(outputDirectory) >= initialCount + 3);
  };
  const firstCoordinator = startCoordinator();
  onTestFailed(() => console.log(firstCoordinator.output.stderr));
  await waitForProgress();

  await suspendMidShard(workers[0], ".writing.");
  workers[0].child.kill("SIGKILL");
  await suspendMidShard(workers[1], ".writing.");
  // The two workers held early shards, so a contiguous sequence of files shows that the third worker has reclaimed
  // them.
  const targetShardIndex = countShards(outputDirectory) + 6;
  await waitUntil(
    () =>
      readdirSync(join(outputDirectory, "data"))[targetShardIndex] ===
      `part-${String(targetShardIndex).padStart(5, "0")}.jsonl`,
  );
  workers[1].child.kill("SIGCONT");
  await waitForProgress();

  await redis.killProcess();
  await firstCoordinator.waitForStderr("is unreachable");
  await redis.startProcess();
  await waitForProgress();
  await waitForProgress();

  await redis.killProcess();
  redis.deleteData();
  await redis.startProcess();
  await waitForProgress();
  await waitForProgress();

  firstCoordinator.child.kill("SIGKILL");
  await firstCoordinator.exited;
  const storedShardCount = countShards(outputDirectory);
  expect(storedShardCount).toBeLessThan(56);
  const report = await expectSuccess(startCoordinator());
  const referenceReport = spawnCliForJson(...command, "--out", referenceDirectory);
  expect(report).toMatchObject({
    episodes: referenceReport.episodes,
    reward: referenceReport.reward,
    resumed_episodes: storedShardCount * 4096,
    workers: 2,
  });
  expect(snapshotDirectory(outputDirectory)).toEqual(snapshotDirectory(referenceDirectory));
  expect(spawnCliSync("verify", outputDirectory).status).toBe(0);
  console.log(`${countShards(outputDirectory)} shards, ${storedShardCount} of them before the coordinator was killed`);
});

test("workers can join late and exit immediately, a run without --out succeeds, and Redis is empty afterwards", async () => {
  const redis = await startRedis();
  const command = [...THROTTLED_RUN_ARGS, "-n", 12 * 4096];
  const coordinator = spawnCli(...command, "--queue", redis.url, "--lock-seconds", 600, "--json");
  await waitUntil(() => redis.runCommand("keys", "*:wait") !== "");
  const departingWorker = await startThrottledWorker(redis);
  // After the worker completes a shard, it holds the lock on the next one.
  await waitUntil(() =>
    redis.runCommand("xrange", redis.runCommand("keys", "*:events"), "-", "+").includes("completed"),
  );
  departingWorker.child.kill("SIGTERM");
  expect((await departingWorker.exited).status).toBe(0);
  await startThrottledWorker(redis);
  const { episodes, reward, metrics, stop_conditions } = spawnCliForJson(...command);
  expect(await expectSuccess(coordinator)).toMatchObject({ episodes, reward, metrics, stop_conditions });
  await waitUntil(() => redis.runCommand("keys", "*") === "");
});

test("a worker that cannot execute a run logs the reason, reports it to the coordinator, and takes no shard", async () => {
  const redis = await startRedis();
  const [coordinatorDirectory, workerDirectory] = [createTempDirectory(), createTempDirectory()];
  const createRow = (name) =>
    JSON.stringify({
      prompt: "Reply.",
      verification_info: {
        pydantic_config: `from pydantic import BaseModel\nclass M(BaseModel):\n    ${name}: int = 0\n`,
        model_name: "M",
      },
    });
  const createPolicySource = (text) => `export default () => ({ act: () => ({ content: ${JSON.stringify(text)} }) });`;
  for (const [directory, name] of [
    [coordinatorDirectory, "a"],
    [workerDirectory, "b"],
  ]) {
    writeFileSync(join(directory, "rows.jsonl"), createRow(name));
    writeFileSync(join(directory, "other.mjs"), createPolicySource(name));
    writeFileSync(join(directory, "empty.mjs"), createPolicySource("{}"));
    writeFileSync(
      join(directory, "unnamed.mjs"),
      `${directory === workerDirectory ? 'process.stderr.write("LOADED");' : ""}${createPolicySource("")}`,
    );
  }
  const worker = await startWorker(redis, "--module", "other.mjs", "--module", "empty.mjs", { cwd: workerDirectory });
  async function expectRejection(reason, flags, modifyDescriptor) {
    if (modifyDescriptor) worker.child.kill("SIGSTOP");
    const coordinator = spawnCli("run", ...flags, "--queue", redis.url, { cwd: coordinatorDirectory });
    if (modifyDescriptor) {
      // Simulates the descriptor of a coordinator with different code or a different file system.
      await waitUntil(() => redis.runCommand("keys", "rollmill:notice:*") !== "");
      const descriptor = JSON.parse(redis.runCommand("get", redis.runCommand("keys", "rollmill:notice:*")));
      redis.runCommand("set", "rollmill:notice:0", JSON.stringify(modifyDescriptor(descriptor)));
      redis.runCommand("sadd", "rollmill:runs", "0");
      coordinator.child.kill("SIGTERM");
      await coordinator.exited;
      worker.child.kill("SIGCONT");
    }
    await waitUntil(
      () => worker.output.stderr.includes(reason) && (modifyDescriptor || coordinator.output.stderr.includes(reason)),
    );
    if (modifyDescriptor) redis.runCommand("del", "rollmill:notice:0");
    coordinator.child.kill("SIGTERM");
    await coordinator.exited;
    await waitUntil(() => redis.runCommand("smembers", "rollmill:runs") === "");
  }
  await expectRejection("the worker's rows.jsonl has the digest", [
    "pydantic-adherence",
    "-a",
    '{"dataset_name":"rows.jsonl"}',
    "--policy",
    "./empty.mjs",
  ]);
  await expectRejection("the worker's other.mjs differs", [FORM_ENV, "--policy", "./other.mjs"]);
  await expectRejection("was not started with --module unnamed.mjs", [FORM_ENV, "--policy", "./unnamed.mjs"]);
  await expectRejection(
    "the worker has version 2 of pdf-form-fill, and the coordinator 3",
    [FORM_ENV],
    (descriptor) => ({
      ...descriptor,
      spec: { ...descriptor.spec, env_version: 3 },
    }),
  );
  await expectRejection("the worker has no environment", [FORM_ENV], (descriptor) => ({
    ...descriptor,
    spec: { ...descriptor.spec, env: "./unnamed.mjs" },
  }));
  await expectRejection("the worker cannot find this run in", [FORM_ENV, "--out", "a"], (descriptor) => ({
    ...descriptor,
    claim: descriptor.claim.replace(coordinatorDirectory, workerDirectory),
  }));
  await expectRejection("the worker cannot write to the coordinator's", [FORM_ENV, "--out", "b"], (descriptor) => {
    mkdirSync(join(workerDirectory, "b"));
    copyFileSync(join(coordinatorDirectory, "b/manifest.json"), join(workerDirectory, "b/manifest.json"));
    return { ...descriptor, claim: descriptor.claim.replace(coordinatorDirectory, workerDirectory) };
  });
  expect(worker.output.stderr).not.toMatch(/joined|LOADED/);
  expect(
    (
      await expectSuccess(
        spawnCli("run", FORM_ENV, "--policy", "./empty.mjs", "--queue", redis.url, "--json", {
          cwd: coordinatorDirectory,
        }),
      )
    ).episodes,
  ).toBe(64);
});

test("eval retains its logged turns after the same faults, and its API key is never sent to Redis", async () => {
  const API_KEY = "sk-only-the-workers-know-this";
  const settings = { envArgs: { curriculum_tier: 0 }, examples: 60 };
  const { getCompletion } = await createScriptedModel(settings);
  const authorizationHeaders = new Set();
  let delayMs = 0;
  const server = await startModelServer(async (body, _, request) => {
    authorizationHeaders.add(request.headers.authorization);
    await sleep(delayMs);
    return getCompletion(body);
  });
  const redis = await startRedis();
  let redisTraffic = "";
  function startRedisMonitor() {
    const child = spawn("redis-cli", ["-p", String(redis.port), "monitor"]);
    child.stdout.on("data", (text) => {
      redisTraffic += text;
    });
    onTestFinished(() => void child.kill());
  }
  startRedisMonitor();
  const keyOptions = createEnvOptions({ MODEL_KEY: API_KEY });
  const command = [
    "eval",
    FORM_ENV,
    "-a",
    JSON.stringify(settings.envArgs),
    "-n",
    60,
    "-r",
    64,
    "-c",
    16,
    "-m",
    "m",
    "-b",
    server.url,
    "-k",
    "MODEL_KEY",
    "--json",
  ];
  const [outputDirectory, referenceDirectory] = [createTempDirectory(), createTempDirectory()];
  await expectSuccess(spawnCli(...command, "--out", referenceDirectory, keyOptions));
  const requiredRequestCount = server.requestCount;

  // The delay ensures that every fault is injected before the run ends.
  delayMs = 25;
  const unconfiguredWorker = await startWorker(redis, keyOptions);
  const startConfiguredWorker = () => startWorker(redis, "-b", server.url, "-k", "MODEL_KEY", keyOptions);
  const workers = await Promise.all([startConfiguredWorker(), startConfiguredWorker(), startConfiguredWorker()]);
  const startCoordinator = () =>
    spawnCli(...command, "--out", outputDirectory, "--queue", redis.url, "--lock-seconds", 2);
  const waitForProgress = async () => {
    const initialCount = server.requestCount;
    await waitUntil(() => server.requestCount > initialCount + requiredRequestCount / 20);
  };
  const firstCoordinator = startCoordinator();
  onTestFailed(() => console.log(firstCoordinator.output.stderr));
  await waitForProgress();
  await suspendMidShard(workers[0], "attempts");
  workers[0].child.kill("SIGKILL");
  await suspendMidShard(workers[1], "attempts");
  await sleep(3500);
  workers[1].child.kill("SIGCONT");
  await waitForProgress();
  await redis.killProcess();
  await redis.startProcess();
  startRedisMonitor();
  await waitForProgress();
  firstCoordinator.child.kill("SIGKILL");
  await firstCoordinator.exited;
  expect(countShards(outputDirectory)).toBeLessThan(15);
  delayMs = 0;
  await expectSuccess(startCoordinator());

  expect(snapshotDirectory(join(outputDirectory, "data"))).toEqual(snapshotDirectory(join(referenceDirectory, "data")));
  expect([readRows(outputDirectory).length, spawnCliSync("verify", outputDirectory).status]).toEqual([3840, 0]);
  const repeatedRequestCount = server.requestCount - 2 * requiredRequestCount;
  console.log(`${requiredRequestCount} turns, of which ${repeatedRequestCount} were requested again`);
  // Each shard has 1/15 of the turns, and several shards were interrupted.
  expect(repeatedRequestCount).toBeLessThan(requiredRequestCount / 10);
  expect([...authorizationHeaders]).toEqual([`Bearer ${API_KEY}`]);
  expect([
    redisTraffic.includes("MODEL_KEY"),
    redisTraffic.includes(API_KEY),
    readFileSync(join(outputDirectory, "manifest.json"), "utf8").includes(API_KEY),
  ]).toEqual([true, false, false]);
  expect(unconfiguredWorker.output.stderr).toContain(`start it with -b ${server.url}/chat/completions -k MODEL_KEY`);
  expect(unconfiguredWorker.output.stderr).not.toContain("joined");
});

test("a failure on a worker, a wrong password and an unreachable Redis each stop the run with the cause", async () => {
  const redis = await startRedis("--requirepass", "right-password");
  const passwordOptions = createEnvOptions({ ROLLMILL_QUEUE_PASSWORD: "right-password" });
  const policy = writeTempFile('export default () => ({ act() { throw new Error("no idea"); } });', "broken.mjs");
  await startWorker(redis, "--module", policy, passwordOptions);
  const failedResult = await spawnCli("run", FORM_ENV, "--policy", policy, "--queue", redis.url, passwordOptions)
    .exited;
  expect(failedResult).toMatchObject({ status: 1, stderr: expect.stringMatching(/on \S+:\d+: seed 0: .*no idea/) });

  const wrongPasswordResult = await spawnCli("worker", "--queue", redis.url.replace("//", "//:wrong-password@")).exited;
  expect([
    wrongPasswordResult.status,
    /WRONGPASS/.test(wrongPasswordResult.stderr),
    wrongPasswordResult.stderr.includes("wrong-password"),
  ]).toEqual([1, true, false]);
  await redis.killProcess();
  expect(await spawnCli("run", FORM_ENV, "--queue", redis.url).exited).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("ECONNREFUSED"),
  });
});

const PASSWORD = "p@ss/w0rd";
/** The ACL in docs/many-machines.md. */
const MINIMAL_ACL = "~rollmill:* +@read +@write +@scripting +@transaction +@connection -@dangerous";

async function startAclRedis(rules = MINIMAL_ACL) {
  const redis = await startRedis();
  const setRules = (text) => expect(redis.runCommand("acl", "setuser", "mill", ...text.split(" "))).toBe("OK");
  setRules(`on >${PASSWORD} ${rules}`);
  return { ...redis, setRules, url: redis.url.replace("//", `//mill:${encodeURIComponent(PASSWORD)}@`) };
}

async function expectFailure(command, cause) {
  const { status, stderr } = await command.exited;
  expect(status, stderr).toBe(1);
  expect(stderr.trimEnd().split("\n").at(-1)).toMatch(cause);
  expect(stderr).not.toContain("w0rd");
}

test.each([
  ["the URL", `mill:${encodeURIComponent(PASSWORD)}@`, {}],
  ["the URL and the environment", "mill@", { ROLLMILL_QUEUE_PASSWORD: PASSWORD }],
  ["the environment", "", { ROLLMILL_QUEUE_USERNAME: "mill", ROLLMILL_QUEUE_PASSWORD: PASSWORD }],
])("an ACL user with credentials from %s completes a run", async (_, credentials, variables) => {
  const redis = await startAclRedis();
  redis.runCommand("acl", "setuser", "default", "off");
  const [url, outputDirectory, env] = [
    `redis://${credentials}127.0.0.1:${redis.port}`,
    createTempDirectory(),
    createEnvOptions(variables),
  ];
  const worker = await startWorker({ url }, env);
  const coordinator = spawnCli("run", FORM_ENV, "-n", 10, "--queue", url, "--out", outputDirectory, "--json", env);
  expect((await expectSuccess(coordinator)).episodes).toBe(10);
  worker.child.kill("SIGTERM");
  // On a busy machine the run is slow enough to print progress lines.
  const warnings = coordinator.output.stderr.replace(/^ *\d+% .*\n/gm, "");
  expect([(await worker.exited).status, warnings]).toEqual([0, ""]);
  const files = Object.keys(snapshotDirectory(outputDirectory)).map((name) =>
    readFileSync(join(outputDirectory, name), "utf8"),
  );
  expect([...files, coordinator.output.stdout, worker.output.stderr].join()).not.toMatch(/w0rd|NOPERM/);
});

test.each([
  ["-@scripting", /NOPERM.*eval/],
  ["resetkeys ~other:*", /NOPERM.*key/],
  ["-xadd", /can't run this command|ACL/],
])("the ACL rule %s stops the coordinator with its cause", async (rule, cause) => {
  const redis = await startAclRedis(`${MINIMAL_ACL} ${rule}`);
  await expectFailure(spawnCli("run", FORM_ENV, "-n", 10, "--queue", redis.url), cause);
});

test.each([
  ["a denied command", (redis) => redis.setRules("-@scripting -exists"), /NOPERM/],
  [
    "a changed password",
    (redis) => {
      redis.setRules("resetpass >other");
      redis.runCommand("client", "kill", "user", "mill");
    },
    /WRONGPASS/,
  ],
  ["a demotion to replica", (redis) => redis.runCommand("replicaof", "127.0.0.1", redis.port), /READONLY/],
])("%s during a run stops the coordinator and the worker", async (_, injectRedisFault, cause) => {
  const redis = await startAclRedis();
  const worker = await startThrottledWorker(redis);
  const coordinator = spawnCli(...THROTTLED_RUN_ARGS, "-n", 1e7, "--queue", redis.url);
  await worker.waitForStderr("joined");
  injectRedisFault(redis);
  await Promise.all([coordinator, worker].map((command) => expectFailure(command, cause)));
});

test("a command that only the worker's blocking connection uses stops the worker", async () => {
  const redis = await startAclRedis(`${MINIMAL_ACL} -bzpopmin`);
  const worker = await startThrottledWorker(redis);
  spawnCli(...THROTTLED_RUN_ARGS, "-n", 4096, "--queue", redis.url);
  await expectFailure(worker, /NOPERM.*bzpopmin/);
});

test.each([
  [["--cluster-enabled", "yes"], /Cluster is not supported/],
  [["--rename-command", "hello", ""], /Redis 6 or later/],
])("a server with %j is rejected at startup", async (flags, cause) => {
  const { url } = await startRedis(...flags, "--requirepass", PASSWORD);
  const env = createEnvOptions({ ROLLMILL_QUEUE_PASSWORD: PASSWORD });
  for (const command of [["worker"], ["run", FORM_ENV]])
    await expectFailure(spawnCli(...command, "--queue", url, env), cause);
});

/** Creates a policy that blocks forever in its first episode. `hasStarted` reports whether it has been called. */
function createBlockingPolicy() {
  const [policy, markerPath] = ["stuck.mjs", "begun"].map((name) => join(createTempDirectory(), name));
  const actSource = `writeFileSync(${JSON.stringify(markerPath)}, ""); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`;
  writeFileSync(policy, `import { writeFileSync } from "node:fs"; export default () => ({ act() { ${actSource} } });`);
  return { policy, hasStarted: () => existsSync(markerPath) };
}

async function waitForExitStatus({ child, exited }) {
  await waitUntil(() => child.exitCode !== null || child.signalCode !== null);
  return (await exited).status;
}

test("a signal terminates a coordinator, a busy worker and an idle worker while Redis is down", async () => {
  const redis = await startRedis();
  const { policy, hasStarted } = createBlockingPolicy();
  const workers = await Promise.all([startWorker(redis, "--module", policy), startWorker(redis)]);
  const coordinator = spawnCli("run", FORM_ENV, "--policy", policy, "--queue", redis.url);
  await waitUntil(hasStarted);
  await redis.killProcess();
  const processes = [coordinator, ...workers];
  await Promise.all(processes.map(({ waitForStderr }) => waitForStderr("is unreachable")));
  for (const { child } of processes) child.kill("SIGTERM");
  expect(await Promise.all(processes.map(waitForExitStatus))).toEqual([143, 0, 0]);
});

test("one worker's failure stops the run while another still holds an earlier shard", async () => {
  const redis = await startRedis();
  const server = await startModelServer((_, response, { headers }) => {
    if (headers.authorization === "Bearer wrong-key")
      sendResponse(response, 401, { error: { message: "unknown key" } });
  });
  const endpointFlags = ["-b", server.url, "-k", "MODEL_KEY"];
  const startWorkerWithKey = (key) => startWorker(redis, ...endpointFlags, createEnvOptions({ MODEL_KEY: key }));
  await startWorkerWithKey("right-key");
  const coordinator = spawnCli(
    "eval",
    FORM_ENV,
    "-n",
    1024,
    "-r",
    1,
    "-c",
    1,
    ...endpointFlags,
    "--out",
    createTempDirectory(),
    "--queue",
    redis.url,
  );
  await waitUntil(() => server.requestCount > 0);
  await startWorkerWithKey("wrong-key");
  expect(await waitForExitStatus(coordinator)).toBe(1);
  expect(coordinator.output.stderr).toMatch(/on \S+:\d+: .*401/);
});

test("a run warns when its last worker has been killed", async () => {
  const redis = await startRedis();
  const { policy, hasStarted } = createBlockingPolicy();
  const worker = await startWorker(redis, "--module", policy);
  const { output } = spawnCli("run", FORM_ENV, "--policy", policy, "--queue", redis.url);
  await waitUntil(() => hasStarted() && redis.runCommand("keys", "rollmill:presence:*") !== "");
  worker.child.kill("SIGKILL");
  await waitUntil(() => output.stderr !== "");
  expect(output.stderr).toContain("no worker has joined this run");
});

test("a worker leaves a run that stops while Redis is down, and executes the next one", async () => {
  const redis = await startRedis();
  const { policy, hasStarted } = createBlockingPolicy();
  const worker = await startWorker(redis, "--module", policy);
  const coordinator = spawnCli(
    "run",
    FORM_ENV,
    "--policy",
    policy,
    "--out",
    createTempDirectory(),
    "--queue",
    redis.url,
  );
  await waitUntil(hasStarted);
  // Suspends Redis first, so that it shuts down with a worker command pending.
  redis.suspendProcess();
  await sleep(1000);
  await redis.killProcess();
  coordinator.child.kill("SIGTERM");
  await worker.waitForStderr("left run");
  await redis.startProcess();
  expect(await waitForExitStatus(spawnCli("run", FORM_ENV, "--queue", redis.url))).toBe(0);
});

test("a worker that receives a signal while it starts its threads exits", async () => {
  const redis = await startRedis();
  const env = writeTempFile(
    `import create from ${JSON.stringify(resolve("examples/guess-number-contract.js"))};
    export default (args) => {
      if (process.argv.includes("worker")) process.emit("SIGTERM");
      return create(args);
    };`,
    "signalling.mjs",
  );
  const worker = await startWorker(redis, "--module", env);
  spawnCli("run", env, "--queue", redis.url);
  expect([await waitForExitStatus(worker), worker.output.stderr.includes("joined")]).toEqual([0, false]);
});
