// The pathlib module for POSIX. Only lexical operations are implemented; the file system is never accessed.
import { requireString } from "../runtime/arguments.ts";
import { PyTuple } from "../runtime/collections.ts";
import { compare } from "../runtime/comparison.ts";
import { createValueError } from "../runtime/exceptions.ts";
import { createCompoundKey } from "../runtime/hashing.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { formatStringRepr } from "../runtime/repr.ts";
import { createBuiltInType, PyType, unwrapPrimitive } from "../runtime/types.ts";
import { type BinaryOperator, type HashKey, type Ordering, PyObject, type Value } from "../runtime/values.ts";

const PURE_PATH = createBuiltInType("PurePath", "pathlib");
const PURE_POSIX_PATH = createBuiltInType("PurePosixPath", "pathlib", PURE_PATH);
const PATH = createBuiltInType("Path", "pathlib", PURE_PATH);
const POSIX_PATH = new PyType("PosixPath", [PATH, PURE_POSIX_PATH], "pathlib", [PATH, ...PURE_POSIX_PATH.mro]);

/** Maps each path class to the concrete class that its constructor instantiates. */
export const PATH_TYPES = new Map([
  [PURE_PATH, PURE_POSIX_PATH],
  [PURE_POSIX_PATH, PURE_POSIX_PATH],
  [PATH, POSIX_PATH],
  [POSIX_PATH, POSIX_PATH],
]);

class PyPath extends PyObject {
  constructor(
    readonly type: PyType,
    readonly root: string,
    readonly components: readonly string[],
  ) {
    super();
  }

  get name(): string {
    return this.components.at(-1) ?? "";
  }

  get suffix(): string {
    const dotIndex = this.name.lastIndexOf(".");
    return dotIndex > 0 && dotIndex < this.name.length - 1 ? this.name.slice(dotIndex) : "";
  }

  override str(): string {
    const text = this.root + this.components.join("/");
    consumeStepsForSize(text.length);
    return text || ".";
  }

  override repr(): string {
    return `${this.type.name}(${formatStringRepr(this.str())})`;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyPath ? other.str() === this.str() : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return other instanceof PyPath ? compare(operator, this.str().split("/"), other.str().split("/")) : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("path", this.str());
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (operator !== "/" || !(other instanceof PyPath || typeof unwrapPrimitive(other) === "string")) return undefined;
    return joinPath(this.type, isReflected ? [other, this] : [this, other]);
  }
}

function formatPathTypeError(actualType: string): string {
  return `argument should be a str or an os.PathLike object where __fspath__ returns a str, not '${actualType}'`;
}

export function joinPath(type: PyType, segments: readonly Value[]): PyPath {
  const segmentTexts = segments.map((segment) =>
    segment instanceof PyPath ? segment.str() : requireString(segment, formatPathTypeError),
  );
  consumeStepsForSize(segmentTexts.reduce((sum, { length }) => sum + length + 8, 0));
  const effectiveSegments = segmentTexts.slice(
    Math.max(
      0,
      segmentTexts.findLastIndex((text) => text.startsWith("/")),
    ),
  );
  const components = effectiveSegments.flatMap((text) => text.split("/")).filter((name) => name !== "" && name !== ".");
  // POSIX keeps exactly two leading slashes.
  return new PyPath(type, /^\/\/(?!\/)|^\//.exec(effectiveSegments[0] ?? "")?.[0] ?? "", components);
}

function getSuffixes({ name }: PyPath): Value {
  consumeStepsForSize(name.length);
  return name.endsWith(".") ? [] : (name.replace(/^\.+/, "").match(/\.[^.]*/g) ?? []);
}

function getAncestor({ type, root, components }: PyPath, levelCount: number = 1): PyPath {
  consumeSteps(components.length);
  return new PyPath(type, root, components.slice(0, -levelCount));
}

function isRelativeTo(self: PyPath, { root, components }: PyPath): boolean {
  return root === self.root && components.every((name, index) => name === self.components[index]);
}

function getRelativePath(self: PyPath, other: Value): PyPath {
  const base = joinPath(self.type, [other]);
  if (!isRelativeTo(self, base))
    throw createValueError(`${formatStringRepr(self.str())} is not in the subpath of ${formatStringRepr(base.str())}`);
  consumeStepsForSize(self.components.length);
  return new PyPath(self.type, "", self.components.slice(base.components.length));
}

function getParts({ root, components }: PyPath): PyTuple {
  consumeStepsForSize(components.length);
  return new PyTuple(root === "" ? components : [root, ...components]);
}

defineMembers(PURE_PATH, {
  properties: {
    anchor: (self: PyPath) => self.root,
    drive: () => "",
    name: (self: PyPath) => self.name,
    parent: getAncestor,
    parents: (self: PyPath) => new PyTuple(self.components.map((_, index) => getAncestor(self, index + 1))),
    parts: getParts,
    root: (self: PyPath) => self.root,
    stem: ({ name, suffix }: PyPath) => name.slice(0, name.length - suffix.length),
    suffix: (self: PyPath) => self.suffix,
    suffixes: getSuffixes,
  },
  methods: {
    "as_posix()": (self: PyPath) => self.str(),
    "is_absolute()": (self: PyPath) => self.root !== "",
    "is_relative_to(other)": (self: PyPath, other: Value) => isRelativeTo(self, joinPath(self.type, [other])),
    "relative_to(other)": getRelativePath,
    "joinpath(*segments)": (self: PyPath, segments: Value[]) => joinPath(self.type, [self, ...segments]),
  },
  unsupported: "as_uri is_reserved match with_name with_segments with_stem with_suffix",
});

defineMembers(PATH, {
  unsupported: `absolute chmod cwd exists expanduser glob group hardlink_to home is_block_device is_char_device is_dir
    is_fifo is_file is_junction is_mount is_socket is_symlink iterdir lchmod lstat mkdir open owner read_bytes read_text
    readlink rename replace resolve rglob rmdir samefile stat symlink_to touch unlink walk write_bytes write_text`,
});

for (const [type, concreteType] of PATH_TYPES)
  defineMembers(type, {
    construct: { [`${type.name}(*segments)`]: (segments: Value[]) => joinPath(concreteType, segments) },
  });

export const PATHLIB_MODULE = new PyModule(
  "pathlib",
  Object.fromEntries(Array.from(PATH_TYPES.keys(), (type) => [type.name, type])),
);
