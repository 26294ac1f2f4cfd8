// A TaskDefinition cannot be updated, so each distinct content gets a managed resource of its own, a generation.
import { revisionArn, TASK_DEFINITION } from '../../aws/ecs/revisions.ts';
import type { Resource } from '../../model/resource.ts';
import { defineRule } from '../../model/rule.ts';
import { Tasks, type Current, type Task } from './binding.ts';
import { findings, NAME, options, type Context } from './findings.ts';
import { openGaps } from './gap.ts';
import { generationsOf, keepUnattendedGenerations, overlapGenerations } from './overlap.ts';
import { awaitFreeNames, replaceUnderKey, retireRemovedKeys } from './replace.ts';
import { wireConsumers } from './wiring.ts';

export const ecsTaskDefinition = defineRule({
  name: NAME,
  options,
  findings,

  run(context) {
    const { composition } = context;
    const tasks = Array.from(context.each(composition.authored(TASK_DEFINITION)), (one) => advance(context, one));
    if (tasks.length > 0) wireConsumers(context, new Tasks(tasks, composition.composite));
    retireRemovedKeys(context);
    awaitFreeNames(context);
  },

  safeguard(context) {
    keepUnattendedGenerations(context);
    openGaps(context);
  },
});

/** Takes one TaskDefinition a step towards its author's content. */
function advance(context: Context, resource: Resource): Task {
  const { key, manifest: authored, origin, isEditable } = resource;
  const generations = generationsOf(key, context.composition).map(({ observed }) => observed);
  const { enabled, keep } = context.optionsOf(resource, ...(origin ? generations : []));
  const task = { key, resource, authored, generations, isEnabled: enabled };

  // The name is left out too, so that references to the TaskDefinition stay as written.
  if (!enabled) return task;
  if (!isEditable) return { ...task, ...currentOf(resource) };
  if (!origin) return { ...task, ...(replaceUnderKey(context, resource) ?? currentOf(resource)) };

  const current = overlapGenerations(context, resource, keep);
  return { ...task, ...currentOf(current), resource: current };
}

function currentOf({ observed, manifest, isApplied }: Resource): Current {
  return { name: observed?.name ?? (isApplied ? manifest.name : undefined), arn: revisionArn(observed) };
}
