/** Tests import the source, but worker threads and child processes run the bundle. */
export async function setup() {
  await import("../../scripts/build.js");
}
