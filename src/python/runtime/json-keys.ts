// JSON objects usually repeat the keys of earlier objects. By following a trie of the key sequences seen so far, the
// parser recognises a key without allocating a string, and objects with the same keys share one layout.

const MAX_KEY_COUNT = 48;
const MAX_CHILD_COUNT = 256;
const MAX_KEY_LENGTH = 64;
const MAX_NODE_COUNT = 20_000;

let nodeCount = 0;

export class KeyTrieNode {
  /** The most recently visited child, which predicts the next key. */
  predictedChild: KeyTrieNode | null = null;
  /** The node of the first key, and the key count, of the most recent object nested under this key. */
  predictedNestedNode: KeyTrieNode | null = null;
  predictedNestedSize = 0;
  private children: Map<string, KeyTrieNode> | null = null;

  /** `key` is the last of `keys`. */
  constructor(
    readonly keys: readonly string[],
    readonly key: string,
  ) {}

  /**
   * Returns null if `key` is a duplicate, or if the object should be stored in a Map. `key` must need no escapes in
   * JSON.
   */
  getOrCreateChild(key: string): KeyTrieNode | null {
    let child = this.children?.get(key);
    if (child === undefined) {
      if (this.keys.length === MAX_KEY_COUNT || key.length > MAX_KEY_LENGTH || this.keys.includes(key)) return null;
      if (this.children === null || this.children.size === MAX_CHILD_COUNT) this.children = new Map();
      // Copies `key`, because a sliced string would retain the entire reply.
      const keyCopy = structuredClone(key);
      child = new KeyTrieNode([...this.keys, keyCopy], keyCopy);
      this.children.set(keyCopy, child);
      nodeCount++;
    }
    this.predictedChild = child;
    return child;
  }
}

let root = new KeyTrieNode([], "");

/** Returns the root, after discarding the trie if it has more than MAX_NODE_COUNT nodes. */
export function getKeyTrieRoot(): KeyTrieNode {
  if (nodeCount > MAX_NODE_COUNT) [root, nodeCount] = [new KeyTrieNode([], ""), 0];
  return root;
}
