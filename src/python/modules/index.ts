import { PyModule } from "../runtime/natives.ts";
import { ABC_MODULE } from "./abc.ts";
import { BASE64_MODULE } from "./base64.ts";
import { BINASCII_MODULE } from "./binascii.ts";
import { BISECT_MODULE } from "./bisect.ts";
import { CALENDAR_MODULE } from "./calendar.ts";
import { COLLECTIONS_ABC_MODULE } from "./collections/abc.ts";
import { COLLECTIONS_MODULE } from "./collections/index.ts";
import { COLORSYS_MODULE } from "./colorsys.ts";
import { CONTEXTLIB_MODULE } from "./contextlib.ts";
import { COPY_MODULE } from "./copy.ts";
import { CSV_MODULE } from "./csv.ts";
import { DATACLASSES_MODULE } from "./dataclasses.ts";
import { DATETIME_MODULE } from "./datetime/index.ts";
import { DECIMAL_MODULE } from "./decimal/index.ts";
import { DIFFLIB_MODULE } from "./difflib.ts";
import { ENUM_MODULE } from "./enum/index.ts";
import { FNMATCH_MODULE } from "./fnmatch.ts";
import { FRACTIONS_MODULE } from "./fractions.ts";
import { FUNCTOOLS_MODULE } from "./functools.ts";
import { FUTURE_MODULE } from "./future.ts";
import { GRAPHLIB_MODULE } from "./graphlib.ts";
import { HASHLIB_MODULE } from "./hashlib.ts";
import { HEAPQ_MODULE } from "./heapq.ts";
import { HMAC_MODULE } from "./hmac.ts";
import { HTML_MODULE } from "./html.ts";
import { HTTP_MODULE } from "./http.ts";
import { IO_MODULE } from "./io.ts";
import { IPADDRESS_MODULE } from "./ipaddress/index.ts";
import { ITERTOOLS_MODULE } from "./itertools.ts";
import { JSON_MODULE } from "./json.ts";
import { KEYWORD_MODULE } from "./keyword.ts";
import { LOGGING_MODULE } from "./logging.ts";
import { MATH_MODULE } from "./math/index.ts";
import { NUMBERS_MODULE } from "./numbers.ts";
import { OPERATOR_MODULE } from "./operator.ts";
import { OS_MODULE, OS_PATH_MODULE } from "./os-path.ts";
import { PATHLIB_MODULE } from "./pathlib.ts";
import { RANDOM_MODULE } from "./random.ts";
import { RE_MODULE } from "./re/index.ts";
import { SECRETS_MODULE } from "./secrets.ts";
import { SHLEX_MODULE } from "./shlex.ts";
import { STATISTICS_MODULE } from "./statistics.ts";
import { STRING_MODULE } from "./string.ts";
import { STRUCT_MODULE } from "./struct.ts";
import { SYS_MODULE } from "./sys.ts";
import { TEXTWRAP_MODULE } from "./textwrap.ts";
import { TIME_MODULE } from "./time.ts";
import { TYPES_MODULE } from "./types.ts";
import { TYPING_EXTENSIONS_MODULE, TYPING_MODULE } from "./typing.ts";
import { UNICODEDATA_MODULE } from "./unicodedata.ts";
import { URLLIB_MODULE, URLLIB_PARSE_MODULE } from "./urllib.ts";
import { UUID_MODULE } from "./uuid.ts";
import { WARNINGS_MODULE } from "./warnings.ts";
import { ZLIB_MODULE } from "./zlib.ts";
import { ZONEINFO_MODULE } from "./zoneinfo.ts";

/** Modules that Python sources often import but do not use. The import succeeds, and any use throws `Unsupported`. */
const IMPORT_ONLY_MODULES = "ast pprint inspect traceback mimetypes locale array cmath codecs contextvars gzip weakref";

/** The standard library's supported modules. */
export const STANDARD_MODULES: readonly PyModule[] = [
  ABC_MODULE,
  BASE64_MODULE,
  BINASCII_MODULE,
  BISECT_MODULE,
  CALENDAR_MODULE,
  COLLECTIONS_ABC_MODULE,
  COLLECTIONS_MODULE,
  COLORSYS_MODULE,
  CONTEXTLIB_MODULE,
  COPY_MODULE,
  CSV_MODULE,
  DATACLASSES_MODULE,
  DATETIME_MODULE,
  DECIMAL_MODULE,
  DIFFLIB_MODULE,
  ENUM_MODULE,
  FNMATCH_MODULE,
  FRACTIONS_MODULE,
  FUNCTOOLS_MODULE,
  FUTURE_MODULE,
  GRAPHLIB_MODULE,
  HASHLIB_MODULE,
  HEAPQ_MODULE,
  HMAC_MODULE,
  HTML_MODULE,
  HTTP_MODULE,
  IO_MODULE,
  IPADDRESS_MODULE,
  ITERTOOLS_MODULE,
  JSON_MODULE,
  KEYWORD_MODULE,
  LOGGING_MODULE,
  MATH_MODULE,
  NUMBERS_MODULE,
  OPERATOR_MODULE,
  OS_MODULE,
  OS_PATH_MODULE,
  PATHLIB_MODULE,
  RANDOM_MODULE,
  RE_MODULE,
  SECRETS_MODULE,
  SHLEX_MODULE,
  STATISTICS_MODULE,
  STRING_MODULE,
  STRUCT_MODULE,
  SYS_MODULE,
  TEXTWRAP_MODULE,
  TIME_MODULE,
  TYPES_MODULE,
  TYPING_EXTENSIONS_MODULE,
  TYPING_MODULE,
  UNICODEDATA_MODULE,
  URLLIB_MODULE,
  URLLIB_PARSE_MODULE,
  UUID_MODULE,
  WARNINGS_MODULE,
  ZLIB_MODULE,
  ZONEINFO_MODULE,
  ...IMPORT_ONLY_MODULES.split(" ").map((name) => new PyModule(name, {})),
];
