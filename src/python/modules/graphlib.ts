import { callMethod } from "../runtime/attributes.ts";
import { createValueError, PyException, VALUE_ERROR } from "../runtime/exceptions.ts";
import { computeHashKey } from "../runtime/hashing.ts";
import { PyIterator, toList } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType } from "../runtime/types.ts";
import { type HashKey, PyObject, type Value } from "../runtime/values.ts";

const CYCLE_ERROR = createBuiltInType("CycleError", "graphlib", VALUE_ERROR);
const TOPOLOGICAL_SORTER = createBuiltInType("TopologicalSorter", "graphlib");

interface Vertex {
  value: Value;
  predecessorCount: number;
  successors: Vertex[];
}

class TopologicalSorter extends PyObject {
  readonly type = TOPOLOGICAL_SORTER;
  private readonly vertices = new Map<HashKey, Vertex>();
  private isPrepared = false;

  add(node: Value, predecessors: readonly Value[]): null {
    if (this.isPrepared) throw createValueError("Nodes cannot be added after a call to prepare()");
    consumeSteps(1 + predecessors.length);
    const vertex = this.getOrCreateVertex(node);
    vertex.predecessorCount += predecessors.length;
    for (const predecessor of predecessors) this.getOrCreateVertex(predecessor).successors.push(vertex);
    return null;
  }

  prepare(): null {
    if (this.isPrepared) throw createValueError("cannot prepare() more than once");
    this.isPrepared = true;
    const visitedVertices = new Set<Vertex>();
    const path = new Set<Vertex>();
    const stack: { vertex?: Vertex; successorIterator: Iterator<Vertex> }[] = [
      { successorIterator: this.vertices.values() },
    ];
    while (stack.length > 0) {
      const { done, value: vertex } = stack[stack.length - 1].successorIterator.next();
      if (done) path.delete(stack.pop()?.vertex as Vertex);
      else if (path.has(vertex)) {
        const cycle = [...path, vertex].slice([...path].indexOf(vertex));
        throw new PyException(CYCLE_ERROR, ["nodes are in a cycle", cycle.map(({ value }) => value)]);
      } else if (!visitedVertices.has(vertex)) {
        visitedVertices.add(vertex);
        path.add(vertex);
        stack.push({ vertex, successorIterator: vertex.successors.values() });
      }
    }
    return null;
  }

  *iterateInOrder(): Generator<Value> {
    this.prepare();
    const readyVertices = [...this.vertices.values()].filter(({ predecessorCount }) => predecessorCount === 0);
    for (const { value, successors } of readyVertices) {
      yield value;
      for (const successor of successors) if (--successor.predecessorCount === 0) readyVertices.push(successor);
    }
  }

  private getOrCreateVertex(value: Value): Vertex {
    const key = computeHashKey(value);
    const vertex = this.vertices.get(key) ?? { value, predecessorCount: 0, successors: [] };
    this.vertices.set(key, vertex);
    return vertex;
  }
}

defineMembers(TOPOLOGICAL_SORTER, {
  construct: {
    "TopologicalSorter(graph?)": (graph: Value = null) => {
      const sorter = new TopologicalSorter();
      const entries = graph === null ? [] : toList(callMethod(graph, "items", [])).map(toList);
      for (const [node, predecessors] of entries) sorter.add(node, toList(predecessors));
      return sorter;
    },
  },
  methods: {
    "add(node, *predecessors)": (self: TopologicalSorter, node: Value, predecessors: Value[]) =>
      self.add(node, predecessors),
    "prepare()": (self: TopologicalSorter) => self.prepare(),
    "static_order()": (self: TopologicalSorter) => new PyIterator(self.iterateInOrder()),
  },
  unsupported: "done get_ready is_active",
});

export const GRAPHLIB_MODULE = new PyModule("graphlib", {
  TopologicalSorter: TOPOLOGICAL_SORTER,
  CycleError: CYCLE_ERROR,
});
