// `npm start`: generates transcripts, prints the rate, and renders one of the forms.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";

function runRollmill(...args: string[]): void {
  console.log(`\n$ rollmill ${args.join(" ")}`);
  execFileSync(process.execPath, ["dist/bundle/cli.js", ...args], { stdio: "inherit" });
}

mkdirSync("out", { recursive: true });
const outputDirectory = mkdtempSync(join("out", "demo-"));
runRollmill("run", "pdf-form-fill", "-n", "32768", "--out", join(outputDirectory, "run"));
runRollmill("render", "--seed", "0", "--output-dir", join(outputDirectory, "sample"));
