// The abstract types of the numbers module, for isinstance.
import { PyModule } from "../runtime/natives.ts";
import { createBuiltInType, FLOAT, getType, INT, type PyType } from "../runtime/types.ts";
import { DECIMAL } from "./decimal/decimal.ts";
import { FRACTION } from "./fractions.ts";

const CONCRETE_TYPES: Record<string, readonly PyType[]> = {
  Integral: [INT],
  Rational: [INT, FRACTION],
  Real: [INT, FRACTION, FLOAT],
  Complex: [INT, FRACTION, FLOAT],
  Number: [INT, FRACTION, FLOAT, DECIMAL],
};

function createAbstractNumberType(name: string): PyType {
  const type = createBuiltInType(name, "numbers");
  type.isVirtualInstance = (value) =>
    CONCRETE_TYPES[name].some((concreteType) => getType(value).isSubtypeOf(concreteType));
  return type;
}

export const NUMBERS_MODULE = new PyModule(
  "numbers",
  Object.fromEntries(Object.keys(CONCRETE_TYPES).map((name) => [name, createAbstractNumberType(name)])),
);
