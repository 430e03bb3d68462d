/** The number of episodes in a shard, which is also the maximum number of rollouts of one example. */
export const SHARD_EPISODES = 4096;
export const MAX_WORKERS = 1024;
/** The maximum number of episodes that one command renders. */
export const MAX_RENDERED_EPISODES = 10_000;
/** The maximum number of concurrent model episodes. Each has its own connection. */
export const MAX_CONCURRENT_EPISODES = 20_000;
