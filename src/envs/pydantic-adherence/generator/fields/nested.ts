import { type BuildContext, createConstantFault, type FieldType, type Json } from "../model.ts";
import { toSnakeCase } from "../python.ts";
import { createCyclicSampler, sampleSubset } from "../sampling.ts";

/** Builds the table row `one NAME Model`: a nested model. */
export function createModelField(context: BuildContext, _name: string, [modelName]: string[]): FieldType {
  const model = context.buildNestedModel(modelName);
  return {
    annotation: model.name,
    sampleValue: () => model.sampleObject(),
    getNestedModel: () => model,
    faults: [{ kind: "wrong_type", corrupt: (value) => [value] }],
  };
}

/**
 * Builds the table row `many NAME Model`. The reference answer has two or three items, so that every list rule can be
 * violated.
 */
export function createModelListField(context: BuildContext, name: string, [modelName]: string[]): FieldType {
  const { random, python } = context;
  const model = context.buildNestedModel(modelName);
  context.model.listItemModels.set(name, model);
  const maxLengthOptions = random.nextBoolean(0.5) ? [`max_length=${random.pick([5, 8, 10, 12, 20, 25, 50])}`] : [];
  return {
    ...python.declareConstrainedCollection("List", model.name, [
      `min_length=${random.pick([1, 1, 2])}`,
      ...maxLengthOptions,
    ]),
    sampleValue: () => Array.from({ length: random.pick([2, 2, 3]) }, () => model.sampleObject()),
    getNestedModel: () => model,
    faults: [createConstantFault("wrong_length", []), { kind: "wrong_type", corrupt: (value) => (value as Json[])[0] }],
  };
}

/** Builds the table row `union NAME First Second ...`: tagged models, with or without a discriminator. */
export function createUnionField(context: BuildContext, _name: string, modelNames: string[]): FieldType {
  const { random, python } = context;
  const tagName = random.pick(["kind", "type"]);
  const members = sampleSubset(random, modelNames, random.nextIntInRange(2, modelNames.length)).map((modelName) => {
    const model = context.buildNestedModel(modelName);
    const tag = toSnakeCase(modelName);
    model.addDiscriminatorField(tagName, {
      annotation: python.formatLiteral([tag]),
      sampleValue: () => tag,
      faults: [createConstantFault("wrong_tag", modelName)],
    });
    return { model, tag };
  });
  const sampleMember = createCyclicSampler(random, members);
  return {
    annotation: python.formatUnion(members.map(({ model }) => model.name)),
    options: random.nextBoolean(0.7) ? [`discriminator="${tagName}"`] : [],
    sampleValue: () => sampleMember().model.sampleObject(),
    getNestedModel: (object) => members[members.findIndex(({ tag }) => tag === object[tagName])].model,
    faults: members.map(({ tag }) => createConstantFault("wrong_type", tag)),
  };
}
