// One process's HTTP and WebSocket server.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type ServerOptions, WebSocketServer } from "ws";
import { quoteValue } from "../../core/errors.ts";
import { callTool, isTrainerRequest, removeRolloutPrefix } from "../protocols/nemo-gym/dispatch.ts";
import { NEMO_GYM_ROUTES } from "../protocols/nemo-gym/routes.ts";
import { createOpenApiDocument, OPENENV_ROUTES } from "../protocols/openenv/routes.ts";
import { CLOSE_CODE_GOING_AWAY, WebSocketConnection } from "../protocols/openenv/socket.ts";
import { RequestError, toRequestError } from "../request-error.ts";
import type { SessionRegistry } from "../sessions/session-registry.ts";
import { MAX_MESSAGE_BYTES, MAX_VERIFY_BYTES, type ServerSettings } from "../settings.ts";
import { authorizeRequest } from "./authorization.ts";
import type { RouteContext, Routes } from "./routes.ts";

const ROUTES: Routes = {
  ...OPENENV_ROUTES,
  ...NEMO_GYM_ROUTES,
  "GET /openapi.json": { summary: "These routes", handle: () => createOpenApiDocument(ROUTES) },
};
const SESSION_COOKIE_PATTERN = /(?:^|;\s*)rollmill_session=([\w-]+)/;
/** Longer than clients' keep-alive timeouts, so that no client sends a request on a connection that is being closed. */
const KEEP_ALIVE_TIMEOUT_MS = 75_000;
const CLOSE_TIMEOUT_MS = 2000;

function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let byteCount = 0;
    request.on("data", (chunk: Buffer) => {
      byteCount += chunk.length;
      // The rest of an oversized body is read and discarded, because most clients read no response until they have sent
      // it all.
      if (byteCount <= maxBytes) chunks.push(chunk);
      else if (chunks.splice(0).length > 0)
        reject(new RequestError("size", `a body may have at most ${maxBytes / 2 ** 20} MiB`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks).toString()));
    request.on("error", reject);
  });
}

async function routeRequest(method: string | undefined, path: string, context: RouteContext): Promise<unknown> {
  const { cookie } = context;
  if (method === "POST" && cookie !== null && !(await isTrainerRequest(path, cookie, context)))
    return callTool(path, cookie, context);
  const routeKey = `${method} ${path}`;
  if (Object.hasOwn(ROUTES, routeKey)) return ROUTES[routeKey].handle(context);
  throw new RequestError(
    "unknown",
    `unknown route ${quoteValue(routeKey)}; a tool call requires the cookie that /seed_session sets`,
  );
}

export class Listener {
  private readonly server: Server = createServer({
    keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS,
    noDelay: true,
    // A model chooses the path, and Node's own 431 response would not set the cookie.
    maxHeaderSize: MAX_MESSAGE_BYTES,
  });
  // There is no pong timeout, because a client may block while its model generates.
  private readonly webSocketServer = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    closeTimeout: CLOSE_TIMEOUT_MS,
  } as ServerOptions);
  private readonly connections = new Set<WebSocketConnection>();

  constructor(
    private readonly registry: SessionRegistry,
    private readonly settings: ServerSettings,
  ) {
    this.server.on("request", (request, response) => this.handleRequest(request, response));
    this.server.on("upgrade", (request, socket, head) => this.handleUpgrade(request, socket, head));
  }

  /** Starts listening, and returns the bound port. */
  async listen(): Promise<number> {
    const { host, port } = this.settings;
    await once(this.server.listen({ host, port, backlog: 8192 }), "listening").catch((error) => {
      throw error.code === "EADDRINUSE" ? new Error(`port ${port} of ${host} is in use; choose another --port`) : error;
    });
    return (this.server.address() as { port: number }).port;
  }

  async closeOrphanedSockets(): Promise<void> {
    await Promise.all(Array.from(this.connections, (connection) => connection.closeIfOrphaned()));
  }

  close(): void {
    this.server.close();
    for (const socket of this.webSocketServer.clients)
      socket.close(CLOSE_CODE_GOING_AWAY, "the server is shutting down");
  }

  private async handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const cookie = SESSION_COOKIE_PATTERN.exec(request.headers.cookie ?? "")?.[1] ?? null;
    let context: RouteContext | undefined;
    let body: string;
    try {
      const target = authorizeRequest(request, this.settings);
      const path = removeRolloutPrefix(target.path);
      const bodyText = await readBody(
        request,
        cookie !== null && path === "/verify" ? MAX_VERIFY_BYTES : MAX_MESSAGE_BYTES,
      );
      context = { registry: this.registry, bodyText, query: target.query, cookie };
      const result = await routeRequest(request.method, path, context);
      body = typeof result === "string" ? result : JSON.stringify(result);
    } catch (error) {
      const { status, message, code } = toRequestError(error);
      response.statusCode = status;
      body = JSON.stringify({ detail: message, code });
    }
    // Some agents keep only the cookies of the latest response, and without one their model could reach every route.
    const sessionId = context?.cookie ?? cookie;
    if (sessionId !== null)
      response.setHeader("set-cookie", `rollmill_session=${sessionId}; Path=/; HttpOnly; SameSite=Strict`);
    response.setHeader("content-type", "application/json").end(body);
  }

  private handleUpgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    try {
      const { path, query } = authorizeRequest(request, this.settings);
      if (path !== "/ws") throw new RequestError("unknown", "the WebSocket is at /ws");
      this.webSocketServer.handleUpgrade(request, stream, head, (socket) => {
        const connection = new WebSocketConnection(socket, this.registry, query.get("session_id"));
        this.connections.add(connection);
        socket.on("close", () => this.connections.delete(connection));
      });
    } catch (error) {
      const { status, message } = toRequestError(error);
      const responseHead = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: ${Buffer.byteLength(message)}`;
      stream.on("error", () => {}).end(`${responseHead}\r\n\r\n${message}`, () => stream.destroy());
    }
  }
}
