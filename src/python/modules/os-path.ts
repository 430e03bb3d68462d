// The purely lexical functions of os.path, for POSIX paths.
import { PyTuple } from "../runtime/collections.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { str } from "../runtime/repr.ts";
import { getType, getTypeName, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { PATH_TYPES } from "./pathlib.ts";

function toPathString(value: Value): string {
  const text = PATH_TYPES.has(getType(value)) ? str(value) : unwrapPrimitive(value);
  if (typeof text !== "string") throw new Unsupported(`os.path on a ${getTypeName(value)}`);
  consumeStepsForSize(text.length);
  return text;
}

function splitPath(path: string): [head: string, tail: string] {
  const start = path.lastIndexOf("/") + 1;
  let end = start;
  while (path[end - 1] === "/") end--;
  return [path.slice(0, end || start), path.slice(start)];
}

/** Leading dots of a file name do not start an extension. */
function splitExtension(path: string): [root: string, extension: string] {
  const [start, dotIndex] = [path.lastIndexOf("/") + 1, path.lastIndexOf(".")];
  return dotIndex > start && /[^.]/.test(path.slice(start, dotIndex))
    ? [path.slice(0, dotIndex), path.slice(dotIndex)]
    : [path, ""];
}

function joinSegments(firstSegment: Value, otherSegments: Value[]): string {
  return otherSegments.map(toPathString).reduce((path, segment) => {
    consumeStepsForSize(path.length + segment.length);
    if (segment.startsWith("/")) return segment;
    return path === "" || path.endsWith("/") ? path + segment : `${path}/${segment}`;
  }, toPathString(firstSegment));
}

function normalizePath(path: string): string {
  if (path.includes("\0")) throw new Unsupported("normalizing a path with a null character");
  // POSIX treats exactly two leading slashes as a distinct root.
  const root = /^\/\/(?!\/)|^\/?/.exec(path)?.[0] ?? "";
  const components: string[] = [];
  for (const component of path.split("/")) {
    consumeSteps();
    if (component === "" || component === ".") continue;
    if (component !== ".." || (root === "" && (components.at(-1) ?? "..") === "..")) components.push(component);
    else components.pop();
  }
  return root + components.join("/") || ".";
}

export const OS_PATH_MODULE = new PyModule(
  "os.path",
  { sep: "/" },
  {
    "isabs(s)": (path: Value) => toPathString(path).startsWith("/"),
    "split(p)": (path: Value) => new PyTuple(splitPath(toPathString(path))),
    "dirname(p)": (path: Value) => splitPath(toPathString(path))[0],
    "basename(p)": (path: Value) => splitPath(toPathString(path))[1],
    "splitext(p)": (path: Value) => new PyTuple(splitExtension(toPathString(path))),
    "join(a, *p)": joinSegments,
    "normpath(path)": (path: Value) => normalizePath(toPathString(path)),
  },
);

export const OS_MODULE = new PyModule("os", { path: OS_PATH_MODULE, sep: "/" });
