// Bundles the TypeScript source into the package's runtime files. Bundling reduces thread start-up time, and lets V8
// treat imported bindings as constants.
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { build } from "rolldown";

const workerEntries = readdirSync("workers").map((file) => [`workers/${basename(file, ".ts")}`, `./workers/${file}`]);

const isExternal = (id) => !id.startsWith(".") && !isAbsolute(id);

rmSync("dist/bundle", { recursive: true, force: true });
await build([
  {
    input: { cli: "./src/cli/main.ts", index: "./src/index.ts", ...Object.fromEntries(workerEntries) },
    platform: "node",
    external: isExternal,
    treeshake: false,
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: "dist/bundle",
      chunkFileNames: "chunks/[name].js",
      // Automatic code splitting would distribute the hot path over several chunks, according to the commands that
      // import it.
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ name: "forms", test: /src.envs.form-fill.(?!import|manifest|render)/ }],
      },
    },
    plugins: [{ name: "executable", writeBundle: () => chmodSync("dist/bundle/cli.js", 0o755) }],
  },
  { input: "./src/viewer/page/main.tsx", external: isExternal, output: { file: "dist/bundle/page.js" } },
]);
