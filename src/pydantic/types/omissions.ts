// OnErrorOmit, which omits an invalid item from its container.
import { createAnnotated, SpecialForm } from "../../python/runtime/type-forms.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { wrapSchema } from "../validation/schema.ts";
import { enableSignals, OMIT, Signal } from "../validation/signals.ts";

const omitOnErrorTransform = new SchemaTransform((schema) => {
  enableSignals();
  return wrapSchema("default", schema, (innerValidator) => ({
    name: `default[${innerValidator.name}]`,
    validate(input, state) {
      const value = innerValidator.validate(input, state);
      if (value === undefined) throw new Signal(OMIT, state);
      return value;
    },
  }));
});

export const OMISSION_TYPE_GROUP: TypeGroup = {
  constants: { OnErrorOmit: new SpecialForm("OnErrorOmit", ([type]) => createAnnotated([type, omitOnErrorTransform])) },
};
