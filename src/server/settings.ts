/** The settings that the primary process sends to each worker. */
export interface ServerSettings {
  /** An environment name, or the absolute path of a module. */
  env: string;
  envArgs: Record<string, unknown>;
  /** The digest of the dataset or templates when the server started. */
  datasetDigest: string | undefined;
  host: string;
  port: number;
  token: string | null;
  maxSessions: number;
  idleSeconds: number;
  isRecording: boolean;
}

/** Exceeds the longest reply that an environment validates, with any JSON escaping. */
export const MAX_MESSAGE_BYTES = 8 * 2 ** 20;

/**
 * The largest tool call budget of pdf-form-fill. A message could contain millions of calls, which would block a
 * process's other sessions.
 */
export const MAX_TOOL_CALLS = 10_000;

/**
 * The limit on the JSON size of an episode's messages. Readers accept a record of 64 MiB, and some formats escape the
 * text once more.
 */
export const MAX_EPISODE_BYTES = 24 * 2 ** 20;

/**
 * The body of NeMo Gym's /verify repeats all of a model's output, and rejecting it would leave the episode without a
 * score.
 */
export const MAX_VERIFY_BYTES = 256 * 2 ** 20;
