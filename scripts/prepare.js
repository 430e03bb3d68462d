import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// In a clone, npm runs this before every `npx rollmill`.
const isBuiltForNpx = process.env.npm_command === "exec" && existsSync("dist/bundle/cli.js");
if (!isBuiltForNpx) execSync("npm run build", { stdio: "inherit" });
