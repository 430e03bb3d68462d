// The page's static files. No other file is served.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { getFontPath } from "../core/font-files.ts";
import type { Route } from "./routes.ts";

function resolvePath(specifier: string): string {
  return fileURLToPath(import.meta.resolve(specifier));
}

const INDEX_HTML_PATH = resolvePath("#viewer/index.html");
const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".ttf": "font/ttf",
};

const FILES_BY_ROUTE: Record<string, string> = {
  "/": INDEX_HTML_PATH,
  "/page.js": resolvePath("#viewer-page"),
  "/style.css": resolvePath("#viewer/style.css"),
  "/episode.css": resolvePath("#viewer/episode.css"),
  "/icon.svg": resolvePath("#viewer/icon.svg"),
  "/regular.ttf": getFontPath("regular"),
  "/bold.ttf": getFontPath("bold"),
  "/preact.js": resolvePath("preact"),
  "/preact/hooks.js": resolvePath("preact/hooks"),
  "/preact/jsx-runtime.js": resolvePath("preact/jsx-runtime"),
};

export const FILE_ROUTES: Record<string, Route> = Object.fromEntries(
  Object.entries(FILES_BY_ROUTE).map(([route, path]) => [
    route,
    async () => ({ contentType: CONTENT_TYPES[extname(path)], content: await readFile(path) }),
  ]),
);

const [, importMap] = /<script type="importmap">(.*?)<\/script>/s.exec(
  readFileSync(INDEX_HTML_PATH, "utf8"),
) as RegExpExecArray;
/** A browser normalizes line endings to LF before it hashes an inline script. */
const IMPORT_MAP_HASH = createHash("sha256").update(importMap.replaceAll("\r\n", "\n")).digest("base64");

/**
 * If model output were ever parsed as HTML, this policy would still block its scripts and its requests to other
 * origins.
 */
export const CONTENT_SECURITY_POLICY = `default-src 'self'; script-src 'self' 'sha256-${IMPORT_MAP_HASH}'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;
