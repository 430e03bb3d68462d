// The schema for a field of type BaseModel itself, which is the fallback of a type variable bound to BaseModel.

import { createSyntheticDefinition } from "../../python/modules/class-building.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { createModelTypeFailure } from "../validation/failures.ts";
import { Schema } from "../validation/schema.ts";
import { Exactness, type Validator } from "../validation/validator.ts";
import { BASE_MODEL, ModelClass } from "./model-class.ts";
import { ModelInstance } from "./model-instance.ts";

/**
 * An instance of BaseModel itself. Pydantic creates it from any dict, and then fails on nearly every operation on it.
 */
class BaseModelInstance extends ModelInstance {
  private throwUnsupported(): never {
    throw new Unsupported("using an instance of BaseModel itself");
  }

  override getAttribute(): never {
    return this.throwUnsupported();
  }

  override setAttribute(): never {
    return this.throwUnsupported();
  }

  override copy(): never {
    return this.throwUnsupported();
  }

  protected override formatDefaultRepr(): never {
    return this.throwUnsupported();
  }

  protected override formatDefaultStr(): never {
    return this.throwUnsupported();
  }

  protected override testDefaultEquality(): never {
    return this.throwUnsupported();
  }
}

function buildValidator(): Validator {
  const model = new ModelClass(createSyntheticDefinition("BaseModel", [BASE_MODEL]));
  return {
    name: "BaseModel",
    validate(input, state) {
      state.floorExactness(Exactness.strict);
      if (input instanceof ModelInstance) return input;
      if (!(input instanceof PyDict)) return state.addIssue(...createModelTypeFailure("BaseModel"), input);
      state.fieldsSetCount ??= 0;
      return new BaseModelInstance(model);
    },
  };
}

export const BARE_MODEL_SCHEMA = new Schema({ kind: "model", constraints: ["strict"], build: buildValidator });
