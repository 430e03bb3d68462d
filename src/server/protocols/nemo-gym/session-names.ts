// NeMo Gym's environment servers choose session names, and may repeat /seed_session or /close_session on any
// connection. The primary process therefore stores the names, as digests.
import { BoundedMap } from "../../bounded-map.ts";

/** The number of names stored in addition to `maxSessions`. */
const CLOSED_NAME_CAPACITY = 65_536;

export interface NamedSession {
  /** Null if the name was closed before any /seed_session request. */
  id: string | null;
  isClosed: boolean;
}

export class SessionNames {
  private readonly sessions: Map<string, NamedSession>;

  constructor(maxSessions: number) {
    this.sessions = new BoundedMap(maxSessions + CLOSED_NAME_CAPACITY);
  }

  /** Assigns `name` to the session `id` unless the name is already assigned or closed. Returns the name's entry. */
  claimName(name: string, id: string): NamedSession {
    return this.sessions.get(name) ?? this.setEntry(name, { id, isClosed: false });
  }

  closeName(name: string): NamedSession {
    return this.setEntry(name, { id: this.findName(name)?.id ?? null, isClosed: true });
  }

  findName(name: string): NamedSession | undefined {
    return this.sessions.get(name);
  }

  private setEntry(name: string, session: NamedSession): NamedSession {
    this.sessions.set(name, session);
    return session;
  }
}
