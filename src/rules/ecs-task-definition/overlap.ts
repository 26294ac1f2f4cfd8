// No earlier step reads a blueprint's key, so there a new generation gets a key of its own and starts while
// the old one lives.
import { InvalidContainers } from '../../aws/ecs/containers.ts';
import { Content, registeredContent } from '../../aws/ecs/content.ts';
import {
  deployOrderOf,
  lastDeployedFirst,
  revisionArn,
  TASK_DEFINITION,
  tracksLatest,
} from '../../aws/ecs/revisions.ts';
import { ERRORS } from '../../aws/errors.ts';
import { asObserved, hold, holdBack, keep, retireAsOrphan } from '../../lifecycle/requests.ts';
import { DEPLOY_ORDER, GENERATION_OF } from '../../model/annotations.ts';
import { groupBy } from '../../model/collections.ts';
import type { Composition } from '../../model/composition.ts';
import { omit } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { isInUse, isOrphaned, orphaned } from '../../model/policies.ts';
import { isObserved, type ObservedResource, type Resource } from '../../model/resource.ts';
import type { Context } from './findings.ts';
import {
  continueGeneration,
  existingGeneration,
  hasContent,
  hashedName,
  leaveUnreplaced,
  newGeneration,
  reportOnContent,
} from './generation.ts';

/** The observed TaskDefinitions to which their author gave this key, the last deployed first. */
export function generationsOf(key: string, composition: Composition): readonly ObservedResource[] {
  return composition.indexed(generationsByKey).get(key) ?? [];
}

export function observedTasks({ resources }: Composition): readonly ObservedResource[] {
  return resources.filter(isObserved).filter(({ observed }) => observed.is(TASK_DEFINITION));
}

function generationsByKey(composition: Composition): ReadonlyMap<string, ObservedResource[]> {
  const all = composition.indexed(observedTasks).toSorted((a, b) => lastDeployedFirst(a.observed, b.observed));
  return groupBy(all, (one) => one.observed.annotation(GENERATION_OF) ?? one.key);
}

function deployedLast(manifest: Manifest, current: Resource, generations: readonly Resource[]): Manifest {
  const others = generations.filter((one) => one !== current).map(({ observed }) => deployOrderOf(observed));
  const order = Math.max(deployOrderOf(current.observed), Math.max(0, ...others) + 1);
  return manifest.withAnnotation(DEPLOY_ORDER, String(order));
}

/** Moves the blueprint's TaskDefinition to the key of its generation, and returns the resource there. */
export function overlapGenerations(context: Context, plain: Resource, mostKept: number): Resource {
  const generations = generationsOf(plain.key, context.composition);
  const [deployed] = generations;
  const content = Content.of(plain.manifest);
  const isHandsOff = plain.isHandsOff || tracksLatest(plain.manifest) || deployed?.isPaused === true;
  const wanted = plain.manifest.withAnnotation(GENERATION_OF, plain.key);
  const moveTo = <Next extends Resource>(next: Next): Next => {
    // A restore from backup drops the ARN, and the generation must keep its place meanwhile.
    const manifest = revisionArn(next.observed)
      ? deployedLast(wanted, next, generations)
      : wanted.withAnnotation(DEPLOY_ORDER, next.observed?.annotation(DEPLOY_ORDER));
    context.composition.rekey(plain, next, manifest);
    return next;
  };

  const current = generations.find(({ observed }) => content instanceof Content && hasContent(observed, content));
  let next: Resource = deployed ?? plain;
  if (content instanceof Content && (current || !isHandsOff)) {
    next = moveTo(current ?? freeKey(context.composition, `${plain.key}-${content.hash}`));
    emitGeneration(context, next, content, plain.key, generations.length > 0);
  } else if (content instanceof InvalidContainers) {
    // No generation may start, so the one that was deployed last stands for the task.
    const edit = deployed ? hold(existingGeneration(moveTo(deployed).manifest, deployed.observed)) : holdBack(plain);
    context.edit(next, edit, 'TaskDefinitionInvalid', content.message);
  } else if (deployed) {
    leaveUnreplaced(context, moveTo(deployed));
  }
  if (tracksLatest(next.manifest)) context.report(next, 'TaskDefinitionTracksLatest');

  const mayRetire = next === current && !isHandsOff && revisionArn(next.observed) !== undefined;
  const predecessors = generations.filter((one) => one !== next && !one.observed.isBeingDeleted);
  const fallbacks = predecessors.filter(({ observed }) => revisionArn(observed)).slice(0, mostKept);
  for (const old of predecessors) {
    // The circuit breaker rolls back to the last revision that worked, and no status shows which that is.
    if (mayRetire && !fallbacks.includes(old) && !old.isPaused && !isInUse(old.observed)) {
      context.edit(old, { ...retireAsOrphan(old), ready: true }, 'GenerationRetired');
    } else {
      keepGeneration(context, old, isOrphaned(wanted) ? orphaned(asObserved(old)) : asObserved(old));
    }
  }
  return next;
}

/** The key is taken only by a generation that has drifted from its hash, and its successor needs another. */
function freeKey(composition: Composition, wanted: string): Resource {
  let key = wanted;
  for (let n = 2; composition.get(key)?.observed ?? composition.get(key)?.authored; n++) key = `${wanted}-${n}`;
  return composition.ensure(key);
}

function emitGeneration(
  context: Context,
  resource: Resource,
  content: Content,
  plainKey: string,
  hasPredecessors: boolean,
): void {
  const { observed, key } = resource;
  const source = resource.manifest.name ?? `${context.composition.composite.observed.name ?? ''}-${plainKey}`;
  if (isObserved(resource) && !resource.observed.isBeingDeleted) {
    continueGeneration(context, resource, content, source);
  } else {
    const name = observed?.name ?? hashedName(source, key.slice(key.lastIndexOf(content.hash)));
    const created = newGeneration(resource.manifest, content, source, name);
    // A retired generation with this name may still be terminating, and would obey the author's policy.
    const manifest = hasPredecessors ? orphaned(created) : created;
    context.edit(resource, { manifest }, 'TaskDefinitionRegistering', content.hash);
  }
  reportOnContent(context, resource, content);
}

function keepGeneration(context: Context, old: ObservedResource, kept: Manifest): void {
  const isStuck = ERRORS.updateRefused(old.observed) && registeredContent(old.observed) !== undefined;
  const manifest = isStuck ? existingGeneration(kept, old.observed) : kept;
  context.edit(old, { ...keep(manifest), ready: true }, 'GenerationKept');
}

/** With the rule off, the blueprint's own key is used again. That must not deregister what is running. */
export function keepUnattendedGenerations(context: Context): void {
  for (const task of context.each(context.composition.authored(TASK_DEFINITION).filter(({ origin }) => origin))) {
    const { key, manifest, observed } = task;
    const siblings = generationsOf(key, context.composition);
    const unattended = siblings.filter((old) => old.isUnclaimed && !old.observed.isBeingDeleted);
    // Once the rule is on again, this is the one to fall back to.
    if (unattended.length > 0 && revisionArn(observed))
      context.edit(task, deployedLast(manifest, task, siblings), 'GenerationKept');
    for (const old of unattended) {
      // Without its labels, or the Service's selector, which takes its first match, could go back to it.
      const labels = omit(old.observed.labels, Object.keys(manifest.labels));
      keepGeneration(context, old, asObserved(old).with(['metadata', 'labels'], labels));
    }
  }
}
