import { parquetWriteBuffer } from "hyparquet-writer";
import { toJsonl, writeTempFile } from "../support/files.ts";

export const ENV = "pydantic-adherence";

export function createRow(name, body = "    size: int", imports = "") {
  const source = `from pydantic import BaseModel, ConfigDict, Field, field_validator\n${imports}\nclass ${name}(BaseModel):\n${body}\n`;
  return {
    prompt: `Write a ${name}, s'il vous plaît.\n\n${source}`,
    verification_info: JSON.stringify({ pydantic_config: source, model_name: name }),
  };
}

export const UNLOADABLE_ROW = createRow("Old", '    code: str = Field(regex="a+")');
export const UNSUPPORTED_ROW = createRow("Nosy", "    size: int", "import os; HOME = os.getcwd()");

export function encodeParquet(rows) {
  const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((value) => value[name]) }));
  return Buffer.from(parquetWriteBuffer({ columnData }));
}

/** Writes `rows` to a temporary file and returns the environment arguments that load it. */
export function createDatasetArgs(rows, overrides = {}) {
  return { dataset_name: writeTempFile(toJsonl(rows)), ...overrides };
}
