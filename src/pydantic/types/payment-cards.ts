import { createSyntheticDefinition } from "../../python/modules/class-building.ts";
import { EnumClass, STR_ENUM } from "../../python/modules/enum/enum-class.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { Instance } from "../../python/runtime/instances.ts";
import { consumeSteps, executionBudget } from "../../python/runtime/limits.ts";
import { defineMembers, PyModule } from "../../python/runtime/natives.ts";
import { BUILT_IN_ATTRIBUTE_NAMES, createBuiltInType, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { createAfterSchema } from "../validation/schema.ts";
import type { ValidationState } from "../validation/validator.ts";

const CARD_NUMBER = createBuiltInType("PaymentCardNumber", "pydantic.types", STR);
const BRANDS = [
  { name: "Visa", prefix: /^4/, lengths: "13, 16 or 19" },
  { name: "Mastercard", prefix: /^5[1-5]/, lengths: "16" },
  { name: "American Express", prefix: /^3[47]/, lengths: "15" },
];

const BRAND_MEMBERS = Object.entries({
  amex: "American Express",
  mastercard: "Mastercard",
  visa: "Visa",
  other: "other",
});
for (const [name] of BRAND_MEMBERS) BUILT_IN_ATTRIBUTE_NAMES.add(name);

/** The enum and its members are mutable, so each source has a separate instance. */
function getBrandEnum(): EnumClass {
  if (!executionBudget.moduleState.has("card brands")) {
    consumeSteps(100);
    const definition = {
      ...createSyntheticDefinition("PaymentCardBrand", [STR_ENUM]),
      namespace: new Map(BRAND_MEMBERS),
    };
    executionBudget.moduleState.set("card brands", new EnumClass(definition));
  }
  return executionBudget.moduleState.get("card brands") as EnumClass;
}

/** A module that also exports PaymentCardBrand. */
export class CardBrandModule extends PyModule {
  constructor(name: string, constants: Record<string, Value>) {
    super(name, { ...constants, PaymentCardBrand: null });
  }

  override getAttribute(name: string): Value {
    return name === "PaymentCardBrand" ? getBrandEnum() : super.getAttribute(name);
  }
}

class CardNumber extends Instance {
  constructor(override readonly primitive: string) {
    super(CARD_NUMBER);
  }

  override copy(): Value {
    return this;
  }
}

defineMembers(CARD_NUMBER, {
  properties: {
    bin: ({ primitive }: CardNumber) => primitive.slice(0, 6),
    brand: ({ primitive }: CardNumber) =>
      getBrandEnum().resolveMember(BRANDS.find(({ prefix }) => prefix.test(primitive))?.name ?? "other"),
    last4: ({ primitive }: CardNumber) => primitive.slice(-4),
    masked: ({ primitive }: CardNumber) =>
      primitive.slice(0, 6).padEnd(primitive.length - 4, "*") + primitive.slice(-4),
  },
  unsupported: "max_length min_length strip_whitespace validate",
});
CARD_NUMBER.construct = () => {
  throw new Unsupported("calling PaymentCardNumber");
};

function validateCardNumber(digits: string, input: Value, state: ValidationState): Value | undefined {
  if (!/^\d+$/.test(digits)) {
    if (/^\p{N}+$/u.test(digits)) throw new Unsupported("a card number with non-ASCII digits");
    return state.addCustomIssue("payment_card_number_digits", "Card number is not all digits", input);
  }
  const luhnTerms = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  if (luhnTerms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 !== 0)
    return state.addCustomIssue("payment_card_number_luhn", "Card number is not luhn valid", input);
  const brand = BRANDS.find(({ prefix }) => prefix.test(digits));
  if (brand === undefined || brand.lengths.includes(String(digits.length))) return new CardNumber(digits);
  return state.addCustomIssue(
    "payment_card_number_brand",
    `Length for a ${brand.name} card must be ${brand.lengths}`,
    input,
  );
}

export const PAYMENT_CARD_TYPE_GROUP: TypeGroup = {
  resolve(origin, _args, scope) {
    if (origin !== CARD_NUMBER) return undefined;
    const stringSchema = scope
      .resolveSchema(STR)
      .withConstraint("min_length", 12)
      .withConstraint("max_length", 19)
      .withConstraint("strip_whitespace", true);
    return createAfterSchema("validate", stringSchema, (digits, input, state) =>
      validateCardNumber(digits as string, input, state),
    );
  },
  constants: { PaymentCardNumber: CARD_NUMBER },
};
