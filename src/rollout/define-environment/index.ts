// Adapts a short definition to the `Environment` contract.
import * as v from "valibot";
import { isObject, parseArguments } from "../../core/arguments.ts";
import type { ChatCodec, Environment } from "../../core/environment.ts";
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import type { Tool } from "../../core/messages.ts";
import {
  type CompiledTool,
  type DefinedAction,
  DefinedEpisode,
  type DefinedView,
  ERROR_REPLY_PREFIX,
} from "./defined-episode.ts";
import type { ArgumentSchemas, EnvironmentDefinition } from "./definition.ts";
import { createSchemaCompiler, type JsonSchema, type SchemaValidator } from "./json-schema.ts";
import { GeneratorPolicy } from "./scripted-policy.ts";

const FUNCTION_SCHEMA = v.function("a function");
const STRING_SCHEMA = v.string("a string");
const TEXT_SCHEMA = v.union([STRING_SCHEMA, FUNCTION_SCHEMA], "a string or a function");
const TOOL_NAME_EXPECTATION = "a name of 1 to 64 letters, digits, underscores or dashes";
const TOOL_SCHEMA = v.strictObject(
  {
    description: STRING_SCHEMA,
    parameters: v.custom((schema) => isObject(schema) && schema.type === "object", 'a JSON Schema with type "object"'),
    handler: FUNCTION_SCHEMA,
  },
  "an object with only description, parameters and handler",
);
const ARGUMENT_SCHEMA = v.custom((schema) => isObject(schema) && "default" in schema, "a JSON Schema with a default");
const DEFINITION_SCHEMA = v.strictObject({
  id: STRING_SCHEMA,
  version: v.optional(v.number("a number")),
  args: v.optional(v.record(STRING_SCHEMA, ARGUMENT_SCHEMA, "an object")),
  generateTask: FUNCTION_SCHEMA,
  createState: v.optional(FUNCTION_SCHEMA),
  system: v.optional(TEXT_SCHEMA),
  prompt: TEXT_SCHEMA,
  tools: v.optional(
    v.record(v.pipe(STRING_SCHEMA, v.regex(/^[\w-]{1,64}$/, TOOL_NAME_EXPECTATION)), TOOL_SCHEMA, "an object"),
  ),
  maxToolCalls: v.optional(v.union([v.number(), FUNCTION_SCHEMA], "a number or a function")),
  score: FUNCTION_SCHEMA,
  metrics: v.optional(v.record(STRING_SCHEMA, FUNCTION_SCHEMA, "an object")),
  policies: v.optional(v.record(STRING_SCHEMA, FUNCTION_SCHEMA, "an object")),
});

function createCodec({ system, tools = {} }: EnvironmentDefinition): ChatCodec<DefinedView, DefinedAction> {
  return {
    tools: Object.entries(tools).map(
      ([name, { description, parameters }]): Tool => ({
        type: "function",
        function: { name, description, parameters },
      }),
    ),
    ...(system !== undefined && { writeSystem: (view, out) => void out.text(view.system) }),
    writeUser: (view, out) => void out.text(view.prompt),
    toolName: (action) => action.tool,
    writeAction: (action, out) => void out.text(action.text),
    writeFeedback: (view, out) => void out.text(view.reply),
    parseCall: (tool, text) => ({ tool, text }),
    parseText: (text) => ({ tool: null, text }),
    isFailedTurn: (feedback) => feedback.some((reply) => reply.startsWith(ERROR_REPLY_PREFIX)),
  };
}

interface CompiledSchemas {
  validateArgs: SchemaValidator;
  tools: Map<string, CompiledTool>;
}

async function compileSchemas({ args = {}, tools = {} }: EnvironmentDefinition): Promise<CompiledSchemas> {
  const compileSchema = await createSchemaCompiler();
  function compileMember(memberName: string, schema: JsonSchema): SchemaValidator {
    try {
      return compileSchema(schema);
    } catch (error) {
      throw new UsageError(`defineEnvironment: ${memberName} is not a valid JSON Schema: ${getErrorMessage(error)}`);
    }
  }
  const compiledTools = Object.entries(tools).map(([name, tool]): [string, CompiledTool] => [
    name,
    { ...tool, validate: compileMember(`tools.${name}.parameters`, tool.parameters) },
  ]);
  return {
    validateArgs: compileMember("args", { type: "object", properties: args, additionalProperties: false }),
    tools: new Map(compiledTools),
  };
}

/** Returns the default export of an environment's module. Its types are inferred from the members, in their order. */
export function defineEnvironment<
  Task,
  State = undefined,
  const Args extends ArgumentSchemas = Record<never, never>,
  const Schemas extends Record<string, JsonSchema> = Record<never, never>,
>(
  typedDefinition: EnvironmentDefinition<Args, Task, State, Schemas>,
): (args?: Record<string, unknown>) => Promise<Environment> {
  parseArguments("defineEnvironment", DEFINITION_SCHEMA, typedDefinition);
  const definition = typedDefinition as unknown as EnvironmentDefinition;
  const { id, version = 1, metrics = {}, policies = {} } = definition;
  let compilation: Promise<CompiledSchemas> | undefined;
  return async (requestedArgs = {}) => {
    compilation ??= compileSchemas(definition);
    const { validateArgs, tools } = await compilation;
    const args = structuredClone(requestedArgs);
    const violation = validateArgs(args);
    if (violation !== null) throw new UsageError(violation);
    const factories = Object.entries(policies).map(([name, script]) => [
      name,
      { create: () => new GeneratorPolicy(name, script) },
    ]);
    const environment: Environment<DefinedView, DefinedAction> = {
      id,
      version,
      args,
      examples: { train: 64, eval: 24 },
      metrics: Object.keys(metrics),
      cleanSuccess: ["reward>=1"],
      chat: createCodec(definition),
      policies: Object.fromEntries(factories),
      defaultPolicy: Object.keys(policies)[0],
      createEpisode: () => new DefinedEpisode(definition, args, tools),
    };
    return environment;
  };
}
