// From a pass of the step to one action for each resource that changes.
import { fieldChanges, type FieldChange } from '../../aws/changes.ts';
import { hasRevisions, lastDeployedFirst, parseRevision, revisionArn } from '../../aws/ecs/revisions.ts';
import { mayExist } from '../../aws/existence.ts';
import { factsOf } from '../../aws/facts/index.ts';
import { holdsData } from '../../aws/kinds.ts';
import type { Effects } from '../../effects/assess.ts';
import { EXTERNAL_NAME, isMark } from '../../model/annotations.ts';
import { groupBy } from '../../model/collections.ts';
import { compareFindings, type Finding } from '../../model/finding.ts';
import { asText, editsBetween } from '../../model/json.ts';
import { removableFields } from '../../model/managed-fields.ts';
import type { Manifest } from '../../model/manifest.ts';
import { allows, isOrphaned } from '../../model/policies.ts';
import type { Resource } from '../../model/resource.ts';
import type { Cluster } from '../cluster.ts';
import { manifestsAround } from '../stack.ts';

/** Worst first. */
export const ACTIONS = ['refused', 'delete', 'replace', 'update', 'move', 'import', 'create'] as const;

export type Action = (typeof ACTIONS)[number];

export interface Change {
  readonly key: string;
  /** What is applied, or what is deleted. */
  readonly manifest: Manifest;
  readonly action: Action;
  readonly fields: readonly FieldChange[];
  /** What the step does with the change. */
  readonly step: 'applies' | 'edits' | 'holds' | 'withholds' | 'keeps' | 'orphans' | 'replaces';
  /** Set for a deletion. A nested XR holds the data of what it composes. */
  readonly holdsData?: boolean;
  readonly deletesData?: boolean;
  /** Git approves the deletion, by `removed` or by an `allow-delete` that it had before. */
  readonly isApproved?: boolean;
  /** The old key of a resource that moves. */
  readonly from?: string;
  /** Where the step is added: the fields that the edit behind one finding changes. */
  readonly fieldsBy?: (finding: Finding) => readonly FieldChange[];
}

export interface Plan {
  /** As `Kind namespace/name`. Empty for a resource that no XR composes. */
  readonly composite: string;
  readonly effects: Effects;
  readonly changes: readonly Change[];
  readonly findings: readonly Finding[];
}

export function withFindings(plan: Plan, more: readonly Finding[]): Plan {
  return { ...plan, findings: [...plan.findings, ...more].sort(compareFindings) };
}

export interface Setting {
  /** The step's earlier edits are in the live resources, and must not be taken for what the authors now change. */
  readonly isInstalled: boolean;
  /** Only a Composition shows that the step will still run, and with which input. */
  readonly isInPipeline: boolean;
  /** The authors change nothing, and the change to plan is that the step is added. */
  readonly addsStep?: boolean;
  /** Where to find what a nested XR composes. */
  readonly cluster: Cluster;
}

export function movesIn({ removals }: Effects): (Change & { readonly from: string })[] {
  return removals.flatMap(({ resource: { key, observed, request }, heir }) =>
    heir && request?.to === 'move'
      ? { key: heir.key, from: key, manifest: observed, action: 'move' as const, fields: [], step: 'applies' as const }
      : [],
  );
}

/** The effects that the resolver acted on, each with what it decided. */
export function changesIn(
  { removals, applications }: Effects,
  { isInstalled, isInPipeline, addsStep, cluster }: Setting,
): Change[] {
  const leaving = removals.filter(({ resource }) => !resource.observed.isBeingDeleted);
  // A blueprint's new revision gets a key of its own, and succeeds the generation that was deployed last.
  const generations = leaving
    .map(({ resource }) => resource.observed)
    .filter(revisionArn)
    .sort(lastDeployedFirst);
  const byFamily = groupBy(generations, (one) => parseRevision(revisionArn(one))?.family);
  const succeeded = new Set<Manifest>();

  const applied = applications.flatMap(({ resource, wanted: authored, predecessors }): Change | Change[] => {
    const { key, observed, origin, isEmitted } = resource;
    if (observed?.isOfSameType(authored)) {
      const change = addsStep
        ? stepsChange(resource, authored, observed)
        : authorsChange(resource, authored, observed, isInstalled);
      return change ?? [];
    }
    const predecessor =
      origin && hasRevisions(authored) ? byFamily.get(asText(authored.parameter('family')))?.[0] : undefined;
    const step = isEmitted ? editOf(resource) : 'withholds';
    const isImport = predecessors.length > 0 || namesExistingObject(authored);
    if (!predecessor) return { key, manifest: authored, action: isImport ? 'import' : 'create', fields: [], step };
    succeeded.add(predecessor);
    const fields = changesBy(authored, predecessor).filter(({ path }) => path[0] === 'spec');
    return { key, manifest: authored, action: 'replace', fields, step: 'replaces' };
  });

  const deleted = leaving.flatMap(({ resource, holdsData: isData }): Change | [] => {
    const { key, observed, manifest, fate, isHeld, opensGuard } = resource;
    const isKept = fate === 'kept' && !opensGuard;
    // The step keeps old revisions for a rollback. No author ever composed those keys.
    if (succeeded.has(observed) || (isInstalled && isKept && !isHeld && hasRevisions(observed))) return [];
    const staysInAws = isOrphaned(observed) || (isInPipeline && isKept && isOrphaned(manifest));
    const inside = cluster.within(observed).filter(holdsData);
    const withData = isData && inside.length === 0 ? [observed] : inside;
    const deletesData = withData.some((one) => mayExist(one) && !(one === observed ? staysInAws : isOrphaned(one)));
    return {
      key,
      manifest: observed,
      action: 'delete',
      fields: [],
      step: !isKept ? 'applies' : !isHeld && isOrphaned(manifest) ? 'orphans' : 'keeps',
      holdsData: withData.length > 0,
      deletesData,
      isApproved: isInPipeline && resource.removal === 'destroy',
    };
  });
  return [...applied, ...deleted];
}

/** Whether a new resource can only be an import: it may not be created, or it states an ID that only AWS assigns. */
function namesExistingObject(manifest: Manifest): boolean {
  if (!manifest.aws || manifest.policies.length === 0) return false;
  const hasAssignedId =
    factsOf(manifest)?.externalName === 'provider' && manifest.annotation(EXTERNAL_NAME) !== undefined;
  return !allows(manifest, 'Create') || (hasAssignedId && !hasRevisions(manifest));
}

function authorsChange(
  resource: Resource,
  authored: Manifest,
  observed: Manifest,
  isInstalled: boolean,
): Change | undefined {
  const { key, manifest, origin } = resource;
  const isApplied = resource.fate === 'desired' && !resource.isHeld;
  // Nobody sees a blueprint's part before the rules have edited it, so their edits count as the author's.
  let fields = changesBy(origin && isApplied ? manifest : authored, observed);
  // The author's reference differs from the ARN that the step put in its place, so what the step applies counts.
  if (isInstalled && isApplied && !origin && manifest !== authored && fields.length > 0) {
    fields = changesBy(manifest, observed);
  }
  if (resource.mayRecreate) fields = unrefused(fields);
  return fields.length === 0 ? undefined : { key, manifest: authored, fields, ...actionOf(resource, fields) };
}

/** Every edit that reaches the live resource counts, even one that means the same to AWS. */
function stepsChange(resource: Resource, authored: Manifest, observed: Manifest): Change | undefined {
  const change = { key: resource.key, manifest: observed, ...actionOf(resource, []) };
  // The step replaces a resource only if the provider is refusing a change to it, so those are the fields to show.
  if (change.action === 'replace') return { ...change, fields: fieldChanges(authored, observed) };
  const fields = editsBetween(authored.toJSON(), resource.manifest.toJSON(), observed.toJSON());
  const fieldsBy = (finding: Finding): FieldChange[] => {
    const { before, after } = manifestsAround(resource, finding);
    return editsBetween(before.toJSON(), after.toJSON(), observed.toJSON());
  };
  return fields.length === 0 ? undefined : { ...change, fields, fieldsBy };
}

/** The provider refuses nothing of an object that it has yet to find or create. */
export function unrefused(fields: readonly FieldChange[]): FieldChange[] {
  return fields.map(({ path, from, to }) => ({ path, from, to }));
}

function changesBy(desired: Manifest, observed: Manifest): FieldChange[] {
  return fieldChanges(desired, observed, removableFields(observed)).filter(
    ({ path }) => path[0] !== 'metadata' || !isMark(String(path.at(-1))),
  );
}

function actionOf(resource: Resource, fields: readonly FieldChange[]): Pick<Change, 'action' | 'step'> {
  // A resource that a person has deleted is held, and not retired, until its replacement can be created.
  const isReplaced =
    resource.request?.to === 'retire' || resource.log.some(({ finding }) => finding.code === 'Replacing');
  if (isReplaced) return { action: 'replace', step: 'replaces' };
  const action = fields.some(({ isRefused }) => isRefused === 'surely') ? 'refused' : 'update';
  return { action, step: resource.isHeld ? 'holds' : editOf(resource) };
}

function editOf({ authored, manifest, origin }: Resource): Change['step'] {
  return origin || manifest === authored ? 'applies' : 'edits';
}
