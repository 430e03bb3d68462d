import { join } from "node:path";
import { renderSeed } from "../../envs/form-fill/render/render-seed.ts";
import { writeOutputFiles } from "../../store/output-files.ts";
import { logWarning } from "../output.ts";
import { escapeControlCharacters } from "../terminal.ts";

interface RenderOptions {
  seed: number;
  outputDir: string;
  envArgs?: Record<string, unknown>;
}

export async function runRenderCommand({ seed, outputDir, envArgs = {} }: RenderOptions): Promise<void> {
  const files = await renderSeed(seed, envArgs, logWarning);
  await writeOutputFiles({ directory: outputDir, flag: "--output-dir", command: "render" }, Object.entries(files));
  for (const name of Object.keys(files)) console.log(escapeControlCharacters(join(outputDir, name)));
}
