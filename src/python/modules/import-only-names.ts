// Names that the real modules export and this interpreter does not implement. Unused imports are common, so only using
// such a name is rejected.
const PYDANTIC_ERRORS = `PydanticErrorCodes PydanticSchemaGenerationError PydanticImportError PydanticUndefinedAnnotation
  PydanticInvalidForJsonSchema`;
const PYDANTIC_TYPES = "Secret SocketPath EncodedBytes EncodedStr Base64UrlBytes Base64UrlStr";
const PYDANTIC_NETWORKS = "validate_email ClickHouseDsn SnowflakeDsn";

const IMPORT_ONLY_NAMES: Record<string, string> = {
  abc: "ABCMeta abstractproperty",
  ast: "literal_eval parse",
  base64: "encodebytes decodebytes b16encode b16decode b85encode b85decode",
  calendar: "Calendar leapdays timegm",
  collections: "UserDict UserList UserString",
  "collections.abc": "Awaitable Coroutine AsyncIterable AsyncIterator Reversible KeysView ItemsView ValuesView",
  contextlib: "asynccontextmanager contextmanager closing nullcontext ExitStack",
  csv: "writer DictWriter",
  dataclasses: "Field make_dataclass",
  enum: "ReprEnum verify member nonmember UNIQUE CONTINUOUS",
  functools: "update_wrapper partialmethod singledispatch singledispatchmethod",
  hashlib: "blake2b blake2s pbkdf2_hmac",
  http: "HTTPMethod",
  io: "BytesIO",
  ipaddress: "collapse_addresses summarize_address_range",
  json: "dump load JSONDecoder JSONEncoder",
  math: "cbrt erf erfc frexp gamma ldexp lgamma nextafter remainder sumprod ulp",
  pathlib: "PureWindowsPath WindowsPath",
  pprint: "pprint pformat",
  random: "Random randrange sample seed shuffle",
  secrets: "choice randbelow randbits",
  statistics: "NormalDist correlation covariance geometric_mean harmonic_mean linear_regression",
  textwrap: "indent",
  types: "FunctionType GenericAlias SimpleNamespace UnionType",
  "urllib.parse": "urljoin urldefrag",
  annotated_types: "BaseMetadata GroupedMetadata Timezone LowerCase UpperCase IsDigits IsFinite",
  pydantic: `BaseConfig validate_call validate_arguments VERSION PydanticDeprecatedSince20 ${PYDANTIC_ERRORS}
    ${PYDANTIC_TYPES} ${PYDANTIC_NETWORKS}`,
  "pydantic.errors": PYDANTIC_ERRORS,
  "pydantic.types": PYDANTIC_TYPES,
  "pydantic.networks": PYDANTIC_NETWORKS,
  "pydantic.json_schema": "Examples GenerateJsonSchema JsonSchemaMode model_json_schema models_json_schema",
  pydantic_core: "Url MultiHostUrl ArgsKwargs PydanticUndefinedType SchemaError to_json from_json to_jsonable_python",
};

const NAMES_BY_MODULE = new Map(
  Object.entries(IMPORT_ONLY_NAMES).map(([module, names]) => [module, new Set(names.split(/\s+/))]),
);

export function isImportOnlyName(module: string, name: string): boolean {
  return NAMES_BY_MODULE.get(module)?.has(name) ?? false;
}
