import { expect } from 'vitest';
import { factsOf } from '../../src/aws/facts/index.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { pass } from './pass.ts';
import { observe } from './resources.ts';

/** Crossplane's own fields, and the rules' options. */
const COMMON = [
  'forProvider',
  'initProvider',
  'atProvider',
  'managementPolicies',
  'matchLabels',
  'providerConfigRef',
  'writeConnectionSecretToRef',
  'migrateTo',
];

const namesIn = (facts) => [...(facts?.fields ?? [])].flatMap(([name, field]) => [name, ...namesIn(field)]);

/** A finding may name only what its resource's kind has, or what the author wrote. Commands are left out. */
function expectNoInventedField({ key, message }, desired) {
  if (!desired[key]) return;
  const known = [...COMMON, ...namesIn(factsOf(Manifest.of(desired[key])))];
  const named = message.replace(/`[^`]*`/g, '').match(/\b[a-z]+[A-Z]\w*/g) ?? [];
  const written = JSON.stringify(desired);
  const invented = named.filter((name) => !known.includes(name) && !written.includes(`"${name}"`));
  expect(invented, message).toEqual([]);
}

/** A whole pass, with `codes` narrowed to one rule's, and `options` as that rule's input. */
export const passOf =
  (rule) =>
  ({ options, ...request }) => {
    const out = pass(options ? { ...request, input: { ...request.input, rules: { [rule]: options } } } : request);
    const own = out.findings.filter((finding) => finding.rule === rule);
    for (const finding of own) expectNoInventedField(finding, request.desired);
    const codes = own.map(({ code }) => code);
    return { ...out, codes, forProvider: (key) => out.resources[key].spec.forProvider };
  };

/** Runs `run` on one resource under the key `it`, observed in `state`, beside whatever `request` has. */
export const passOnOne =
  (run) =>
  (resource, state, request = {}) =>
    run({
      ...request,
      desired: { it: resource, ...request.desired },
      observed: { it: observe(resource, state), ...request.observed },
    });

export const PAUSED = { 'crossplane.io/paused': 'true' };
