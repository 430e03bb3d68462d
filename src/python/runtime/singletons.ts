import { createBuiltInType, type PyType } from "./types.ts";
import { PyObject } from "./values.ts";

class Singleton extends PyObject {
  constructor(
    readonly type: PyType,
    private readonly reprText: string,
  ) {
    super();
  }

  override repr(): string {
    return this.reprText;
  }
}

export function createSingleton(typeName: string, reprText: string): PyObject {
  return new Singleton(createBuiltInType(typeName), reprText);
}

export const NOT_IMPLEMENTED = createSingleton("NotImplementedType", "NotImplemented");
export const ELLIPSIS = createSingleton("ellipsis", "Ellipsis");
