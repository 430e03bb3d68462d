// Usage: npm run audit:shortcuts -- [FORMS] [original|harder]
import { formatTable } from "../../src/cli/terminal.ts";
import { scoreShortcuts } from "./shortcuts.ts";
import { HARDER_VARIANTS, ORIGINAL_VARIANTS } from "./variants.ts";

const FORM_COUNT = Number(process.argv[2] ?? 20_000);
const variants = process.argv[3] === "harder" ? HARDER_VARIANTS : ORIGINAL_VARIANTS;
const columns = Object.values(variants).map((args) => scoreShortcuts(args, FORM_COUNT));
const rows = Object.keys(columns[0]).map((name) => [name, ...columns.map((column) => column[name].toFixed(3))]);
console.log(formatTable([["shortcut", ...Object.keys(variants)], ...rows]));
