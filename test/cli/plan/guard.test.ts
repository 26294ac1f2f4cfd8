import { loadAll } from 'js-yaml';
import { expect, test } from 'vitest';
import { merge } from '../../../src/model/json.ts';
import { runCommand } from '../../support/command.ts';
import { P } from '../../support/resources.ts';
import { compositionWith, database, healthy, keyed, queue, written, XR } from './fixtures.ts';

const FINALIZED = { metadata: { finalizers: ['finalizer.managedresource.crossplane.io'] } };
const LABELLED = { metadata: { labels: { [`${P}guarded`]: 'true' } } };

const [unlabelled, labelled] = [database(), merge(database(), LABELLED)].map((one) => merge(healthy(one), FINALIZED));

function argumentsFor(desired, db, input = {}) {
  const composition = compositionWith({ apiVersion: `${P}v1beta2`, kind: 'Input', ...input });
  const [rendered, observed] = [
    { jobs: queue(), ...desired },
    { jobs: healthy(queue()), db },
  ]
    .map(keyed)
    .map(written);
  return [written([XR]), written([composition]), '--desired', rendered, '--observed', observed];
}

async function planOf(args) {
  const { status, stdout } = await runCommand(['plan', ...args, '--format=json']);
  return { status, changes: JSON.parse(stdout).changes };
}

test('the label is no change, whether it comes, stays or goes', async () => {
  const plans = [
    argumentsFor({ db: database() }, unlabelled),
    argumentsFor({ db: database() }, labelled),
    argumentsFor({ db: database() }, labelled, { mode: 'Audit' }),
    ['--observed', written(keyed({ db: unlabelled }))],
  ];
  for (const args of plans) expect(await planOf(args)).toEqual({ status: 0, changes: [] });
});

test.each([{ removed: [{ key: 'db', destroy: true }] }, { rules: { protect: { enabled: false } } }])(
  'a deletion that first opens the guard is planned as any other: %j',
  async (input) => {
    const [guarded, plain] = [labelled, unlabelled].map((db) => argumentsFor({}, db, input));
    expect(await planOf(guarded)).toEqual(await planOf(plain));
    expect((await planOf(guarded)).changes).toMatchObject([{ key: 'db', action: 'delete' }]);
    expect((await runCommand(['plan', ...guarded])).stdout).not.toContain('keeps it');
    expect((await runCommand(['preview', ...guarded, '--diff'])).stdout).toContain('db (Instance): DELETED');
  },
);

test('preview --diff does not show a held resource losing the fields that it leaves to others', async () => {
  const restored = merge(unlabelled, {
    metadata: { managedFields: [{ manager: 'restore', fieldsV1: { 'f:spec': {} } }] },
  });
  const moved = merge(database(), { spec: { forProvider: { region: 'us-east-1' } } });
  const { stdout } = await runCommand(['preview', ...argumentsFor({ db: moved }, restored), '--diff']);
  expect(stdout).toContain('+ spec.forProvider.region: "eu-west-1"');
});

test('preview prints the condition and the label', async () => {
  const [xr, db] = loadAll((await runCommand(['preview', ...argumentsFor({ db: database() }, unlabelled)])).stdout);
  expect(xr.status.conditions.at(-1)).toMatchObject({ type: 'HoldsAwsData', status: 'True' });
  expect(db).toMatchObject(LABELLED);
});
