// A plan or a diff ends up in CI logs and pull requests, so every value passes through here on its way out.
import type { FieldChange } from '../aws/changes.ts';
import { parseDocument } from '../aws/documents.ts';
import { factsOf, fieldFacts } from '../aws/facts/index.ts';
import { groupBy } from '../model/collections.ts';
import {
  asText,
  getIn,
  isEqual,
  isObject,
  keysIn,
  mapFields,
  sortedJson,
  type Json,
  type Path,
} from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';

const HIDDEN = '(hidden)';

/** Containers and functions keep their environment under these names. */
const ENVIRONMENT = /^(env|envVars|environment|\w*environment_?variables?)$/i;
/** Commands, scripts, headers and connection settings, in which no pattern can tell a password from any other word. */
const FREE_TEXT =
  /(commands?|cmd|entry.?point|arguments|script|buildspec|connection(String|Attributes)|(jvm|java).?opt(ion)?s|(custom|http|insert|request)Headers?)(\.\$)?$|(header|querystring)\.|^(args|dsn|headers?(\.\$)?|(header|query(String)?)Parameters|dockerLabels|on(Create|Start)|contentBase64|\w+ConfigContent)$/i;
const SECRET_DATA = /^(data|stringData|binaryData)$/;
/** Where other providers' resources carry a chart's or a module's settings. */
const FOREIGN_SETTINGS = /^(values?|vars|varmap)$/;
const SECRET_NAME =
  /((?<!by|com)pass(w(or)?d|phrase)?|pwd|secret(.?(string|value))?|token|credential|authorization|(api|private|secret|access|license|shared).?key(.?pem)?|user.?data(base64)?|last-applied-configuration)s?[_-]?\d*$/i;
/** Users name the keys of a map freely, as in `PasswordOfAdmin`. A key that ends like `SecretArn` only says where one is. */
const SECRET_KEY =
  /(passw|pwd|secret|token|credential|(api|private|encryption|signing|master).?key)(?!.*(arn|name|id|length)$)/i;
const SECRET_TEXTS = [
  // A URL or a data source name with credentials.
  /:\/\/[^\s/]{0,300}@|:\/\/[^\s/:]{0,100}:\S{0,300}@|@tcp\(/,
  // A URL or a path with a query, and a webhook, whose path is its secret.
  /:\/\/\S{0,2000}\?\S|\?[\w.%-]{1,100}=|:\/\/hooks\.|:\/\/\S{0,300}\/webhook\w*\//i,
  // A private key, a script, or a header's value.
  /PRIVATE KEY|^#!|\b(Bearer|Basic) [\w+/.-]{8}/,
  // A text that sets something like a secret, an environment or a command.
  /(passw(or)?d|pass(?![a-z])|pwd|secret|token|api.?key)\w*["']? ?(=|: )|--[\w-]{0,40}(pass|secret|token|key)[\w-]{0,40}[ =]/i,
  /\b(requirepass|masterauth)\s|\bidentified by\s/i,
  /\b(env(ironment)?|(run)?commands?|args|entrypoint):\s/i,
];

/** JSON that is cut short or encoded twice, or what a Go template prints when `toJson` is forgotten. */
const BROKEN_DOCUMENT = /^[\s"']*[[{].*["'\n]|\bmap\[/s;
/** A container's `secrets` only say where they are kept, and `httpTokens` is a switch. */
const NO_SECRET = /^(secrets|httpTokens)$/;
const PAIR_NAME = /(name|key)$/i;
const PAIR_VALUE = /values?$/i;

/** The value with every secret in it replaced. A document in a string stays one. */
export function redacted(manifest: Manifest, path: Path, value: Json | undefined): Json | undefined {
  if (value === undefined || value === null) return value;
  if (Array.isArray(value)) return value.map((item, i) => redacted(manifest, [...path, i], item) ?? null);
  if (isObject(value)) {
    const isPair = isSecretPair(value);
    return mapFields(value, (child, name) =>
      isPair && PAIR_VALUE.test(name) ? HIDDEN : redacted(manifest, [...path, name], child),
    );
  }
  if (isSecret(manifest, path, value)) return HIDDEN;
  if (typeof value !== 'string') return value;

  const document = parseDocument(value);
  // A document that does not parse could have anything anywhere.
  if (document === undefined) {
    // A ConfigMap's value of several words is a script or a program's settings, in a syntax of its own.
    const isFile = manifest.kind === 'ConfigMap' && path[0] === 'data' && /\S\s+\S/.test(value);
    return isFile || [BROKEN_DOCUMENT, ...SECRET_TEXTS].some((sign) => sign.test(value)) ? HIDDEN : value;
  }
  const safe = redacted(manifest, path, document);
  return isEqual(safe, document) ? value : JSON.stringify(safe);
}

/** Another program's message, up to the word in which it seems to start on a secret. */
export function beforeAnySecret(message: string): string {
  const starts = [...SECRET_TEXTS, /\bmap\[/].map((sign) => message.search(sign)).filter((index) => index >= 0);
  return starts.length === 0 ? message : `${message.slice(0, Math.min(...starts)).replace(/\S*$/, '')}${HIDDEN}`;
}

function isSecret(manifest: Manifest, path: Path, value: Json): boolean {
  const names = path.filter((step) => typeof step === 'string');
  const [parent = '', last = ''] = ['', ...names].slice(-2);
  const isVariableName = typeof path.at(-2) === 'number' && /^name$/i.test(last);
  const isLabel = /^(tags|labels|matchLabels)$/.test(parent);
  // CodeBuild's `environment` also holds the image, and Glue's `command` the version of Python.
  const isSetting =
    ![PAIR_VALUE, ENVIRONMENT, FREE_TEXT].some((name) => name.test(last)) &&
    fieldFacts(manifest, path.slice(2))?.shape === 'string';
  const isKey = !manifest.aws || fieldFacts(manifest, path.slice(2, -1))?.collection === 'map';
  const isFreeText = typeof value !== 'boolean' && (names.some((name) => FREE_TEXT.test(name)) || isOpaque(names));
  return (
    (!isVariableName && !isLabel && !isSetting && (isFreeText || names.some((name) => ENVIRONMENT.test(name)))) ||
    (manifest.kind !== 'ConfigMap' && names.some((name) => SECRET_DATA.test(name))) ||
    (!manifest.aws && names.some((name) => FOREIGN_SETTINGS.test(name))) ||
    (typeof value !== 'boolean' && names.some((name) => !NO_SECRET.test(name) && SECRET_NAME.test(name))) ||
    (isKey && !isLabel && typeof value === 'string' && SECRET_KEY.test(last)) ||
    (PAIR_VALUE.test(last) && isSecretPair(manifest.get(...path.slice(0, -1)))) ||
    isUnknownParameter(manifest, path)
  );
}

/** A health check that is one text is a command, and any log driver but CloudWatch's may take a key among its options. */
function isOpaque(names: readonly string[]): boolean {
  return /healthCheck$|logConfiguration\.options\.(?!awslogs-)/i.test(names.join('.'));
}

/** Such as `{name: Authorization, value: ...}`, or a setting in Elastic Beanstalk's namespace for variables. */
function isSecretPair(pair: Json | undefined): boolean {
  const isTelling = (field: string): boolean => {
    const text = asText(getIn(pair, [field])) ?? '';
    return field === 'namespace'
      ? text.endsWith(':application:environment')
      : PAIR_NAME.test(field) && SECRET_NAME.test(text);
  };
  return keysIn(pair).some((field) => PAIR_VALUE.test(field)) && keysIn(pair).some(isTelling);
}

/** A field that the kind lacks may be a misspelt `password`. */
function isUnknownParameter(manifest: Manifest, [, section, name]: Path): boolean {
  return section === 'forProvider' && factsOf(manifest) !== undefined && !fieldFacts(manifest, [name ?? '']);
}

/** One change of a list or a document, as the smaller changes within it. Their values are not yet redacted. */
export function detailsOf(manifest: Manifest, change: FieldChange): FieldChange[] {
  // A secret that is a document stays whole, since its keys would show in the paths.
  const [from, to] = [change.from, change.to].map((value) =>
    typeof value === 'string' && !isSecret(manifest, change.path, value) ? (parseDocument(value) ?? value) : value,
  );
  if (isEqual(from, to)) return [];
  if (isSecretPair(from) || isSecretPair(to)) return [change];
  const within = (step: Path[number], before: Json | undefined, after: Json | undefined): FieldChange[] =>
    detailsOf(manifest, { ...change, path: [...change.path, step], from: before, to: after });
  if (isObject(from) && isObject(to)) {
    return keysIn({ ...from, ...to }).flatMap((name) => within(name, getIn(from, [name]), getIn(to, [name])));
  }
  if (!Array.isArray(from) || !Array.isArray(to)) return [{ ...change, from, to }];

  // Items that only moved are not reported. The rest are paired by name, or else in order.
  const [removed, added] = [without(from, to), without(to, from)];
  if (removed.size + added.size === 0) return [{ ...change, from, to }];
  const unpaired = new Map(removed);
  const lastFirst = groupBy([...removed].reverse(), ([, item]) => nameOf(item));
  const paired = [...added].flatMap(([index, item]) => {
    const [old] = (isObject(item) ? lastFirst.get(nameOf(item))?.pop() : undefined) ?? [-1];
    unpaired.delete(old);
    return within(index, removed.get(old), item);
  });
  return [...[...unpaired].flatMap(([index, item]) => within(index, item, undefined)), ...paired];
}

const nameOf = (item: Json): string | undefined => asText(getIn(item, ['name']) ?? getIn(item, ['Sid']));

/** By index, the items that `others` lacks. */
function without(items: readonly Json[], others: readonly Json[]): Map<number, Json> {
  const known = new Set(others.map(sortedJson));
  return new Map([...items.entries()].filter(([, item]) => !known.has(sortedJson(item))));
}
