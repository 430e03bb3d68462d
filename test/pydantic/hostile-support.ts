import { expect } from "vitest";
import { compilePydantic, UnsupportedError } from "../../src/pydantic/index.ts";

export const IMPORT_HEADER = "from pydantic import BaseModel, model_validator\n";
export const MODEL_SOURCE = "class M(BaseModel):\n    x: int = 0\n";

/** Compiles a module that contains `code`, which starts on line 2. */
export function compileModule(code) {
  return compilePydantic(`${IMPORT_HEADER}${code}\n${MODEL_SOURCE}`, "M");
}

/** Compiles a model whose validator body is `code`, which starts on line 6. */
export function compileValidator(code) {
  const body = code.replaceAll("\n", "\n        ");
  const method = `    @model_validator(mode="after")\n    def check(self):\n        ${body}\n        return self\n`;
  return compilePydantic(IMPORT_HEADER + MODEL_SOURCE + method, "M");
}

export function getUnsupportedMessage(action) {
  const initialCpuUsage = process.cpuUsage();
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(UnsupportedError);
    // Measures CPU time, which is independent of other load on the machine.
    expect(process.cpuUsage(initialCpuUsage).user / 1000).toBeLessThan(5000);
    return error.message;
  }
  return "no UnsupportedError was thrown";
}
