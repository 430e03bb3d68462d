/** Escapes control and bidirectional characters, so that untrusted `text` cannot inject terminal commands. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|\p{Bidi_Control}/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

// Avoids `toLocaleString`, because initializing `Intl` takes longer than a short run.
export function formatCount(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function formatBytes(bytes: number): string {
  const unitIndex = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** unitIndex).toFixed(unitIndex === 0 ? 0 : 1)} ${["B", "KB", "MB", "GB", "TB"][unitIndex]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 2 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Aligns `rows` in columns. The first `textColumnCount` columns are left-aligned, and the rest are right-aligned. */
export function formatTable(rows: readonly (readonly string[])[], textColumnCount: number = 1): string {
  const cells = rows.map((row) => row.map(escapeControlCharacters));
  const getColumnWidth = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const padCell = (cell: string, column: number): string =>
    column < textColumnCount ? cell.padEnd(getColumnWidth(column)) : cell.padStart(getColumnWidth(column));
  return cells.map((row) => row.map(padCell).join("  ").trimEnd()).join("\n");
}
