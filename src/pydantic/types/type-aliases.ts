// Named type aliases, which may be recursive.

import { Unsupported } from "../../python/runtime/exceptions.ts";
import { ANNOTATED, isGenericAlias, type NamedType } from "../../python/runtime/type-forms.ts";
import { FieldInfo } from "../model/field-info.ts";
import { getOrBuildValidator } from "../validation/recursion.ts";
import { Schema, type Scope } from "../validation/schema.ts";

/** The aliases being expanded, each with the reference schema for its recursive occurrences. */
const expandingAliases = new Map<NamedType, { reference: Schema; isUsed: boolean }>();

export function createAliasSchema(alias: NamedType, scope: Scope): Schema {
  const outerEntry = expandingAliases.get(alias);
  if (outerEntry !== undefined) {
    outerEntry.isUsed = true;
    return outerEntry.reference;
  }
  const target = alias.resolveTarget();
  if (isGenericAlias(target, ANNOTATED) && target.args.some((item) => item instanceof FieldInfo && !item.isRequired))
    throw new Unsupported("a default inside a named type");
  let schema: Schema | undefined;
  const reference: Schema = new Schema({
    kind: "definition-ref",
    constraints: [],
    build(_constraints, _isStrict, config) {
      const expandedSchema = schema;
      if (expandedSchema === undefined || expandedSchema === reference)
        throw new Unsupported("this recursive type alias");
      return getOrBuildValidator(config, alias, () => expandedSchema.build(config));
    },
  });
  const entry = { reference, isUsed: false };
  expandingAliases.set(alias, entry);
  try {
    schema = scope.resolveSchema(target);
  } finally {
    expandingAliases.delete(alias);
  }
  return entry.isUsed ? reference : schema;
}
