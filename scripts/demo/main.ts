// A tour of the function on the files in examples/. Every value that it prints comes from a real pass.
import { readFileSync } from 'node:fs';
import { styleText } from 'node:util';
import { load } from 'js-yaml';
import { failuresOf } from '../../src/aws/errors.ts';
import { changesOf } from '../../src/cli/preview/diff.ts';
import { runProgram } from '../../src/cli/program.ts';
import { wrap } from '../../src/cli/terminal.ts';
import { GENERATION_OF } from '../../src/model/annotations.ts';
import { asText, formatPath, type JsonObject } from '../../src/model/json.ts';
import { isOrphaned } from '../../src/model/policies.ts';
import type { Resource } from '../../src/model/resource.ts';
import { Example, type Pass } from './example.ts';
import { Mock } from './mock.ts';

const IMAGE = ['spec', 'service', 'containers', 0, 'image'];

function heading(title: string, explanation: string): void {
  console.log(`\n${styleText('bold', title)}\n${wrap(explanation)}\n`);
}

function table(rows: readonly (readonly string[])[]): void {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows)
    console.log(`  ${row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ')}`.trimEnd());
}

/** For each pass, what happens to the TaskDefinitions and which revision the Service is told to run. */
function showRollout(passes: readonly Pass[]): void {
  const rows = passes.map(({ composition: { resources }, outcome }, i) => {
    const tasks = resources.filter(({ manifest, fate }) => manifest.kind === 'TaskDefinition' && fate !== 'undesired');
    const runs = resources.find(({ manifest }) => manifest.kind === 'Service')?.get('taskDefinition');
    const revision = `revision ${asText(runs)?.split(':').at(-1) ?? 'none'}`;
    return [String(i + 1), outcome.state, revision, tasks.map(describeTask).join(', ')];
  });
  table([['Pass', 'XR', 'Service runs', 'TaskDefinitions'], ...rows]);
}

function describeTask({ manifest, observed, isEmitted, origin }: Resource): string {
  const name = observed?.name ?? manifest.name ?? '';
  if (!isEmitted) return `${name} (deleted)`;
  if (!observed) return `${name} (created)`;
  if (isOrphaned(manifest)) return `${name} (orphaned, so that its revision outlives it)`;
  const isPredecessor = !origin && manifest.annotation(GENERATION_OF) !== undefined;
  return isPredecessor ? `${name} (kept)` : name;
}

function showErrors(example: Example): void {
  for (const { key, observed } of example.pass().composition.resources) {
    const [failure] = failuresOf(observed);
    if (failure) console.log(`${wrap(gist(failure.text), `  ${key} is stuck: `)}\n`);
  }
}

/** Providers put the call, its status and its request ID before what AWS said. */
function gist(error: string): string {
  return /(?:refuse to update|Invalid\w+: ).*?(?:\.(?= [a-z]|$)|(?=, status code| \[\]|$))/.exec(error)?.[0] ?? error;
}

function showEdits(example: Example, keys: readonly string[]): void {
  for (const { key, authored, manifest } of example.pass().composition.resources) {
    if (keys.includes(key))
      console.log([`  ${key} (${manifest.kind})`, ...changesOf(authored?.toJSON(), manifest.toJSON())].join('\n  '));
  }
}

function composing(): void {
  const stack = new Example('app-stack');
  const mock = new Mock();
  heading(
    '1. One XR composes a whole stack',
    'The Composition in examples/app-stack has this function as its only step.',
  );
  console.log(readFileSync('examples/app-stack/xr.yaml', 'utf8').replace(/^(?=.)/gm, '  '));

  stack.settle(mock);
  const composed = stack.pass().composition.resources.filter(({ isEmitted }) => isEmitted);
  table([
    ['Key', 'Kind', 'API version'],
    ...composed.map(({ key, manifest }) => [key, manifest.kind, manifest.apiVersion]),
  ]);

  const image = (stack.xr.text(...IMAGE) ?? '').replace(/:[^:]+$/, ':1.5.0');
  heading(
    '2. A new image rolls out',
    `${formatPath(IMAGE)} becomes ${image}. The new revision is registered before the Service moves, and the old one is kept for a rollback.`,
  );
  stack.xr = stack.xr.with(IMAGE, image);
  showRollout(stack.settle(mock));
}

function fixing(): void {
  const ecs = new Example('ecs-task-definition');
  heading(
    '3. ECS: a TaskDefinition cannot be updated',
    'From here on, the function is one step after patch-and-transform. It replaces the TaskDefinition with one whose name ends in a hash of the new content.',
  );
  showErrors(ecs);
  showRollout(ecs.settle(new Mock(1)));

  const aurora = new Example('aurora');
  heading(
    '4. Aurora: a deleted reader never comes back',
    "AWS refuses a backup window on an instance. The step clears the field, so the instance inherits the cluster's window.",
  );
  showErrors(aurora);
  showEdits(aurora, ['reader']);

  const cache = new Example('elasticache');
  heading(
    '5. ElastiCache: stuck on a token that it does not have',
    'An empty strategy stops the provider from sending an empty token. A new group that has a token gets TLS, which a token needs.',
  );
  showErrors(cache);
  showEdits(cache, ['pages', 'sessions']);
}

/** For each pass, the key under which the database is observed, and the keys under which the step emits it. */
function showMove(passes: readonly Pass[]): void {
  const rows = passes.map(({ composition: { resources }, outcome }, i) => {
    const databases = resources.filter(({ manifest }) => manifest.kind === 'Instance');
    const live = databases.flatMap(({ key, observed }) => (observed ? `${observed.name ?? ''} under ${key}` : []));
    const emitted = databases.filter(({ isEmitted }) => isEmitted).map(({ key }) => key);
    return [String(i + 1), outcome.state, live.join(', '), emitted.join(', ')];
  });
  table([['Pass', 'XR', 'Live database', 'Keys emitted'], ...rows]);
}

function protecting(): void {
  const shop = new Example('plan');
  const mock = new Mock();
  shop.observed = {};
  shop.settle(mock);

  heading(
    '6. A renamed key is held',
    'A Composition renames the key db to postgres. Crossplane would delete the database and create an empty one.',
  );
  const { db = {}, ...others } = shop.desired;
  shop.desired = { ...others, postgres: db };
  const held = shop.pass();
  shop.observed = mock.apply(held.composition);
  showMove([held]);
  const message = held.outcome.findings.find(({ key }) => key === 'db')?.message ?? '';
  console.log(`\n${wrap(message, '  db: ')}`);

  const line = /`(moved: .*?)`/.exec(message)?.[1];
  if (!line) throw new Error(`The finding has no moved line: ${message}`);
  heading('7. The printed line moves it', `The step's input gets \`${line}\`. The database stays the same object.`);
  shop.input = { ...shop.input, ...(load(line) as JsonObject) };
  showMove(shop.settle(mock));
}

async function planning(): Promise<void> {
  heading(
    '8. What will this pull request do to AWS?',
    'The command `plan` compares what examples/plan renders with what is live. It needs no cluster, and the step need not be installed.',
  );
  const file = (name: string): string => `examples/plan/${name}.yaml`;
  await runProgram(['plan', file('xr'), '--desired', file('desired'), '--observed', file('observed')]);
}

console.log(wrap('This runs the function on the files in examples/. A mock plays Crossplane, the provider and AWS.'));
composing();
fixing();
protecting();
await planning();
console.log(`\n${wrap('To try it on your own files: `node dist/main.js --help`')}`);
