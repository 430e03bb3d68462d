// Creates a third-party project outside the checkout, with rollmill installed in it.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const SYSTEM_PATH_ENTRIES = process.env.PATH.split(delimiter).filter(
  (directory) => !directory.includes("node_modules"),
);

/** Creates a shell in `cwd` whose PATH has Node, npm and the installed command, but none of the checkout's tools. */
export function createShell(cwd, variables = {}) {
  const env = {
    ...process.env,
    PATH: [join(cwd, "node_modules/.bin"), ...SYSTEM_PATH_ENTRIES].join(delimiter),
    NODE_PATH: undefined,
    NODE_EXTRA_CA_CERTS: process.env.NPM_EXTRA_CA_CERTS,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    ...variables,
  };
  function startScript(script, directory = cwd) {
    const child = spawn("bash", ["-eu", "-o", "pipefail", "-c", script], { cwd: directory, env });
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output)) {
      child[name].on("data", (text) => {
        output[name] += text;
      });
    }
    const succeeded = new Promise((resolve) => child.on("close", resolve)).then((status) => {
      // Node's warnings, such as deprecation warnings, start with its process ID.
      if (status === 0 && !/^\(node:\d+\)|EBADENGINE|npm warn deprecated/m.test(output.stderr)) return output.stdout;
      throw new Error(`${script}\nexited with status ${status} in ${directory}:\n${output.stdout}${output.stderr}`);
    });
    return { child, output, succeeded };
  }
  return { cwd, start: startScript, run: (script, directory) => startScript(script, directory).succeeded };
}

/**
 * Commits a copy of the working tree to a new repository in `directory`, so that uncommitted changes are tested too.
 */
export async function commitCheckout(directory) {
  const fileList = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":!.venv"]);
  for (const path of String(fileList).split("\0").filter(existsSync)) cpSync(path, join(directory, path));
  await createShell(directory).run(
    "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -q --no-gpg-sign -m Copy",
  );
}

export async function installPackages(directory, ...packages) {
  mkdirSync(directory);
  writeFileSync(join(directory, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await createShell(directory).run(`npm install ${packages.map((name) => `'${name}'`).join(" ")}`);
}
