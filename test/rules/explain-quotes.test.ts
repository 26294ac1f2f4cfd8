// A finding quotes the reason of an error, and never a value in it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { COMMON_WORDS, WORDS } from '../../src/aws/errors/vocabulary.generated.ts';
import { pass } from '../support/pass.ts';
import { sdkV1, sdkV2, sdkV2Modelled, terraformCli } from '../support/provider-errors.ts';
import { managed, observe } from '../support/resources.ts';
import { seeded } from '../support/seeded.ts';

const PASSWORD_REF = { passwordSecretRef: { name: 'xa', namespace: 'xb', key: 'xc' } };

function explained(error, { stated = {}, state = {}, secret, connection, cluster } = {}) {
  const it = managed('rds/v1beta3', 'Instance', { ...PASSWORD_REF, ...stated });
  return pass({
    ...(cluster && {
      cluster,
      xr: { spec: { crossplane: {} }, metadata: { creationTimestamp: '2026-01-01T00:00:00Z' } },
    }),
    desired: { it, ...(secret && { secret: { apiVersion: 'v1', kind: 'Secret', ...secret } }) },
    observed: { it: observe(it, { error, ...state }) },
    connection: { it: connection },
  });
}

const secretNamed = (name, data) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: 'xb' }, data });
const quoteIn = ({ message }) => /: "([^"]*)"\./.exec(message)?.[1];
const refusal = (said) => sdkV2('update', 'InvalidParameterValue', said);

describe('the quote', () => {
  test.each([
    ['The database is currently in storage-full state.', 'The database is currently in storage-full state'],
    ["You can't modify a stopped DB instance.", "You can't modify a stopped DB instance"],
    ['The AllowMajorVersionUpgrade flag must be present.', 'The AllowMajorVersionUpgrade flag must be present'],
    ['The size must be between 20 and 65536.', 'The size must be between … and …'],
    ["The group 'the default one' is not in vpc-0a1b.", 'The group … is not in …'],
    ['The master password must be longer.', 'The master password must be longer'],
    ['The name "never closed is the rest', 'The name …'],
    ['The name correct-source-storage-table is taken', 'The name … is taken'],
    ['The name sToRaGe is taken', 'The name … is taken'],
    ['User: arn:aws:iam::1:role/a has an explicit deny', 'User: … has an explicit deny'],
    ['xk29 zzyzx', undefined],
  ])('of %j is %j', (said, quote) => {
    for (const dialect of [sdkV1, sdkV2, sdkV2Modelled, terraformCli])
      expect(quoteIn(explained(dialect('update', 'InvalidParameterValue', said)))).toBe(quote);
  });

  test("keeps the state that the status shows, and the words of the provider's tag for the kind", () => {
    const stated = { tags: { 'crossplane-kind': 'instance.rds.aws.upbound.io' } };
    const out = explained(refusal('The instance is stopped'), { stated, state: { atProvider: { status: 'stopped' } } });
    expect(quoteIn(out)).toBe('The instance is stopped');
  });

  test('asks for no Secret while the resource has no error', () => {
    const asked = (error) => Object.keys(explained(error, { cluster: [] }).response.requirements?.resources ?? {});
    expect([asked(refusal('It is wrong')), asked(undefined)]).toEqual([['secret-xb/xa'], []]);
  });

  test("of an error that is not AWS's is its innermost cause", () => {
    const error = 'update failed: async update failed: failed to update the resource: [{0 no replica is left  []}]';
    expect(quoteIn(explained(error))).toBe('no replica is left');
  });
});

describe('no secret is quoted', () => {
  // The hardest secrets are words that the vocabulary has.
  const plain = (list) => list.split(/\s/).filter((word) => /^[a-z]{4,}$/.test(word));
  const common = new Set(plain(COMMON_WORDS));
  const anyWord = fc.constantFrom(...plain(WORDS));
  const rareWord = anyWord.filter((word) => !common.has(word));
  const phraseOf = (word, separators) =>
    fc
      .tuple(fc.array(word, { minLength: 1, maxLength: 4 }), fc.constantFrom(...separators))
      .map(([words, separator]) => words.join(separator));
  const dialects = fc.constantFrom(
    ...[sdkV1, sdkV2, sdkV2Modelled, terraformCli].flatMap((dialect) =>
      ['InvalidParameterValue', 'AccessDenied', 'ThingNotFound', 'OddFault'].map(
        (code) => (said) => dialect('create', code, said),
      ),
    ),
    (said) => `create failed: ${said}`,
  );
  const wordsIn = (text) => text.toLowerCase().match(/[a-z\d]+/g);
  const ANYWHERE = ['The % is not right', '% is not right', 'We cannot use %.', 'We cannot use a, % or b'];

  /** The secret's words may be in the response only if they are there for any other secret too. */
  function holds(secrets, sentences, hidings = [() => ({})]) {
    fc.assert(
      fc.property(
        secrets,
        fc.constantFrom(...sentences),
        fc.constantFrom(...hidings),
        dialects,
        (secret, sentence, hide, dialect) => {
          const [out, control] = [secret, 'zzyzx'].map((one) =>
            explained(dialect(sentence.replace('%', one)), hide(one)),
          );
          const [said, usual] = [out, control].map(({ message, response }) =>
            wordsIn(message + response.results.map((result) => result.message).join(' ')),
          );
          expect(quoteIn(control)).toBeDefined();
          expect(wordsIn(secret).filter((word) => said.includes(word) && !usual.includes(word))).toEqual([]);
        },
      ),
      seeded(120),
    );
  }

  test('that the step can see, wherever the error has it', () =>
    holds(phraseOf(anyWord, [' ', '-', '_', '/']), ANYWHERE, [
      (secret) => ({ stated: { username: secret } }),
      (secret) => ({ stated: { tags: { a: secret.toUpperCase() } } }),
      (secret) => ({ stated: { domainOu: JSON.stringify([{ a: `z\n${secret}` }]) } }),
      (secret) => ({ state: { lateInit: { domainOu: secret } } }),
      (secret) => ({ state: { atProvider: { domainOu: secret } } }),
      (secret) => ({ secret: { stringData: { a: secret } } }),
      (secret) => ({ secret: { data: { a: btoa(secret) } } }),
      (secret) => ({ cluster: [secretNamed('xa', { xc: btoa(secret) })] }),
      (secret) => ({
        stated: { passwordSecretRef: [{ name: 'xd', namespace: 'xb' }] },
        cluster: [secretNamed('xd', { any: btoa(secret) })],
      }),
      (secret) => ({ connection: { 'attribute.password': secret } }),
    ]));

  test('that it cannot see, in quotes or brackets', () =>
    holds(
      phraseOf(anyWord, [' ', '. ', ', ']),
      ['"%"', "'%'", '`%`', '(%)', '[%]', '{%}', '<%>', '“%”', '\\"%\\"', '"%'].map(
        (one) => `We cannot use ${one} now`,
      ),
    ));

  const INTRODUCED = [
    'We cannot use the password % here',
    'We cannot use the auth token %.',
    'We cannot use MasterUserPassword % here',
    'We cannot use this: %',
    'We cannot use a=% here',
    'We cannot use a = % here',
  ];

  test('that it cannot see, of one word, right after what introduces a value', () => holds(anyWord, INTRODUCED));

  test('that it cannot see, of less common words, anywhere after that in the sentence', () =>
    holds(phraseOf(rareWord, [' ', '-']), [...INTRODUCED, 'The password for the user is %', 'The secret was % then']));

  test('that it cannot see, with a digit, wherever the error has it', () =>
    holds(
      fc.oneof(
        fc.nat().map(String),
        fc.tuple(anyWord, fc.nat(9999)).map((parts) => parts.join('')),
        fc.uuid(),
      ),
      ANYWHERE,
    ));
});
