// Quotes the reason in an error without its values. Only words of a fixed vocabulary get through, and since a secret
// can be a plain word, none gets through where a value may stand.
import { cached } from '../../model/collections.ts';
import type { Composition } from '../../model/composition.ts';
import { asObject, isObject, textsIn, type Json } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { valuesBehind } from '../../model/secrets.ts';
import type { Failure } from '../errors.ts';
import { factsOf, fieldFacts, type FieldFacts } from '../facts/index.ts';
import { awsWordsIn, bare, secretFields } from './fields.ts';
import { COMMON_WORDS, WORDS } from './vocabulary.generated.ts';

const GAP = '…';
const MOST_WORDS = 45;
const LEAST_WORDS = 2;

/** What Crossplane, upjet and Terraform put before the innermost cause. */
const WRAPPERS =
  /^(?:(?:async )?\w+ failed: |cannot run \w+: |failed to \w+ the resource: |\[\{\d |(?:error )?(?:creat|read|updat|modify|delet)ing [\w ]+ \([^()]*\): )+/;
const TRAILERS = /\[\]\}|File name: main\.tf|\{ RespMetadata|Encoded authorization failure/;

/** A quotation or a bracket that is never closed runs to the end. An apostrophe inside a word opens nothing. */
const ENCLOSED =
  /"(?:[^"\\]|\\.)*"?|(?<!\w)'.*?(?:'(?!\w)|$)|`[^`]*`?|[“‘][^”’]*[”’]?|\([^)]*\)?|\[[^\]]*\]?|\{.*|<[^>]*>?/g;

/** A value from a Secret, which the step cannot always see, is likely to follow one of these. */
const INTRODUCES_SECRET = /(?:password|passphrase|token|secret|credential|key|value|string)s?$/i;

/** The words with which a sentence goes on after such a word, when no value follows it. */
const LINKING = /^(?:an?|and|are|at|can|cannot|can't|does|for|has|in|is|must|of|or|should|that|to|was|with)$/;

/** An ARN or an IAM action is a whole value, so the sentence goes on after it. */
const WHOLE_VALUE = /^arn:aws|^[a-z\d-]+:[A-Z][A-Za-z]+$/;

/** `MasterUserPassword` or `skip_final_snapshot`. */
const FIELD_NAME = /^[A-Za-z]+[A-Z_-][\w-]*[a-z]$/;
const ONE_CASE = /^(?:[A-Z]?[^A-Z]*|[^a-z]*)$/;

interface Vocabulary {
  readonly all: ReadonlySet<string>;
  readonly common: ReadonlySet<string>;
}

/** How likely a word is to be a value: it comes right after what introduces one, later in that sentence, or neither. */
type Place = 'value' | 'nearValue' | 'prose';

const fieldsByKind = new WeakMap<FieldFacts, ReadonlySet<string>>();
let loaded: Vocabulary | undefined;

function vocabulary(): Vocabulary {
  const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s/));
  return (loaded ??= { all: setOf(WORDS), common: setOf(COMMON_WORDS) });
}

/** AWS's sentence, or else the provider's, with `…` for all that could be a value. Empty if too little is left. */
export function quoteOf(failure: Failure, resource: Resource, composition: Composition): string {
  const values = wordsOf([...valuesOf(resource), ...secretsOf(resource, composition)]);
  const facts = factsOf(failure.observed);
  const fields = facts && cached(fieldsByKind, facts, () => new Set(namesOfFields(facts)));
  const isSafe = (word: string, place: Place): boolean => {
    if (place === 'value' || partsOf(word).some((part) => values.has(part))) return false;
    const isField = fields?.has(bare(word)) === true && FIELD_NAME.test(word);
    return isField || (place === 'prose' ? isInVocabulary(word) : isAmong(vocabulary().common, word));
  };

  const quoted: string[] = [];
  let place: Place = 'prose';
  let previous = '';
  for (const token of reasonIn(failure).replace(ENCLOSED, GAP).split(' ').filter(Boolean)) {
    const [, word = '', mark = ''] = /^(.*?)([.,;:]?)$/.exec(token) ?? [];
    const isIntroduced = /[:=]$/.test(previous) || (INTRODUCES_SECRET.test(previous) && !LINKING.test(word));
    if (isIntroduced && !WHOLE_VALUE.test(word)) place = 'value';
    const shown = isSafe(word, place) ? word : GAP;
    if (shown === GAP && quoted.at(-1)?.startsWith(GAP)) quoted.pop();
    quoted.push(shown + mark);
    if (mark === '.') place = 'prose';
    else if (place === 'value' || INTRODUCES_SECRET.test(word) || /\w=/.test(word)) place = 'nearValue';
    previous = token;
  }
  if (quoted.filter((word) => !word.startsWith(GAP)).length < LEAST_WORDS) return '';
  const shortened = quoted.length > MOST_WORDS ? [...quoted.slice(0, MOST_WORDS), GAP] : quoted;
  return shortened.join(' ').replace(/[.,;:]$/, '');
}

function reasonIn(failure: Failure): string {
  const reason = failure.awsCode ? awsWordsIn(failure).replace(/^: /, '') : failure.text.replace(WRAPPERS, '');
  return reason.split(TRAILERS, 1)[0]?.replace(/( ?:){1,3} ?$/, '') ?? '';
}

/** A state such as `storage-full` or `CREATE_FAILED` has two parts. More may be a passphrase. */
function isInVocabulary(word: string): boolean {
  const { all } = vocabulary();
  const parts = word.split(/[-_/]/);
  return all.has(word) || isAmong(all, word) || (parts.length === 2 && parts.every((part) => isAmong(all, part)));
}

/** A word in mixed case, such as `pAsSwOrD`, is not prose. */
function isAmong(words: ReadonlySet<string>, word: string): boolean {
  return ONE_CASE.test(word) && words.has(word.toLowerCase());
}

function partsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** The status has the values that the spec had before. The rest of it is AWS's own, such as the state. */
function valuesOf({ observed, authored, manifest }: Resource): string[] {
  const stated = [observed, authored, manifest].flatMap((one) =>
    ['forProvider', 'initProvider'].flatMap((section) => valuesIn(one?.get('spec', section))),
  );
  const reported = Object.entries(asObject(observed?.get('status', 'atProvider')) ?? {})
    .filter(([name]) => fieldFacts(manifest, [name]))
    .flatMap(([, value]) => valuesIn(value));
  return [...stated, ...reported];
}

/** What the step can see of the values behind a resource's SecretRefs: those Secrets, its connection details, and the XR's own Secrets. */
function secretsOf({ observed, connectionDetail }: Resource, composition: Composition): string[] {
  const paths = secretFields(observed?.get('spec'));
  if (!observed || paths.length === 0) return [];
  const referred = paths
    .flatMap((path) => observed.get('spec', ...path) ?? [])
    .flatMap((reference) => valuesBehind(reference, observed, composition) ?? []);
  const details = paths
    .map((path) => String(path.at(-1)).replace(/SecretRef$/, ''))
    .map((field) => connectionDetail(`attribute.${field.replace(/[A-Z]/g, '_$&').toLowerCase()}`))
    .map((bytes) => new TextDecoder().decode(bytes));
  return [...referred, ...details, ...composition.indexed(textsOfSecrets)];
}

function textsOfSecrets({ resources }: Composition): string[] {
  return resources
    .flatMap(({ authored, observed }) => [authored, observed])
    .flatMap((one) =>
      one?.kind === 'Secret' ? textsIn([one.get('stringData') ?? null, one.decodedData ?? null]) : [],
    );
}

function wordsOf(values: readonly string[]): Set<string> {
  // In JSON text, the `n` of `\n` is no part of the next word.
  return new Set(values.flatMap((text) => partsOf(`${text} ${text.replace(/\\\w/g, ' ')}`)));
}

/** The provider tags each resource with its kind, whose words the reason needs. */
function valuesIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(valuesIn);
  if (!isObject(value)) return textsIn(value);
  return Object.entries(value).flatMap(([name, inner]) => (name === 'crossplane-kind' ? [] : valuesIn(inner)));
}

function namesOfFields(block: FieldFacts): string[] {
  return [...(block.fields ?? [])].flatMap(([name, facts]) =>
    facts.link ? [bare(name.replace(/SecretRef$/, ''))] : [bare(name), ...namesOfFields(facts)],
  );
}
