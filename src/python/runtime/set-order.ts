// A Python set iterates over its members in hash table order, and error messages show that order.
import { consumeSteps } from "./limits.ts";

type Slots = (number | undefined)[];

const INITIAL_TABLE_SIZE = 8;
/** After a collision, this many consecutive slots are probed before the next perturbed probe. */
const LINEAR_PROBE_COUNT = 9;
const LARGE_SET_THRESHOLD = 50_000;

function insertMember(slots: Slots, member: number): void {
  const mask = slots.length - 1;
  const hash = member === -1 ? -2 : member;
  for (let startIndex = hash & mask, shift = 5n; ; shift += 5n) {
    const lastIndex = startIndex + LINEAR_PROBE_COUNT <= mask ? startIndex + LINEAR_PROBE_COUNT : startIndex;
    for (let index = startIndex; index <= lastIndex; index++) {
      if (slots[index] !== undefined) continue;
      slots[index] = member;
      return;
    }
    consumeSteps();
    startIndex = (startIndex * 5 + 1 + Number((BigInt.asUintN(64, BigInt(hash)) >> shift) & BigInt(mask))) & mask;
  }
}

function resizeTable(slots: Slots, memberCount: number): Slots {
  const newSlots: Slots = new Array(2 ** (32 - Math.clz32(memberCount * (memberCount > LARGE_SET_THRESHOLD ? 2 : 4))));
  for (const member of slots) if (member !== undefined) insertMember(newSlots, member);
  return newSlots;
}

/** Returns distinct ints in the iteration order of a set to which they were added one at a time. */
export function toSetOrder(members: readonly number[]): number[] {
  let slots: Slots = new Array(INITIAL_TABLE_SIZE);
  for (let memberCount = 1; memberCount <= members.length; memberCount++) {
    insertMember(slots, members[memberCount - 1]);
    if (memberCount * 5 >= (slots.length - 1) * 3) slots = resizeTable(slots, memberCount);
  }
  return slots.filter((member) => member !== undefined);
}
