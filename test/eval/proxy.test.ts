import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { resolveProxy } from "../../src/core/proxy.ts";
import { evaluate } from "../../src/index.ts";
import { createTempDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { createCompletion, createToolCall, sendResponse, startModelServer } from "../support/model-server.ts";

const DONE_COMPLETION = createCompletion({ tool_calls: [createToolCall("done")] });
const CREDENTIALS = "SECRETuser:SECRET%2Fword";
const AUTHORIZATION = `Basic ${btoa("SECRETuser:SECRET/word")}`;
const evaluateEndpoint = (baseUrl) =>
  evaluate({ env: "pdf-form-fill", examples: 1, maxRetries: 0, baseUrl, out: createTempDirectory() });

function setProxyVariables(variables) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"])
    for (const variable of [name, name.toUpperCase()]) vi.stubEnv(variable, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Starts a proxy that responds to each request with `status`, rejects each CONNECT, and forwards nothing. */
async function startProxy(status = 200) {
  const requests = [];
  const recordRequest = ({ method, url, headers }) => requests.push([method, url, headers["proxy-authorization"]]);
  const server = createServer((request, response) => {
    recordRequest(request);
    sendResponse(response, status, status === 200 ? DONE_COMPLETION : `denied: SECRETuser ${AUTHORIZATION}`);
  }).on("connect", (request, socket) => {
    recordRequest(request);
    socket.end("HTTP/1.1 407 Denied SECRETuser\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, address: `${CREDENTIALS}@127.0.0.1:${server.address().port}` };
}

useInlinePools();

test.each([
  ["HTTP_PROXY", "http://"],
  ["http_proxy", ""],
])("an http endpoint is reached through %s", async (variable, scheme) => {
  const { requests, address } = await startProxy();
  setProxyVariables({ [variable]: scheme + address });
  expect((await evaluateEndpoint("http://model.invalid/v1")).errors).toBe(0);
  expect(requests).toEqual([["POST", "http://model.invalid/v1/chat/completions", AUTHORIZATION]]);
});

test.each([
  ["HTTPS_PROXY", "https", ["CONNECT", "model.invalid:443"]],
  ["HTTP_PROXY", "http", ["POST", "http://model.invalid/v1/chat/completions"]],
])("a 407 from %s stops the run, and shows no credentials", async (variable, scheme, expected) => {
  const { requests, address } = await startProxy(407);
  setProxyVariables({ [variable]: `http://${address}` });
  const { message } = await evaluateEndpoint(`${scheme}://model.invalid/v1`).catch((error) => error);
  expect(requests).toEqual([[...expected, AUTHORIZATION]]);
  expect(message).toMatch(new RegExp(`407.*${variable}`));
  expect(message).not.toMatch(/SECRET|U0VDUkVU/);
});

test("a loopback endpoint is reached directly", async () => {
  const { requests, address } = await startProxy();
  const server = await startModelServer(() => DONE_COMPLETION);
  setProxyVariables({ HTTP_PROXY: `http://${address}` });
  expect([(await evaluateEndpoint(server.url)).errors, server.requestCount, requests]).toEqual([0, 1, []]);
});

test.each([
  ["http://localhost:8000", "", false],
  ["http://[::1]:8000", "", false],
  ["http://0.0.0.0:8000", "", false],
  ["http://127.example.com", "", true],
  ["http://api.example.com", "*", false],
  ["http://api.example.com", "other.test, EXAMPLE.com", false],
  ["http://api.example.com", "*.example.com", false],
  ["http://api.example.com", ".example.com:80", false],
  ["http://api.example.com", "example.com:8000", true],
  ["http://myexample.com", "example.com", true],
  ["http://192.0.2.7", "192.0.2.0/24", false],
  ["http://192.0.2.7", "198.51.100.0/24,192.0.2.0/99", true],
])("%s with NO_PROXY=%j uses the proxy: %s", (url, bypassRules, expected) => {
  setProxyVariables({ HTTP_PROXY: "http://proxy.invalid", NO_PROXY: bypassRules });
  expect(resolveProxy(new URL(url)) !== undefined).toBe(expected);
});

test("a SOCKS proxy is a usage error that does not quote the variable's value", () => {
  setProxyVariables({ https_proxy: `socks5://${CREDENTIALS}@proxy.invalid` });
  expect(() => resolveProxy(new URL("https://model.invalid"))).toThrow(/^https_proxy must be(?!.*SECRET)/);
});
