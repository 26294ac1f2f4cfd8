import { expect, test } from 'vitest';
import { REFUSED_IMAGE } from '../../simulator/ecs-provider.ts';
import { EcsBlueprintWorld } from '../../simulator/ecs-world.ts';
import { P } from '../../support/resources.ts';

function deployed(images, options) {
  const world = new EcsBlueprintWorld(options);
  for (const image of images) expect(world.deploy(`shop:${image}`).state).toBe('Converged');
  return world;
}

const generations = (world) =>
  Object.entries(world.crossplane.observed).filter(([, { kind }]) => kind === 'TaskDefinition');
const keyOf = (world, revision) =>
  generations(world).find(([, one]) => one.status?.atProvider.arn?.endsWith(`:${revision}`))[0];
/** The revisions that still have a managed resource. */
const kept = (world) =>
  generations(world)
    .map(([, { status }]) => Number(status.atProvider.arn.split(':').at(-1)))
    .sort();
const running = (world) => Number([...world.provider.running.values()][0].id.split(':')[1]);

test('a generation has the key and the annotations that clusters hold', () => {
  const [[key, { metadata }]] = generations(deployed([1]));
  const hash = metadata.annotations[`${P}content-hash`];
  expect([key, metadata.name]).toEqual([`api-task-${hash}`, `shop-api-task-${hash}`]);
  expect(metadata.annotations).toMatchObject({ [`${P}generation-of`]: 'api-task', [`${P}deploy-order`]: '1' });
});

test.each([
  [0, [4]],
  [1, [3, 4]],
  [2, [2, 3, 4]],
])('keep: %i leaves the generations %j, and every revision registered', (keep, expected) => {
  const world = deployed([1, 2, 3, 4], { keep });
  expect([kept(world), world.active]).toEqual([expected, [1, 2, 3, 4]]);
});

test('a rollback reuses the kept generation, which is then the one to fall back to', () => {
  const world = deployed([1, 2, 3, 2]);
  expect([world.provider.revisions.size, running(world)]).toEqual([3, 2]);
  world.deploy('shop:4');
  expect(kept(world)).toEqual([2, 4]);
});

test('a generation keeps its place in the order while a restore hides its revision', () => {
  const world = deployed([1, 2]);
  const key = keyOf(world, 2);
  world.restore();
  expect(world.reconcile().resources[key].metadata.annotations[`${P}deploy-order`]).toBe('2');
});

test('nothing is retired while the Service is still on it', () => {
  const world = deployed([1], { keep: 0 });
  world.edit({ image: 'shop:2' });
  for (let round = 0; round < 8; round++) {
    world.reconcile();
    world.provide(({ object }) => object.kind !== 'Service');
  }
  expect([world.active, running(world)]).toEqual([[1, 2], 1]);
});

test("the XR's status keeps an ARN throughout", () => {
  const world = deployed([1]);
  world.edit({ image: 'shop:2' });
  expect(world.reconcile().xrStatus.service.taskDefinitionArn).toMatch(/:1$/);
  expect(world.settle().xrStatus.service.taskDefinitionArn).toMatch(/:2$/);
});

test('a generation that AWS refuses blocks, costs no fallback, and goes with its successor', () => {
  const world = deployed([1, 2]);
  expect([world.deploy(REFUSED_IMAGE).state, world.active]).toEqual(['Blocked', [1, 2]]);
  expect([world.deploy('shop:3').state, kept(world), generations(world).length]).toEqual(['Converged', [2, 3], 2]);
});

test('a paused generation holds the change back', () => {
  const world = deployed([1]);
  world.pause(keyOf(world, 1));
  expect([world.deploy('shop:2').state, world.active]).toEqual(['Blocked', [1]]);
});

test('Orphan reaches a predecessor before it is retired', () => {
  const world = deployed([1, 2]);
  world.edit({ deletionPolicy: 'Orphan' });
  world.deploy('shop:3');
  expect([world.active, generations(world).length]).toEqual([[1, 2, 3], 2]);
});

test.each([
  ['the input', (world) => (world.mode = 'Off')],
  [
    'an annotation',
    (world) =>
      world.crossplane
        .stored(keyOf(world, 2))
        .update('kubectl', ['metadata', 'annotations', `${P}ecs-task-definition.enabled`], 'false'),
  ],
])('turning the rule off by %s drops no generation', (_, turnOff) => {
  const world = deployed([1, 2]);
  turnOff(world);
  world.settle();
  expect([world.active, running(world)]).toEqual([[1, 2, 3], 3]);
});

test('what ran while the rule was off is the one to fall back to', () => {
  const world = deployed([1]);
  world.mode = 'Off';
  world.deploy('shop:2');
  world.mode = 'Enforce';
  world.deploy('shop:3');
  expect([kept(world), running(world)]).toEqual([[2, 3], 3]);
});

test('a key that only begins like a generation is not one', () => {
  const world = deployed([1], { keep: 0 });
  const [[, { spec }]] = generations(world);
  const other = {
    apiVersion: 'ecs.aws.upbound.io/v1beta2',
    kind: 'TaskDefinition',
    spec: { forProvider: { ...spec.forProvider, family: 'other' } },
  };
  world.author = () => ({ desired: { 'api-task-0123456789': other } });
  world.deploy('shop:2');
  expect(Object.keys(world.crossplane.observed)).toContain('api-task-0123456789');
});

test('without its parameters everything is deleted, once the logs may go', () => {
  const world = deployed([1, 2]);
  world.crossplane.xr.spec = {};
  world.crossplane.stored('api-logs').annotate('kubectl', `${P}allow-delete`, 'true');
  expect(world.crossplane.reconcile(() => ({})).resources).toEqual({});
});

test('policies without Update start no generation, and drop none', () => {
  const world = deployed([1, 2]);
  const { input } = world;
  input.compose[0].overrides = { task: { spec: { managementPolicies: ['Observe', 'Create'] } } };
  world.edit({ image: 'shop:3' });
  world.crossplane.input = input;
  const out = world.crossplane.reconcile(() => ({}));
  expect([out.codes, out.deleted, generations(world).length]).toEqual([
    expect.arrayContaining(['TaskDefinitionNotManaged']),
    [],
    2,
  ]);
});

test('a resource that got stuck while the rule was off is freed as a predecessor', () => {
  const world = deployed([1], { keep: 2 });
  world.mode = 'Off';
  world.settle();
  expect(world.deploy('shop:2').state).toBe('Blocked');
  world.mode = 'Enforce';
  expect([world.settle().state, running(world)]).toEqual(['Converged', 3]);
});

test('after a quick change and back, what the Service runs stays registered', () => {
  const world = deployed([1], { keep: 0 });
  world.edit({ image: 'shop:2' });
  for (let round = 0; round < 10 && running(world) === 1; round++) {
    world.reconcile();
    world.provide();
  }
  world.edit({ image: 'shop:1' });
  for (let round = 0; round < 3; round++) {
    world.reconcile();
    world.provide(({ object }) => object.kind !== 'Service');
  }
  expect([running(world), world.active]).toEqual([2, [1, 2]]);
  expect(world.deploy('shop:1').state).toBe('Converged');
  expect([kept(world), running(world)]).toEqual([[1], 1]);
});

test('a generation that comes back while it still terminates does not deregister its revision', () => {
  const world = deployed([1], { keep: 0 });
  world.edit({ image: 'shop:2' });
  for (let round = 0; round < 10; round++) {
    world.reconcile();
    world.provide(({ isBeingDeleted }) => !isBeingDeleted);
  }
  expect([world.deploy('shop:1').state, world.active]).toEqual(['Converged', [1, 2, 3]]);
});
