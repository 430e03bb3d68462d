import { FRACTION, PyFraction } from "../../python/modules/fractions.ts";
import { call } from "../../python/runtime/attributes.ts";
import { isException, VALUE_ERROR } from "../../python/runtime/exceptions.ts";
import { createInstanceFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Exactness, type SchemaFamily } from "../validation/validator.ts";

const LAX_VALIDATOR_NAME = "function-plain[fraction_validator()]";

const fractionFamily: SchemaFamily = {
  kind: "lax-or-strict",
  constraints: ["strict"],
  build: (_constraints, isStrict) => ({
    name: `lax-or-strict[lax=${LAX_VALIDATOR_NAME},strict=json-or-python[json=${LAX_VALIDATOR_NAME},python=is-instance[Fraction]]]`,
    rejectsJson: isStrict,
    validate(input, state) {
      if (input instanceof PyFraction) return input;
      if (state.strict ?? isStrict) return state.addIssue(...createInstanceFailure("Fraction"), input);
      state.floorExactness(Exactness.lax);
      try {
        return call(FRACTION, [input]);
      } catch (error) {
        if (!isException(error, VALUE_ERROR)) throw error;
        return state.addCustomIssue("fraction_parsing", "Input is not a valid fraction", input);
      }
    },
  }),
};

export const FRACTION_TYPE_GROUP: TypeGroup = { families: [[FRACTION, fractionFamily]] };
