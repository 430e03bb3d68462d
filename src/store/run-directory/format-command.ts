import { formatMix, getRunKind, type OutputSpec, type RunSpec } from "../../core/run-spec.ts";
import { FORMATS } from "../formats/index.ts";

function quoteShellWord(word: string | number): string {
  const text = String(word);
  return /^[\w./,=:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function getOutputArguments(output: OutputSpec): string[] {
  const { purpose, masksMistakes } = FORMATS[output.format];
  const isForTraining = purpose !== "records";
  const flags = {
    "--gzip": output.gzip,
    "--best": output.keep === "best",
    "--keep-failures": isForTraining && !output.clean_only,
    "--keep-mistakes": isForTraining && !masksMistakes && !output.without_mistakes,
    "--allow-eval": output.allow_eval,
  };
  const enabledFlags = Object.entries(flags).flatMap(([flag, isEnabled]) => (isEnabled ? [flag] : []));
  return ["--format", output.format, ...output.filters.flatMap((filter) => ["--filter", filter]), ...enabledFlags];
}

function getEnvironmentArguments({ env, env_module, env_args }: RunSpec): string[] {
  return [env_module ? `./${env_module.file}` : env, "-a", JSON.stringify(env_args)];
}

function getRunArguments(spec: RunSpec, examples: number): (string | number)[] {
  const { policies, tiers, model } = spec;
  const names = policies.map(({ name, weight, module }) => ({ name: module ? `./${module.file}` : name, weight }));
  const policyArgs =
    policies.length === 1 ? policies[0].args : Object.fromEntries(policies.map((policy) => [policy.name, policy.args]));
  return [
    ...[model ? "eval" : "run", ...getEnvironmentArguments(spec)],
    ...(tiers
      ? ["--tiers", formatMix(tiers.map(({ tier, weight }) => ({ name: String(tier ?? "full"), weight })))]
      : []),
    ...(model
      ? ["-m", policies[0].name, "-b", "URL", "-S", JSON.stringify(model.sampling)]
      : ["--policy", formatMix(names), "--policy-args", JSON.stringify(policyArgs)]),
    ...["--split", spec.split, "--start", spec.start, "-n", examples, "-r", spec.rollouts],
  ];
}

/**
 * Returns the command that produces this output, with every default explicit. Its only local paths are those in `-a`.
 */
export function formatCommand(spec: RunSpec, examples: number): string {
  if (getRunKind(spec) === "served")
    return ["rollmill", "serve", ...getEnvironmentArguments(spec), "--out", "DIR"].map(quoteShellWord).join(" ");
  const words = spec.source ? ["export", spec.source.name] : getRunArguments(spec, examples);
  return ["rollmill", ...words, ...getOutputArguments(spec.output), "--out", "DIR"].map(quoteShellWord).join(" ");
}
