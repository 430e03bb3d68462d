import { parseConfig } from "../../src/envs/form-fill/config.ts";
import { FormGenerator } from "../../src/envs/form-fill/generator/generator.ts";
import { buildFormManifest } from "../../src/envs/form-fill/manifest.ts";
import { loadEnvironment } from "../../src/index.ts";

export function* generateForms(formCount, args = {}) {
  const generator = new FormGenerator(parseConfig(args));
  for (let seed = 0; seed < formCount; seed++) yield generator.generate(seed);
}

export function createFunctionCall(name, args = {}) {
  return { type: "function", function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) } };
}

/** Starts a session, and returns it with the expected field values and helpers that call its tools. */
export async function openForm(seed, args = {}) {
  const config = parseConfig(args);
  const { fields, decoys } = buildFormManifest(new FormGenerator(config).generate(seed), seed, config);
  const session = (await loadEnvironment("pdf-form-fill", args)).start(seed);
  const send = (...calls) => session.send({ tool_calls: calls }).map(({ content }) => JSON.parse(content));
  const callTool = (name, args) => send(createFunctionCall(name, args))[0];
  const writeField = (field, overrides = {}) =>
    callTool("write_text", {
      region_id: field.region_id,
      text: field.value,
      font_size: field.required_size,
      ...overrides,
    });
  return { session, fields, decoys, send, callTool, writeField };
}
