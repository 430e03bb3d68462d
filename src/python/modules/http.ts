// http.HTTPStatus.
import { consumeSteps, executionBudget } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { BUILT_IN_ATTRIBUTE_NAMES } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { createSyntheticDefinition } from "./class-building.ts";
import { EnumClass, INT_ENUM } from "./enum/enum-class.ts";
import { EnumMember } from "./enum/member.ts";

const STATUS_TABLE = `100 Continue; 101 Switching Protocols; 102 Processing; 103 Early Hints; 200 OK; 201 Created;
  202 Accepted; 203 Non-Authoritative Information; 204 No Content; 205 Reset Content; 206 Partial Content;
  207 Multi-Status; 208 Already Reported; 226 IM Used; 300 Multiple Choices; 301 Moved Permanently; 302 Found;
  303 See Other; 304 Not Modified; 305 Use Proxy; 307 Temporary Redirect; 308 Permanent Redirect; 400 Bad Request;
  401 Unauthorized; 402 Payment Required; 403 Forbidden; 404 Not Found; 405 Method Not Allowed; 406 Not Acceptable;
  407 Proxy Authentication Required; 408 Request Timeout; 409 Conflict; 410 Gone; 411 Length Required;
  412 Precondition Failed; 413 Request Entity Too Large; 414 Request-URI Too Long; 415 Unsupported Media Type;
  416 Requested Range Not Satisfiable; 417 Expectation Failed; 418 I'm a Teapot; 421 Misdirected Request;
  422 Unprocessable Entity; 423 Locked; 424 Failed Dependency; 425 Too Early; 426 Upgrade Required;
  428 Precondition Required; 429 Too Many Requests; 431 Request Header Fields Too Large;
  451 Unavailable For Legal Reasons; 500 Internal Server Error; 501 Not Implemented; 502 Bad Gateway;
  503 Service Unavailable; 504 Gateway Timeout; 505 HTTP Version Not Supported; 506 Variant Also Negotiates;
  507 Insufficient Storage; 508 Loop Detected; 510 Not Extended; 511 Network Authentication Required`;

const PHRASES_BY_CODE = new Map(
  STATUS_TABLE.split(/;\s+/).map((status) => [Number(status.slice(0, 3)), status.slice(4)]),
);
const CODES_BY_NAME = new Map(
  Array.from(PHRASES_BY_CODE, ([code, phrase]) => [phrase.toUpperCase().replace("'", "").replace(/[ -]/g, "_"), code]),
);
/** Ordered by the first digit of the status code. */
const CATEGORY_PROPERTIES = ["is_informational", "is_success", "is_redirection", "is_client_error", "is_server_error"];
for (const name of ["phrase", ...CATEGORY_PROPERTIES, ...CODES_BY_NAME.keys()]) BUILT_IN_ATTRIBUTE_NAMES.add(name);

class HttpStatusMember extends EnumMember {
  override getAttribute(name: string): Value | undefined {
    const code = this.primitive as number;
    if (CATEGORY_PROPERTIES.includes(name)) return name === CATEGORY_PROPERTIES[Math.floor(code / 100) - 1];
    return super.getAttribute(name) ?? (name === "phrase" ? PHRASES_BY_CODE.get(code) : undefined);
  }
}

class HttpStatusClass extends EnumClass {
  constructor() {
    super({ ...createSyntheticDefinition("HTTPStatus", [INT_ENUM]), namespace: new Map(CODES_BY_NAME) });
    this.unsupportedAttributes.add("description");
  }

  protected override createMember(name: string, value: Value): EnumMember {
    return new HttpStatusMember(this, name, value, value);
  }
}

/** Python code can mutate an enum and its members, so each loaded source gets a separate `HTTPStatus` class. */
class HttpModule extends PyModule {
  override getAttribute(name: string): Value {
    if (name !== "HTTPStatus") return super.getAttribute(name);
    if (!executionBudget.moduleState.has("http")) {
      consumeSteps(CODES_BY_NAME.size * 10);
      executionBudget.moduleState.set("http", new HttpStatusClass());
    }
    return executionBudget.moduleState.get("http") as HttpStatusClass;
  }
}

export const HTTP_MODULE = new HttpModule("http", { HTTPStatus: null });
