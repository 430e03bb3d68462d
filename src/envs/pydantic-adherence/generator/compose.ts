import type { Random } from "../../../core/random.ts";
import { type BuildContext, Model } from "./model.ts";
import { PythonModule } from "./python.ts";
import { sampleSubset } from "./sampling.ts";
import type { FieldRow, ModelTable } from "./table.ts";

/** How many rows of a domain table a task uses. Each array is indexed by nesting depth. */
export interface GeneratorConfig {
  /** The number of fields after the first. A model randomly gets one additional field. */
  fieldCounts: number[];
  nestedFieldCounts: number[];
  ruleCounts: number[];
  /** The probability of each optional feature, such as a field validator. */
  complexityProbability: number;
}

/** Picks rows from a domain's tables and builds their models. */
export function composeModels(
  tables: ModelTable[],
  config: GeneratorConfig,
  random: Random,
): { rootModel: Model; source: string } {
  const python = new PythonModule(random);
  const modelsByTable = new Map<ModelTable, Model>();
  const shouldAddComplexity = (): boolean => random.nextBoolean(config.complexityProbability);

  function getTable(name: string): ModelTable {
    const table = tables.find(({ names }) => names[0] === name);
    if (!table) throw new Error(`no table for the model ${name}`);
    return table;
  }

  function buildModel(table: ModelTable, depth: number): Model {
    const cachedModel = modelsByTable.get(table);
    if (cachedModel) return cachedModel;
    const model = new Model(random.pick(table.names), python, random, config.complexityProbability);
    const context: BuildContext = {
      random,
      python,
      model,
      shouldAddComplexity,
      buildNestedModel: (name) => buildModel(getTable(name), depth + 1),
    };
    const addField = ({ createType, name, args, canBeOptional }: FieldRow): void => {
      const type = createType(context, name, args);
      const isOptional = canBeOptional && model.fields.length > 0 && random.nextBoolean(0.25);
      if (isOptional) model.addOptionalField(name, type, random.nextBoolean(0.3));
      else model.addField(name, type);
    };
    const [firstRow, ...otherRows] = table.fields;
    addField(firstRow);
    sampleSubset(random, otherRows, config.fieldCounts[depth] + random.nextInt(2)).forEach(addField);
    sampleSubset(random, table.nestedFields, config.nestedFieldCounts[depth]).forEach(addField);
    const applicableRules = table.rules.filter(({ requiredLists }) =>
      requiredLists.every((name) => model.listItemModels.has(name)),
    );
    for (const { addRule, args } of sampleSubset(random, applicableRules, config.ruleCounts[depth]))
      addRule(context, args);
    // Inserted after its nested models, because Python requires a class to be defined before it is referenced.
    modelsByTable.set(table, model);
    return model;
  }

  const rootModel = buildModel(tables[0], 0);
  for (const model of modelsByTable.values()) model.defineClass();
  return { rootModel, source: python.formatSource() };
}
