// Installs rollmill outside the checkout and runs the snippets of the README and the docs there.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { snapshotDirectory, spawnCliSync } from "../support/files.ts";
import { commitCheckout, createShell, installPackages } from "./install/project.ts";
import { runDocSnippets, runTypeScript } from "./install/reader.ts";
import { isCloneCommand, isRunnable, PAGES, SKIPPED_SNIPPETS, SNIPPETS } from "./install/snippets.ts";

const { scripts, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const CODE_SPANS = PAGES.flatMap(({ spans }) => spans);
const COMMANDS = spawnCliSync("--help").stdout.match(/(?<=^ {2})(?!help)[a-z]+/gm);

/** The commands that the docs describe without an example. */
const COMMANDS_WITHOUT_EXAMPLES = [
  "rollmill verify out/run",
  "rollmill bench --policy oracle --output scores --workers 1 --seconds 1",
];

describe("the docs", () => {
  test.each(SKIPPED_SNIPPETS)("show $name, which is not run because $reason", ({ match }) => {
    expect(SNIPPETS.filter(({ text }) => match.test(text))).not.toEqual([]);
  });

  test("have a tested snippet for every command", () => {
    const testedCommands = [...SNIPPETS.filter(isRunnable).map(({ text }) => text), ...COMMANDS_WITHOUT_EXAMPLES].join(
      "\n",
    );
    expect(COMMANDS).toContain("run");
    expect(COMMANDS.filter((name) => !testedCommands.includes(`rollmill ${name} `))).toEqual([]);
  });

  test("mention, in inline code, only commands, flags and scripts that exist", () => {
    for (const command of COMMANDS) {
      const flags = CODE_SPANS.filter((text) => text.startsWith(`rollmill ${command} `)).flatMap(
        (text) => text.match(/(?<=[ [])--?[a-z][\w-]*/gi) ?? [],
      );
      if (flags.length > 0)
        expect(spawnCliSync(command, "--help").stdout.split(/[\s,]+/)).toEqual(expect.arrayContaining(flags));
    }
    const findInSpans = (pattern) => CODE_SPANS.flatMap((text) => text.match(pattern) ?? []);
    expect(findInSpans(/(?<=^rollmill )[a-z]+/).filter((name) => !COMMANDS.includes(name))).toEqual([]);
    expect(findInSpans(/(?<=^npm run )[\w:-]+/).filter((name) => !(name in scripts))).toEqual([]);
  });
});

describe("installed", () => {
  let rootDirectory: string;
  const resolveInRoot = (...names) => join(rootDirectory, ...names);

  beforeAll(async () => {
    rootDirectory = mkdtempSync(join(tmpdir(), "rollmill-install-"));
    await commitCheckout(resolveInRoot("clone"));
    const nodeTypes = `@types/node@${devDependencies["@types/node"]}`;
    async function installFromTarball() {
      // The prefix isolates any global install in the docs from the machine's global packages.
      const cloneShell = createShell(resolveInRoot("clone"), { npm_config_prefix: resolveInRoot("global") });
      for (const { text } of SNIPPETS.filter(isRunnable).filter(isCloneCommand)) await cloneShell.run(text);
      await cloneShell.run("touch dist/bundle/stale.js && npm pack && mv rollmill-*.tgz ../rollmill.tgz");
      await installPackages(resolveInRoot("pack"), resolveInRoot("rollmill.tgz"), nodeTypes);
    }
    const outcomes = await Promise.allSettled([
      installFromTarball(),
      installPackages(resolveInRoot("git"), `git+file://${resolveInRoot("clone")}`, nodeTypes),
    ]);
    for (const { reason } of outcomes) if (reason) throw reason;
  });
  afterAll(() => rmSync(rootDirectory, { recursive: true, force: true }), 600_000);

  test("tarball and git installs have the same files, including every file that the docs link to", () => {
    const [tarballPackageDirectory, gitPackageDirectory] = ["pack", "git"].map((source) =>
      resolveInRoot(source, "node_modules/rollmill"),
    );
    expect(snapshotDirectory(tarballPackageDirectory)).toEqual(snapshotDirectory(gitPackageDirectory));
    const links = PAGES.flatMap(({ path, links }) => links.map((link) => join(dirname(path), link)));
    expect(
      links.filter(
        (path) => /^(docs|examples)\/|^[^/]+$/.test(path) && !existsSync(join(tarballPackageDirectory, path)),
      ),
    ).toEqual([]);
  });

  // Both sources install the same files, so testing one is sufficient.
  test("every snippet runs", async () => {
    const extraCommandsPage = {
      path: "unshown",
      blocks: [{ language: "sh", snippets: COMMANDS_WITHOUT_EXAMPLES.map((text) => ({ text })) }],
    };
    expect(await runDocSnippets(resolveInRoot("pack"), [...PAGES, extraCommandsPage])).toEqual({});
  });

  test("a strict TypeScript project gets the same bytes from either source", async () => {
    const [firstSnapshots, ...remainingSnapshots] = await Promise.all(
      ["pack", "git"].map(async (source) => {
        const directory = mkdtempSync(resolveInRoot(source, "library-"));
        const program = readFileSync("test/interop/install/library.ts", "utf8");
        expect(JSON.parse(await runTypeScript(createShell(resolveInRoot(source)), program, directory))).toEqual({
          verdicts: ["0.69315", "string_pattern_mismatch"].map((part) => ({
            ok: false,
            error: expect.stringContaining(part),
          })),
          rewards: [1, 1],
        });
        return ["pdf-form-fill", "pydantic-adherence"].map((env) =>
          snapshotDirectory(join(directory, "runs", env, "data")),
        );
      }),
    );
    expect(firstSnapshots.flatMap(Object.keys)).toHaveLength(2);
    for (const otherSnapshots of remainingSnapshots) expect(otherSnapshots).toEqual(firstSnapshots);
  });
});
