// AWS refuses allocatedStorage when it creates an Aurora cluster, but reports one, which the provider then
// late-initializes. That value is all that stops the provider from replacing a lost cluster with an empty one.
import * as z from 'zod';
import { clustersOf, RDS_CLUSTER } from '../aws/aurora.ts';
import { ERRORS } from '../aws/errors.ts';
import { hasExisted, mayExist } from '../aws/existence.ts';
import { overlap, parseDailyWindow, parseWeeklyWindow, SHORTEST_RDS_WINDOW, type Window } from '../aws/windows.ts';
import { isCreateApproved } from '../lifecycle/recreation.ts';
import { optionAnnotation, STORAGE_KEPT } from '../model/annotations.ts';
import { kubectlAnnotate, kubectlRemove } from '../model/commands.ts';
import type { Findings } from '../model/finding.ts';
import { asList, asText, getIn, isBlank, isEqual, textsIn, type Json } from '../model/json.ts';
import { removableFields } from '../model/managed-fields.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows, isOrphaned } from '../model/policies.ts';
import type { Resource } from '../model/resource.ts';
import { defineRule, type RuleContext } from '../model/rule.ts';
import { asBlock } from '../model/shapes.ts';

const NAME = 'aurora-cluster';
const STORAGE = 'allocatedStorage';
const MINOR_UPGRADES = 'autoMinorVersionUpgrade';
const MEMBERS = 'clusterMembers';
const BACKUP = 'preferredBackupWindow';
const MAINTENANCE = 'preferredMaintenanceWindow';
const PARSERS = { [BACKUP]: parseDailyWindow, [MAINTENANCE]: parseWeeklyWindow };
const RECREATE_VALUES = "expected true, false or the lost cluster's clusterResourceId";

const options = {
  recreate: z
    .union([z.boolean(), z.string().regex(/^cluster-\S+$/, RECREATE_VALUES)], RECREATE_VALUES)
    .default(false)
    .describe('Lets a cluster that is gone from AWS come back, empty. A clusterResourceId allows that one loss only.'),
};

const findings = {
  ClusterLost: {
    severity: 'blocked',
    meaning: 'The cluster is gone from AWS, and may not be recreated yet.',
    fields: ['snapshotIdentifier'],
    message: (cluster: Resource, command: string) =>
      `The cluster no longer exists in AWS. ${isStoppedByGuard(cluster) ? 'The guard' : `Only its ${STORAGE}`} stops the provider ` +
      `from recreating it ${outlookOf(cluster).contents}. ` +
      outlookOf(cluster).advice +
      `${cluster.isHandsOff ? ', unpause it and allow Create and Update' : ''}, and then allow the recreation: \`${command}\``,
    explains: [ERRORS.allocatedStorageRefused, ERRORS.recreationRefused],
  },
  ClusterRecreating: {
    severity: 'progressing',
    meaning: 'A lost cluster is being recreated.',
    message: (cluster: Resource) =>
      `The cluster is gone from AWS and is being created again, ${outlookOf(cluster).contents}. Restore its data once it is Ready.`,
    fixes: [ERRORS.allocatedStorageRefused, ERRORS.recreationRefused],
  },
  WindowMalformed: {
    severity: 'warning',
    meaning: 'A backup or maintenance window is malformed.',
    message: (field: string) =>
      `AWS will refuse ${field}. Write it in UTC, such as ${field === BACKUP ? '03:00-03:30' : 'sun:05:00-sun:05:30'}.`,
  },
  WindowTooShort: {
    severity: 'warning',
    meaning: `A window lasts less than ${SHORTEST_RDS_WINDOW} minutes.`,
    message: (field: string) => `AWS refuses a ${field} of less than ${SHORTEST_RDS_WINDOW} minutes. Make it longer.`,
  },
  WindowsOverlap: {
    severity: 'warning',
    meaning: 'A maintenance window overlaps the backup window.',
    fields: [BACKUP, MAINTENANCE],
    message: (chosenByAws?: string) =>
      `${MAINTENANCE} overlaps the cluster's daily ${BACKUP}, which AWS refuses. ` +
      `${chosenByAws ? `AWS chose ${chosenByAws}, so state your own, or move the other` : 'Move one of them'}. Both are in UTC.`,
  },
  ClusterInstanceClassUnsupported: {
    severity: 'warning',
    meaning: 'Aurora does not take `dbClusterInstanceClass`.',
    message: 'AWS takes dbClusterInstanceClass only on Multi-AZ clusters. Remove it, and give each instance a class.',
  },
  ServerlessScalingMissing: {
    severity: 'warning',
    meaning: "A `db.serverless` instance's cluster has no capacity range.",
    message: 'AWS refuses a db.serverless instance until its cluster has serverlessv2ScalingConfiguration. Add it.',
  },
  TooFewAvailabilityZones: {
    severity: 'warning',
    meaning: '`availabilityZones` lists one or two zones.',
    message: 'AWS fills availabilityZones up to three, and the provider then refuses every update. Remove the list.',
  },
  FinalSnapshotUnset: {
    severity: 'warning',
    meaning: "Without a final snapshot's name, a deletion hangs.",
    message: 'Deleting this cluster will hang. Set finalSnapshotIdentifier, or skipFinalSnapshot: true.',
  },
  ClusterMembersStale: {
    severity: 'warning',
    meaning: 'A stale `clusterMembers` causes an update loop.',
    message: (command: string) =>
      'The provider wrote clusterMembers when the cluster had other instances, and now sends AWS an empty update on ' +
      `every poll. Once the instances are as you want them: \`${command}\``,
  },
  AllocatedStorageDropped: {
    severity: 'repair',
    meaning: "The Composition's `allocatedStorage` was dropped.",
    message: `Dropped ${STORAGE}, which AWS refuses because Aurora storage grows by itself. Remove it from the Composition.`,
    fixes: [ERRORS.allocatedStorageRefused],
  },
  AllocatedStorageKept: {
    severity: 'repair',
    meaning: 'An existing cluster keeps its `allocatedStorage`.',
    message: `Kept ${STORAGE} as AWS reports it. Without the field, a deleted cluster would come back empty.`,
  },
  MinorUpgradesAligned: {
    severity: 'repair',
    meaning: 'The cluster took `autoMinorVersionUpgrade: false` from an instance.',
    message: (key: string) =>
      `Set ${MINOR_UPGRADES}: false, as the instance "${key}" has it. The two would undo each other otherwise.`,
  },
} satisfies Findings;

type Context = RuleContext<typeof findings, typeof options>;

export const auroraCluster = defineRule({
  name: NAME,
  optIn: { recreate: true },
  kinds: [RDS_CLUSTER],
  options,
  findings,
  check(cluster, context) {
    // Multi-AZ clusters (mysql, postgres) are the same kind, and need what Aurora refuses.
    if (!asText(settingOf(cluster, 'engine') ?? cluster.observed?.atProvider('engine'))?.startsWith('aurora')) return;
    const instances = context.composition.indexed(clustersOf).instancesOf(cluster);
    checkStorage(cluster, context);
    checkWindows(cluster, instances, context);
    checkSettings(cluster, instances, context);
    checkMembers(cluster, context);
    alignMinorUpgrades(cluster, instances, context);
  },
  safeguard(context) {
    for (const cluster of context.composition.authored(RDS_CLUSTER)) keepStorage(cluster, context);
  },
});

/** allocatedStorage must stay in the spec after the Composition drops it, and after a switch to Audit. */
function keepStorage(cluster: Resource, context: Context): void {
  const stored = cluster.observed?.annotation(STORAGE_KEPT) && cluster.observed.parameter(STORAGE);
  if (!stored || !cluster.isApplied || cluster.get(STORAGE) !== undefined) return;
  const kept = cluster.manifest.withParameter(STORAGE, stored).withAnnotation(STORAGE_KEPT, 'true');
  context.edit(cluster, kept, 'AllocatedStorageKept');
}

function checkStorage(cluster: Resource, context: Context): void {
  const { observed, manifest } = cluster;
  const [written, stored] = [cluster.get(STORAGE), observed?.parameter(STORAGE)];
  const isGuarded = isStoppedByGuard(cluster);
  const isRefused = isGuarded || (observed?.isReady === false && ERRORS.allocatedStorageRefused(observed));
  const existed = observed !== undefined && (hasExisted(observed, manifest) || observed.annotation(STORAGE_KEPT));
  const isLost = isRefused && existed;
  // The guard judges a deadline itself, and while it refuses, the last create on record is an older one.
  const isWithinDeadline = !isGuarded && isCreateApproved(cluster);

  // AWS refuses 0 too, but a 0 that the author did not write is ours, from a recreation that was allowed.
  if (observed && (isGuarded || (stored !== undefined && (stored !== 0 || written === 0)))) {
    const id = asText(observed.atProvider('clusterResourceId'));
    const { recreate } = context.optionsOf(cluster);
    const keep = (): Manifest =>
      manifest
        .withParameters({ [STORAGE]: observed.atProvider(STORAGE) ?? stored })
        .withAnnotation(STORAGE_KEPT, existed ? 'true' : undefined);
    if (isLost && (cluster.isHandsOff || (recreate !== true && recreate !== id && !isWithinDeadline))) {
      const command = kubectlAnnotate(observed, optionAnnotation(NAME, 'recreate'), id ?? 'true');
      context.edit(cluster, { manifest: written === undefined ? manifest : keep() }, 'ClusterLost', cluster, command);
      return;
    }
    // The cluster may be gone already, since the provider notices only at its next poll.
    if (written !== undefined && !isRefused && mayExist(observed)) {
      context.edit(cluster, keep(), 'AllocatedStorageKept');
      return;
    }
  }
  if (written !== undefined) context.edit(cluster, manifest.withoutParameter(STORAGE), 'AllocatedStorageDropped');
  if (!isLost) return;
  // Omitting a field that the provider owns leaves it in place. A different value takes it over, so that it can go.
  const takenOver = stored ? cluster.manifest.withParameter(STORAGE, 0) : cluster.manifest;
  const approval = isWithinDeadline ? {} : ({ mayRecreate: true } as const);
  context.edit(cluster, { manifest: takenOver, ...approval }, 'ClusterRecreating', cluster);
}

function isStoppedByGuard({ observed }: Resource): boolean {
  return observed !== undefined && ERRORS.recreationRefused(observed);
}

function checkWindows(cluster: Resource, instances: readonly Resource[], context: Context): void {
  const stated = (resource: Resource, field: keyof typeof PARSERS): Window | undefined => {
    if (isBlank(resource.get(field))) return undefined;
    const window = PARSERS[field](asText(resource.get(field)) ?? '');
    if (!window) context.report(resource, 'WindowMalformed', field);
    else if (window.length < SHORTEST_RDS_WINDOW) context.report(resource, 'WindowTooShort', field);
    return window;
  };
  const chosenByAws = (field: keyof typeof PARSERS): Window | undefined =>
    PARSERS[field](asText(cluster.observed?.atProvider(field) ?? cluster.observed?.forProvider(field)) ?? '');

  // An instance's backup window moves to a cluster that states none.
  const owner = [cluster, ...instances].find((one) => !isBlank(one.get(BACKUP)));
  const backup = owner ? stated(owner, BACKUP) : chosenByAws(BACKUP);
  for (const resource of [cluster, ...instances]) {
    // A maintenance window that AWS chose still stands in the way of the author's backup window.
    const isLeftToAws = resource === cluster && owner && isBlank(cluster.get(MAINTENANCE));
    const maintenance = isLeftToAws ? chosenByAws(MAINTENANCE) : stated(resource, MAINTENANCE);
    if (!backup || !maintenance || !overlap(backup, maintenance)) continue;
    context.report(resource, 'WindowsOverlap', isLeftToAws ? MAINTENANCE : owner ? undefined : BACKUP);
  }
}

function checkSettings(cluster: Resource, instances: readonly Resource[], context: Context): void {
  if (!isBlank(cluster.get('dbClusterInstanceClass'))) context.report(cluster, 'ClusterInstanceClassUnsupported');

  const isServerless = instances.some((instance) => instance.get('instanceClass') === 'db.serverless');
  const scaling = asBlock(settingOf(cluster, 'serverlessv2ScalingConfiguration'));
  if (isServerless && !scaling) context.report(cluster, 'ServerlessScalingMissing');

  // Under initProvider the list is never compared with AWS's, so a short one does no harm there.
  const zones = new Set(asList(cluster.manifest.forProvider('availabilityZones'))).size;
  if (zones === 1 || zones === 2) context.report(cluster, 'TooFewAvailabilityZones');

  const isDeletable = settingOf(cluster, 'skipFinalSnapshot') === true || settingOf(cluster, 'finalSnapshotIdentifier');
  if (!isDeletable && !isOrphaned(cluster.manifest)) context.report(cluster, 'FinalSnapshotUnset');
}

/** Only a warning: the list is a set, and no apply can take away the items that the provider owns. */
function checkMembers(cluster: Resource, context: Context): void {
  const { observed, manifest } = cluster;
  if (!observed || !allows(manifest, 'Update')) return;
  const listed = textsIn(observed.forProvider(MEMBERS)).sort();
  const actual = textsIn(observed.atProvider(MEMBERS)).sort();
  if (listed.length === 0 || actual.length === 0 || isEqual(listed, actual)) return;
  const stated = textsIn(manifest.forProvider(MEMBERS));
  if (stated.length > 0 && unremovableMembers(observed).every((one) => [...stated, ...actual].includes(one))) return;
  context.report(cluster, 'ClusterMembersStale', kubectlRemove(observed, [['spec', 'forProvider', MEMBERS]]));
}

/** Finds nothing if the object has no managedFields, which say who wrote each item. */
function unremovableMembers(observed: Manifest): string[] {
  const removable = removableFields(observed);
  const ours = textsIn(getIn(removable, ['spec', 'forProvider', MEMBERS]));
  return removable ? textsIn(observed.forProvider(MEMBERS)).filter((one) => !ours.includes(one)) : [];
}

/**
 * From provider v2.7 a new cluster late-initializes true. AWS then reports its instances' value on the cluster, and the
 * provider keeps putting true back.
 */
function alignMinorUpgrades(cluster: Resource, instances: readonly Resource[], context: Context): void {
  const [stored, actual] = [
    cluster.observed?.forProvider(MINOR_UPGRADES),
    cluster.observed?.atProvider(MINOR_UPGRADES),
  ];
  // Only the live object shows that the provider has the field, and an unknown field aborts the apply of the whole XR.
  if ((stored ?? actual) === undefined || cluster.manifest.forProvider(MINOR_UPGRADES) !== undefined) return;
  const opposed = instances.filter(({ manifest }) => manifest.forProvider(MINOR_UPGRADES) === false);
  if (!opposed[0] || (cluster.isHandsOff && stored !== false)) return;
  // Where AWS keeps the two values apart there is no fight. A blueprint's cluster is meant to have upgrades off anyway.
  const isAtPeace =
    stored !== false &&
    actual === true &&
    opposed.every(({ observed }) => observed?.atProvider(MINOR_UPGRADES) === false);
  if (isAtPeace && !cluster.origin) return;
  context.edit(cluster, cluster.manifest.withParameter(MINOR_UPGRADES, false), 'MinorUpgradesAligned', opposed[0].key);
}

/** The author's value, else one that a person or the provider put on the object. */
function settingOf(cluster: Resource, field: string): Json | undefined {
  return cluster.get(field) ?? cluster.observed?.parameter(field);
}

/** What a new cluster would hold, and what to do about that first. A snapshot may date from the first creation. */
function outlookOf(cluster: Resource): { contents: string; advice: string } {
  return isBlank(cluster.get('snapshotIdentifier'))
    ? { contents: 'empty', advice: 'Set snapshotIdentifier if you want its data back' }
    : { contents: 'with only what its snapshotIdentifier holds', advice: 'Check that this is the snapshot you want' };
}
