// The enum module's Flag and IntFlag.

import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { getBitLength } from "../../runtime/big-ints.ts";
import { createTypeError, createValueError, Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { repr } from "../../runtime/repr.ts";
import { PyFloat, toInt } from "../../runtime/scalars.ts";
import { type ClassDefinition, getTypeName } from "../../runtime/types.ts";
import type { BinaryOperator, UnaryOperator, Value } from "../../runtime/values.ts";
import { EnumClass, FLAG, INT_FLAG } from "./enum-class.ts";
import { EnumMember } from "./member.ts";

function toFlagBits(value: Value): bigint {
  if (typeof value === "bigint" || typeof value === "number") return BigInt(value);
  throw new Unsupported(`a flag whose value is a ${getTypeName(value)}`);
}

/** Formats `bits` as the enum module does: a sign bit, then two's complement. */
function formatBits(bits: bigint, width: number): string {
  return `0b${bits < 0n ? 1 : 0} ${BigInt.asUintN(width, bits).toString(2).padStart(width, "0")}`;
}

/** A combination without any named flag has the name "" here and None in Python. */
class FlagMember extends EnumMember {
  declare readonly type: FlagClass;

  get bits(): bigint {
    return toFlagBits(this.value);
  }

  override getAttribute(name: string): Value | undefined {
    return this.name === "" && (name === "name" || name === "_name_") ? null : super.getAttribute(name);
  }

  protected override formatDefaultRepr(): string {
    return this.name === "" ? `<${this.type.name}: ${this.bits}>` : super.formatDefaultRepr();
  }

  protected override formatDefaultStr(): string {
    return this.name === "" && !this.type.usesValueStr ? `${this.type.name}(${this.bits})` : super.formatDefaultStr();
  }

  override isTrue(): boolean {
    return super.isTrue() ?? this.bits !== 0n;
  }

  override getLength(): number {
    return this.bits.toString(2).replaceAll("0", "").length;
  }

  override iterate(): FlagMember[] {
    consumeSteps(this.type.members.length);
    return (this.type.members as FlagMember[]).filter(({ bits }) => (bits & this.bits) !== 0n);
  }

  override contains(item: Value): boolean {
    if (item instanceof FlagMember && item.type === this.type) return (item.bits & this.bits) === item.bits;
    throw createTypeError(`unsupported operand type(s) for 'in': '${getTypeName(item)}' and '${this.type.name}'`);
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (!["|", "&", "^"].includes(operator)) return super.applyBinaryOperator(operator, other, isReflected);
    const isSameFlagType = other instanceof FlagMember && other.type === this.type;
    const operand = isSameFlagType ? other.bits : this.type.usesValueStr ? tryUnwrapInt(other) : undefined;
    if (operand === undefined) return undefined;
    const [a, b] = [this.bits, BigInt(operand)];
    return this.type.resolveMember(toInt(operator === "|" ? a | b : operator === "&" ? a & b : a ^ b));
  }

  override applyUnaryOperator(operator: UnaryOperator): Value | undefined {
    return operator === "~"
      ? this.type.resolveMember(toInt(computeMask(this.type.members) & ~this.bits))
      : super.applyUnaryOperator(operator);
  }
}

function computeMask(members: Iterable<EnumMember>): bigint {
  return [...members].reduce((mask, { value }) => mask | toFlagBits(value), 0n);
}

class FlagClass extends EnumClass {
  private readonly combinations = new Map<Value, FlagMember>();
  private readonly mask = computeMask(this.membersByName.values());

  constructor(definition: ClassDefinition) {
    super(definition);
    if (this.mask < 0n) throw new Unsupported("a negative flag");
    // Only single-bit flags are canonical members. The other flags are aliases.
    const singleBitMembers = (this.members as FlagMember[]).filter((member) => member.getLength() === 1);
    this.members.splice(0, this.members.length, ...singleBitMembers);
  }

  protected override createMember(name: string, value: Value): FlagMember {
    return new FlagMember(this, name, value, this.mixin && value);
  }

  protected override generateNextValue(_name: string, previousValues: readonly Value[]): Value {
    consumeSteps(previousValues.length * 8);
    return toInt(1n << BigInt(Math.max(0, ...previousValues.map((value) => getBitLength(toFlagBits(value))))));
  }

  resolveCombination(value: Value): EnumMember {
    const number = tryUnwrapInt(value);
    // Python accepts such a float only if the process has already cached the combination for the equal int.
    if (value instanceof PyFloat && this.isPossibleCombination(value.value))
      throw new Unsupported("a combination of flags written as a float");
    if (number === undefined) throw createValueError(`${repr(value)} is not a valid ${this.name}`);
    const inputBits = BigInt(number);
    consumeSteps(this.membersByName.size + getBitLength(inputBits));
    const width = Math.max(getBitLength(inputBits), getBitLength(this.mask));
    const allBits = (1n << BigInt(getBitLength(this.mask))) - 1n;
    const hasUnknownBits = inputBits < ~allBits || inputBits > allBits || (inputBits & (allBits ^ this.mask)) !== 0n;
    if (hasUnknownBits && !this.usesValueStr) {
      const [inputText, allowedText] = [formatBits(inputBits, width), formatBits(this.mask, width)];
      throw createValueError(
        `${this.repr()} invalid value ${inputBits}\n    given ${inputText}\n  allowed ${allowedText}`,
      );
    }
    const bits = inputBits >= 0n ? inputBits : inputBits + (hasUnknownBits ? 1n << BigInt(width) : allBits + 1n);
    return this.findByValue(toInt(bits)) ?? this.combinations.get(toInt(bits)) ?? this.createCombination(bits);
  }

  override repr(): string {
    return `<flag '${this.name}'>`;
  }

  private isPossibleCombination(floatValue: number): boolean {
    return (
      Number.isInteger(floatValue) && floatValue >= 0 && (this.usesValueStr || (BigInt(floatValue) & ~this.mask) === 0n)
    );
  }

  private createCombination(bits: bigint): FlagMember {
    if ((bits & this.mask & ~computeMask(this.members)) !== 0n) throw new Unsupported("a flag with unnamed bits");
    const unknownBits = bits & ~this.mask;
    const candidates =
      unknownBits === 0n ? this.members : [...new Set([...this.members, ...this.membersByName.values()])];
    const names = (candidates as FlagMember[])
      .filter((member) => member.bits !== 0n && (member.bits & bits) === member.bits)
      .map(({ name }) => name);
    if (names.length > 0 && unknownBits !== 0n) names.push(String(unknownBits));
    const member = this.createMember(names.join("|"), toInt(bits));
    this.combinations.set(toInt(bits), member);
    return member;
  }
}

for (const base of [FLAG, INT_FLAG]) {
  base.createSubclass = (definition) => new FlagClass(definition);
  base.construct = () => {
    throw new Unsupported(`calling ${base.name}`);
  };
}
defineMembers(FLAG, {
  classMethods: {
    "_missing_(value)": (type: Value, value: Value) =>
      type instanceof FlagClass ? type.resolveCombination(value) : null,
  },
});
