// io.StringIO, for reading.

import { Unsupported } from "../runtime/exceptions.ts";
import { PyIterator } from "../runtime/iteration.ts";
import { consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, unwrapPrimitive } from "../runtime/types.ts";

const STRING_IO = createBuiltInType("StringIO", "_io");

class PyStringIO extends PyIterator {
  constructor(readonly text: string) {
    consumeStepsForSize(text.length);
    super((text.match(/[^\n]*\n|[^\n]+/g) ?? []).values(), STRING_IO);
  }
}

defineMembers(STRING_IO, {
  methods: { "getvalue()": ({ text }: PyStringIO) => text, "readline()": ({ next }: PyStringIO) => next() ?? "" },
  unsupported: "close closed flush read readlines seek tell truncate write writelines",
});
STRING_IO.construct = (_type, args, keywords) => {
  const text = args.length === 1 && keywords === null ? unwrapPrimitive(args[0]) : null;
  if (typeof text !== "string") throw new Unsupported("StringIO() without exactly one positional str argument");
  return new PyStringIO(text);
};

export const IO_MODULE = new PyModule("io", { StringIO: STRING_IO });
