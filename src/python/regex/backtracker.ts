// A backtracking matcher that counts its steps, for patterns whose work on V8's engine has no acceptable bound.
import { LimitExceeded } from "../runtime/exceptions.ts";
import { consumeSteps, MAX_ITEM_COUNT } from "../runtime/limits.ts";
import { getAsciiMembers } from "./cost.ts";
import { computeWidthRange, type MatchMode, type RegexNode, type RegexTree, toJavaScriptSource } from "./tree.ts";

/** Updates the state. Returns the next instruction, or null to backtrack. */
type Instruction = (state: MatchState) => Instruction | null;

const UNSET_REGISTER = -1;
const INSTRUCTIONS_PER_STEP = 2;
const ACCEPT: Instruction = () => null;

function getCharacterWidth(text: string, index: number): number {
  return (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
}

class MatchState {
  index = 0;
  /** The start and end of each group, followed by the counters of loops. */
  readonly registers: number[];
  /** Pairs of an alternative and its text index, or of a register and its previous value. */
  private readonly stack: (Instruction | number)[] = [];
  private instructionCount = 0;

  constructor(
    readonly text: string,
    readonly mode: MatchMode,
    registerCount: number,
  ) {
    consumeSteps(registerCount);
    this.registers = Array(registerCount).fill(UNSET_REGISTER);
  }

  setRegister(register: number, value: number): void {
    this.stack.push(register, this.registers[register]);
    this.registers[register] = value;
  }

  pushAlternative(alternative: Instruction): void {
    if (this.stack.push(alternative, this.index) > MAX_ITEM_COUNT)
      throw new LimitExceeded(`a regular expression needed more than ${MAX_ITEM_COUNT} backtracking entries`);
  }

  /** Whether `entry` matches at `index`. A match keeps its captures and discards its untried alternatives. */
  matchAt(entry: Instruction, index: number): boolean {
    const stackBase = this.stack.length;
    this.index = index;
    for (
      let nextInstruction: Instruction | null = entry;
      nextInstruction !== ACCEPT;
      nextInstruction = nextInstruction(this) ?? this.backtrack(stackBase)
    ) {
      if (nextInstruction === null) return false;
      if (++this.instructionCount % INSTRUCTIONS_PER_STEP === 0) consumeSteps();
    }
    const entries = this.stack.splice(stackBase);
    for (let offset = 0; offset < entries.length; offset += 2)
      if (typeof entries[offset] === "number") this.stack.push(entries[offset], entries[offset + 1]);
    return true;
  }

  private backtrack(stackBase: number): Instruction | null {
    while (this.stack.length > stackBase) {
      const value = this.stack.pop() as number;
      const target = this.stack.pop() as Instruction | number;
      if (typeof target === "number") this.registers[target] = value;
      else {
        this.index = value;
        return target;
      }
    }
    return null;
  }
}

/** Compiles a character or an assertion, which V8 matches in constant time. */
function compileNative(source: string, flags: string, nextInstruction: Instruction): Instruction {
  const pattern = new RegExp(source, `uy${flags}`);
  return (state) => {
    pattern.lastIndex = state.index;
    if (!pattern.test(state.text)) return null;
    state.index = pattern.lastIndex;
    return nextInstruction;
  };
}

function compileCharacter(source: string, flags: string, nextInstruction: Instruction): Instruction {
  const matchNative = compileNative(source, flags, nextInstruction);
  if (flags !== "") return matchNative;
  const isMember = new Uint8Array(0x80);
  for (const code of getAsciiMembers(source)) isMember[code] = 1;
  return (state) => {
    if (state.index === state.text.length) return null;
    const code = state.text.charCodeAt(state.index);
    if (code >= 0x80) return matchNative(state);
    state.index++;
    return isMember[code] ? nextInstruction : null;
  };
}

function compileBranch(first: Instruction, second: Instruction): Instruction {
  return (state) => {
    state.pushAlternative(second);
    return first;
  };
}

function compileSave(register: number, nextInstruction: Instruction): Instruction {
  return (state) => {
    state.setRegister(register, state.index);
    return nextInstruction;
  };
}

function compileReference(group: number, foldsCase: boolean, nextInstruction: Instruction): Instruction {
  const isEqualIgnoringCase = (a: string, b: string): boolean => new RegExp(`^${RegExp.escape(a)}$`, "iu").test(b);
  return (state) => {
    const capturedText = state.text.slice(state.registers[2 * group], state.registers[2 * group + 1]);
    const candidate = state.text.slice(state.index, state.index + capturedText.length);
    consumeSteps(foldsCase ? 64 + 8 * capturedText.length : capturedText.length >> 5);
    state.index += capturedText.length;
    return candidate === capturedText || (foldsCase && isEqualIgnoringCase(capturedText, candidate))
      ? nextInstruction
      : null;
  };
}

/** Finds the same matches as V8 does for `toJavaScriptSource(tree.root)`. */
export class Backtracker {
  private registerCount: number;
  private readonly entry: Instruction;

  constructor(private readonly tree: RegexTree) {
    this.registerCount = 2 * (tree.groupCount + 1);
    const checkMatchEnd: Instruction = ({ mode, index, text, registers }) =>
      (mode === "fullmatch" && index < text.length) || (mode === "advance" && index === registers[0]) ? null : ACCEPT;
    this.entry = this.compileNode({ kind: "group", index: 0, body: tree.root }, checkMatchEnd);
  }

  /** The result always has `indices`. */
  findMatch(mode: MatchMode, text: string, startIndex: number): RegExpExecArray | null {
    const state = new MatchState(text, mode, this.registerCount);
    const lastStart = mode === "search" ? text.length : Math.min(startIndex, text.length);
    for (let index = startIndex; index <= lastStart; index += getCharacterWidth(text, index)) {
      if (!state.matchAt(this.entry, index)) continue;
      const indices = Array.from({ length: this.tree.groupCount + 1 }, (_, group) =>
        state.registers[2 * group + 1] === UNSET_REGISTER ? undefined : state.registers.slice(2 * group, 2 * group + 2),
      );
      const groups = indices.map((span) => span && text.slice(span[0], span[1]));
      return Object.assign(groups, { index, input: text, indices }) as RegExpExecArray;
    }
    return null;
  }

  private compileNode(node: RegexNode, nextInstruction: Instruction): Instruction {
    const flags = this.tree.foldsReferences ? "i" : "";
    switch (node.kind) {
      case "character":
        return compileCharacter(node.source, flags, nextInstruction);
      case "sequence":
        return node.parts.reduceRight((continuation, part) => this.compileNode(part, continuation), nextInstruction);
      case "choice":
        return node.parts
          .map((part) => this.compileNode(part, nextInstruction))
          .reduceRight((continuation, part) => compileBranch(part, continuation));
      case "group":
        return compileSave(
          2 * node.index,
          this.compileNode(node.body, compileSave(2 * node.index + 1, nextInstruction)),
        );
      case "look":
        return this.compileLookaround(node, nextInstruction);
      case "repeat":
        return this.compileRepeat(node, nextInstruction);
      case "reference":
        return compileReference(node.index, this.tree.foldsReferences, nextInstruction);
      default:
        return compileNative(toJavaScriptSource(node), flags, nextInstruction);
    }
  }

  private compileLookaround(
    { prefix, body }: Extract<RegexNode, { kind: "look" }>,
    nextInstruction: Instruction,
  ): Instruction {
    const entry = this.compileNode(body, ACCEPT);
    // A lookbehind has a fixed width, so it is a lookahead from that many characters back.
    const width = prefix.startsWith("<") ? computeWidthRange(body)[0] : 0;
    const isPositive = prefix.endsWith("=");
    return (state) => {
      const { index, text } = state;
      let start = index;
      for (let characterCount = 0; characterCount < width && start >= 0; characterCount++)
        start -= getCharacterWidth(text, start - 2);
      consumeSteps((index - start) >> 3);
      const isMatch = start >= 0 && state.matchAt(entry, start);
      state.index = index;
      return isMatch === isPositive ? nextInstruction : null;
    };
  }

  private compileRepeat(
    { minCount, maxCount, isLazy, body }: Extract<RegexNode, { kind: "repeat" }>,
    nextInstruction: Instruction,
  ): Instruction {
    const compileOptional = (entry: Instruction): Instruction =>
      isLazy ? compileBranch(nextInstruction, entry) : compileBranch(entry, nextInstruction);
    if (minCount === 0 && maxCount === 1) return compileOptional(this.compileNode(body, nextInstruction));
    const [countRegister, startRegister] = [this.registerCount++, this.registerCount++];
    const canBeEmpty = computeWidthRange(body)[0] === 0;
    const selectIteration: Instruction = ({ registers }) =>
      registers[countRegister] < minCount
        ? iteration
        : registers[countRegister] < maxCount
          ? optionalIteration
          : nextInstruction;
    const bodyEntry = this.compileNode(body, (state) => {
      const iterationCount = state.registers[countRegister];
      // An optional iteration that consumed nothing would repeat forever.
      if (canBeEmpty && iterationCount >= minCount && state.index === state.registers[startRegister]) return null;
      if (iterationCount < minCount || maxCount !== Infinity) state.setRegister(countRegister, iterationCount + 1);
      return selectIteration(state);
    });
    const iteration = canBeEmpty ? compileSave(startRegister, bodyEntry) : bodyEntry;
    const optionalIteration = compileOptional(iteration);
    return (state) => {
      state.setRegister(countRegister, 0);
      return selectIteration(state);
    };
  }
}
