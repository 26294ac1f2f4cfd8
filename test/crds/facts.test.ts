import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { mapValues, pass } from '../support/pass.ts';
import { observe } from '../support/resources.ts';
import { fieldOf } from './records.ts';
import { describeReleases } from './releases.ts';

const FACTS = process.env.PROVIDER_FACTS;

const LIFECYCLE_RULES = ['protect', 'immutable', 'drift'];

/** The parameters as the status shows them: with each reference resolved, and with no reference or Secret. */
function reported(value) {
  if (Array.isArray(value)) return value.map(reported);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const [, target, many] = /^(.+)Ref(s?)$/.exec(name) ?? /^(.+Id|.+Arn)Selector$/.exec(name) ?? [];
    if (!target) return [[name, reported(field)]];
    return target.endsWith('Secret') || many || target in value ? [] : [[target, 'resolved']];
  });
  return Object.fromEntries(fields);
}

function healthy(resource) {
  const { forProvider = {}, initProvider } = resource.spec ?? {};
  const atProvider = reported({ ...initProvider, ...forProvider });
  return observe(
    { ...resource, spec: { ...resource.spec, forProvider } },
    { atProvider: { id: 'id-1', ...atProvider } },
  );
}

describeReleases(
  'the facts',
  () => {
    test("the provider's own examples, once healthy, draw no finding from protect, immutable and drift", () => {
      const files = Object.entries(JSON.parse(readFileSync(join(FACTS, 'v2.6.0-examples.json'), 'utf8')));
      const found = files.flatMap(([file, resources]) => {
        const desired = { ...resources };
        const { state, findings } = pass({
          desired,
          observed: mapValues(desired, healthy),
        });
        expect(state, file).not.toBe('Fatal');
        return findings
          .filter(({ rule }) => LIFECYCLE_RULES.includes(rule))
          .map(({ message }) => `${file}: ${message}`);
      });
      expect(found).toEqual([]);
      expect(files.length).toBeGreaterThan(2000);
      expect(RULES.map(({ name }) => name)).toEqual(expect.arrayContaining(LIFECYCLE_RULES));
    });
  },
  ['PROVIDER_CRDS', 'PROVIDER_FACTS'],
);

/** What lets a rule act must hold in this release. What makes a rule careful must be recorded if this release has it. */
function* faultsAgainstSchema(ours, theirs) {
  const immutable = theirs.immutable === 'region' ? 'always' : theirs.immutable;
  if (ours.immutable !== 'sometimes' && ours.immutable !== immutable) yield 'immutable';
  if (ours.default !== undefined && ours.default !== theirs.default) yield 'default';
  if (!ours.hook && (theirs.suppress ?? theirs.stateFunc ?? theirs.semanticEquality ?? theirs.upjetDiff)) yield 'hook';
  if (!ours.computed && theirs.computed) yield 'computed';
  if (ours.collection !== 'set' && theirs.collection === 'set') yield 'collection';
}

describeReleases(
  'the records, beside what another program read of the same schemas',
  () => {
    test.each([
      // The other program gave this layer the PHP layer's name. Terraform's source has "Static Web Server", as we do.
      ['v1.23.0', (field) => field.clusterScoped ?? field, ['opsworks/StaticWebLayer name: default']],
      ['v2.6.0', (field) => field, []],
    ])('hold for %s', (release, scoped, misread) => {
      const kinds = JSON.parse(readFileSync(join(FACTS, `${release}.json`), 'utf8'));
      const pairs = Object.entries(kinds).flatMap(([id, { fields }]) =>
        Object.entries(fields)
          .filter(([path, theirs]) => fieldOf(id, path) && !theirs.upjetOnly && !theirs.unknown)
          .map(([path, theirs]) => ({ name: `${id} ${path}`, ours: scoped(fieldOf(id, path)), theirs })),
      );
      const faults = pairs.flatMap(({ name, ours, theirs }) =>
        Array.from(faultsAgainstSchema(ours, theirs), (fact) => `${name}: ${fact}`),
      );
      expect(faults).toEqual(misread);

      // A field that is immutable in only some releases is not held, which must stay the exception.
      const immutable = pairs.filter(({ theirs }) => theirs.immutable === 'always');
      expect(immutable.length).toBeGreaterThan(2000);
      expect(immutable.filter(({ ours }) => ours.immutable === 'always').length / immutable.length).toBeGreaterThan(
        0.95,
      );
    });
  },
  ['PROVIDER_FACTS'],
);
