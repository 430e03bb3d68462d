import { PyTuple } from "../runtime/collections.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { PyFloat } from "../runtime/scalars.ts";
import { createBuiltInType, TUPLE } from "../runtime/types.ts";

const FLOAT_INFO = new PyModule("sys.float_info", {
  epsilon: new PyFloat(Number.EPSILON),
  max: new PyFloat(Number.MAX_VALUE),
  min: new PyFloat(2 ** -1022),
});

const VERSION_INFO = createBuiltInType("version_info", "sys", TUPLE);
defineMembers(VERSION_INFO, {
  properties: { major: () => 3, minor: () => 12 },
  unsupported: "micro releaselevel serial",
});

class VersionInfo extends PyTuple {
  constructor() {
    super([3, 12, 1, "final", 0], VERSION_INFO);
  }

  override repr(): string {
    throw new Unsupported("repr() of sys.version_info");
  }
}

export const SYS_MODULE = new PyModule("sys", {
  maxsize: 2n ** 63n - 1n,
  float_info: FLOAT_INFO,
  version_info: new VersionInfo(),
});
