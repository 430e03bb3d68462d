import { type ModelTable, parseTables } from "../table.ts";
import { COMMERCE_DOMAINS } from "./commerce.ts";
import { INDUSTRY_DOMAINS } from "./industry.ts";
import { LEISURE_DOMAINS } from "./leisure.ts";
import { PUBLIC_SERVICE_DOMAINS } from "./public-services.ts";
import { SHARED_MODEL_TABLES } from "./shared.ts";

const DOMAINS: Record<string, string> = {
  ...COMMERCE_DOMAINS,
  ...INDUSTRY_DOMAINS,
  ...LEISURE_DOMAINS,
  ...PUBLIC_SERVICE_DOMAINS,
};
const tableCache = new Map<string, ModelTable[]>();

export const DOMAIN_NAMES = Object.keys(DOMAINS);

/** Returns the model tables of `domain`, with the root model first and the shared models last. */
export function getDomainTables(domain: string): ModelTable[] {
  const tables = tableCache.get(domain) ?? parseTables(DOMAINS[domain] + SHARED_MODEL_TABLES);
  tableCache.set(domain, tables);
  return tables;
}
