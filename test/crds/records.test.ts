// The records also come from a release that is newer than these CRDs, so they are checked and not made again.
import { expect, test } from 'vitest';
import { readCrds } from '../../scripts/facts/crds.ts';
import { fieldOf, recordOf } from './records.ts';
import { describeReleases, releasePath, releases } from './releases.ts';

const REQUIREMENTS = [undefined, 'toWriteOrInit', 'toWrite', 'always'];

const inVersion = (fact, version) => (typeof fact === 'object' ? fact[version] : fact);

function* faultsAgainstCrd(id, { name, plural, fields, required }) {
  if (!recordOf(id)?.versions.includes(name)) yield `${id} lacks ${name}`;
  if (!recordOf(id)?.plurals.includes(plural)) yield `${id} lacks the plural ${plural}`;
  for (const [path, declared] of fields) {
    const field = fieldOf(id, path);
    const [shape, asked] = [field?.shape, field?.required].map((fact) => inVersion(fact, name));
    if (!field) yield `${id} lacks ${path}`;
    if (shape && shape !== declared.shape) yield `${id} ${name} ${path} is not ${shape}`;
    if (declared.link && declared.link !== field?.link) yield `${id} ${path} is a ${declared.link}`;
    if (REQUIREMENTS.indexOf(asked) > REQUIREMENTS.indexOf(required.get(path))) yield `${id} ${path} is not required`;
  }
}

describeReleases('the records', () => {
  test.each(releases())('agree with the CRDs of %s (if not: npm run generate:facts)', (release) => {
    const served = [...readCrds(releasePath(release))].flatMap(([id, versions]) => versions.map((one) => [id, one]));
    expect(served.flatMap(([id, version]) => [...faultsAgainstCrd(id, version)])).toEqual([]);
    // A shape is left out where releases disagree, which is rare.
    const shapes = served.flatMap(([id, { name, fields }]) =>
      [...fields.keys()].map((path) => inVersion(fieldOf(id, path).shape, name)),
    );
    expect(shapes.filter(Boolean).length / shapes.length).toBeGreaterThan(0.99);
  });
});
