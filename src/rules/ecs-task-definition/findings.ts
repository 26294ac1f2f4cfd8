// The names that users and their clusters depend on: options and findings.
import * as z from 'zod';
import { registeredContent } from '../../aws/ecs/content.ts';
import { ERRORS } from '../../aws/errors.ts';
import { GAP_FINDINGS } from '../../lifecycle/gap.ts';
import { PAUSED } from '../../model/annotations.ts';
import { kubectl } from '../../model/commands.ts';
import type { Findings } from '../../model/finding.ts';
import type { Manifest } from '../../model/manifest.ts';
import { listOf } from '../../model/prose.ts';
import type { RuleContext } from '../../model/rule.ts';

export const NAME = 'ecs-task-definition';

export const options = {
  hashName: z
    .boolean()
    .default(true)
    .describe("Whether a new generation's name ends in its hash. Turn it off for references from outside the XR."),
  keep: z
    .int()
    .min(0)
    .default(1)
    .describe("How many predecessors of a blueprint's TaskDefinition stay, for a rollback."),
};

/** A refused update ends once the spec says what AWS has, which not every provider reports. */
const undoableRefusal = (observed: Manifest): boolean =>
  ERRORS.updateRefused(observed) && !!registeredContent(observed);

export const findings = {
  TaskDefinitionHashed: {
    severity: 'repair',
    meaning: "The TaskDefinition got its content's hash.",
    message: (hash: string) =>
      `The TaskDefinition's content has the hash ${hash}. A change to the content registers a new revision.`,
    fixes: [undoableRefusal],
  },
  TaskDefinitionRegistering: {
    severity: 'progressing',
    meaning: 'The generation has no ARN yet.',
    message: (hash: string) => `Waiting for AWS to register the revision for content ${hash}.`,
  },
  TaskDefinitionReplacing: {
    severity: 'progressing',
    meaning: 'A changed TaskDefinition is being replaced.',
    message: 'ECS cannot update a revision, so this resource is being replaced. The old revision stays registered.',
    fixes: [ERRORS.updateRefused, ERRORS.createFailed],
  },
  TaskDefinitionRetiring: {
    severity: 'progressing',
    meaning: 'A removed TaskDefinition is orphaned, because its revision is in use.',
    message:
      'The TaskDefinition is no longer composed, but its revision is in use. The resource is deleted, and the revision stays registered.',
  },
  TaskDefinitionNameTaken: {
    severity: 'progressing',
    meaning: "Another resource still has the generation's name.",
    message: (holder: string) =>
      `The TaskDefinition will be created once ${holder} no longer has the same name. To keep both, give them different names.`,
  },
  TaskDefinitionInvalid: {
    severity: 'blocked',
    meaning: '`containerDefinitions` is missing or malformed.',
    fields: ['containerDefinitions'],
    message: (fault: string) =>
      `${fault}. Until you correct that, no revision is registered and nothing changes in AWS.`,
  },
  TaskDefinitionInUse: {
    severity: 'blocked',
    meaning: 'A Usage blocks the replacement.',
    message: (name: string) =>
      `The TaskDefinition changed, but a Usage prevents its replacement. Find the Usage of ${name} with ` +
      '`kubectl get usages -A` and remove it: a replaced revision stays registered, so it needs no protection.',
  },
  TaskDefinitionPaused: {
    severity: 'blocked',
    meaning: "A paused generation's content changed.",
    message: (pausedByHand: Manifest | undefined) =>
      'The TaskDefinition changed, but it is paused, so it is not replaced. To continue, ' +
      (pausedByHand
        ? `run \`${kubectl('annotate', pausedByHand, `${PAUSED}-`)}\`.`
        : `remove ${PAUSED} from the Composition.`),
  },
  TaskDefinitionNotManaged: {
    severity: 'warning',
    meaning: 'The content changed, but the policies lack `Create` or `Update`.',
    message:
      'The TaskDefinition changed, but its managementPolicies lack Create or Update, so no revision is registered.',
  },
  TaskDefinitionTracksLatest: {
    severity: 'warning',
    meaning: '`trackLatest: true` prevents a replacement.',
    message:
      "The TaskDefinition is never replaced, because with trackLatest an old resource can take over its successor's revision. " +
      'Remove trackLatest to have changes registered.',
  },
  TaskDefinitionRewritten: {
    severity: 'warning',
    meaning: 'The revision differs from the Composition, and no new one is registered.',
    fields: (fields: string[]) => fields,
    message: (fields: string[], observed: Manifest) =>
      `The revision differs from the Composition in ${listOf(fields)}. The next revision will follow the Composition. ` +
      `Compare it with status.atProvider: \`${kubectl('get', observed, '-o', 'yaml')}\``,
  },
  ContainerFieldUnknown: {
    severity: 'warning',
    meaning: 'A container has an unknown field, which the hash ignores.',
    fields: ['containerDefinitions'],
    message: (first: string, others: number) =>
      `${first}${others > 0 ? ` (and ${others} more)` : ''} is not an ECS field that this function knows, so a change to it ` +
      'alone registers no revision. Check its spelling.',
  },
  GenerationKept: {
    severity: 'repair',
    meaning: "A blueprint's earlier generation stays, for a rollback.",
    message: 'This earlier TaskDefinition is kept for tasks that still run it, and for a rollback.',
    fixes: [undoableRefusal],
    explains: [ERRORS.createFailed],
  },
  GenerationRetired: {
    severity: 'repair',
    meaning: "A blueprint's earlier generation is orphaned and deleted.",
    message: 'This earlier TaskDefinition is orphaned and then deleted. Its revision stays registered.',
    fixes: [ERRORS.updateRefused, ERRORS.createFailed],
  },
  ConsumerWired: {
    severity: 'repair',
    meaning: 'The consumer follows the TaskDefinition.',
    message: (field: string, how: string, task: string) => `${field} ${how} of ${task}.`,
  },
  ConsumerMoving: {
    severity: 'progressing',
    meaning: 'The consumer still names another revision.',
    message: (revision = 'the new revision') => `Moving to ${revision}.`,
  },
  ConsumerWaiting: {
    severity: 'progressing',
    meaning: 'The consumer waits for a revision.',
    message: (task: string) => `Waiting for a revision of ${task}.`,
  },
  ConsumerPaused: {
    severity: 'blocked',
    meaning: 'A paused consumer runs an old revision.',
    message: (task: string) =>
      `This resource is paused, so it is not moved to the current revision of ${task}. Remove ${PAUSED} to continue.`,
  },
  ConsumerNotMoved: {
    severity: 'warning',
    meaning: 'The consumer is one that the rule does not move.',
    message: (task: string, why: string) => `This resource is not moved to the revision of ${task}, because ${why}`,
  },
  ConsumerAmbiguous: {
    severity: 'warning',
    meaning: 'Several TaskDefinitions fit, so the consumer is left alone.',
    message: (field: string) =>
      `More than one TaskDefinition could be meant, so ${field} is left as written. Name one by reference, by labels or by its ARN.`,
  },
  ...GAP_FINDINGS,
} satisfies Findings;

export type Context = RuleContext<typeof findings, typeof options>;
