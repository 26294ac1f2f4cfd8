// An instance repeats a few of its cluster's settings, and inherits the rest by not stating them.
import {
  clustersOf,
  identifierOf,
  isClusterField,
  liveSetting,
  observedClusterOf,
  protectionsAskedBy,
  RDS_INSTANCE,
  satisfies,
  settingOf,
  type Protection,
} from '../aws/aurora.ts';
import { ERRORS } from '../aws/errors.ts';
import { mayExist } from '../aws/existence.ts';
import { providerConfigRef } from '../aws/identity.ts';
import { hold, holdBack } from '../lifecycle/requests.ts';
import { BACKUP_WINDOW } from '../model/annotations.ts';
import type { Findings } from '../model/finding.ts';
import { asObject, asText, isBlank, isEqual, keysIn, mapFields, pick, type JsonObject } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { firstOf, listOf } from '../model/prose.ts';
import { linked } from '../model/references.ts';
import type { Edit, Resource } from '../model/resource.ts';
import { defineRule, type RuleContext } from '../model/rule.ts';

const WINDOW = 'preferredBackupWindow';
const PROVIDER_CONFIG = ['spec', 'providerConfigRef'];
const MONITORING_ROLE = linked('monitoringRoleArn');
const MOVE_IT = 'State it on the cluster, and remove it from the instance.';
const RESTORE_IT = 'Remove it from the instance: AWS adds it only when a snapshot is restored into another cluster.';

const unprotected = (key: string, fields: string[], obstacle: string): string =>
  `The instance "${key}" asks for ${listOf(fields)}, which only a Cluster has, but ${obstacle}`;

const findings = {
  StorageNotEncrypted: {
    severity: 'blocked',
    meaning: 'An instance asks for encryption that its cluster may lack.',
    message: unprotected,
  },
  ClusterProtectionMissing: {
    severity: 'blocked',
    meaning: 'An instance asks for a protection that its cluster may lack.',
    message: unprotected,
  },
  ClusterAmbiguous: {
    severity: 'warning',
    meaning: 'Several clusters fit, so none is used.',
    message: (clusters: readonly Resource[]) =>
      `The instance fits ${firstOf(clusters, ({ key }) => key)}. Name one with clusterIdentifierRef or matchLabels.`,
  },
  ClusterFieldDropped: {
    severity: 'warning',
    meaning: "A cluster's field was dropped from the instance.",
    message: (fields: string[]) =>
      `Dropped ${fields.join(', ')}, which only a Cluster has. State such fields on the cluster.`,
  },
  InstanceSettingOverruled: {
    severity: 'warning',
    meaning: "The cluster overrules the instance's backup window or engine version.",
    message: (field: string) => `An Aurora instance cannot have its own ${field}. State it on the cluster only.`,
    fixes: [ERRORS.backupWindowRefused],
  },
  InstanceMonitoringDiffers: {
    severity: 'warning',
    meaning: 'A running instance is not monitored as its cluster is.',
    message: "The instance's monitoring in AWS is not its cluster's. State monitoringInterval on the instance.",
  },
  InstanceWired: {
    severity: 'repair',
    meaning: 'Missing fields were copied from the cluster.',
    message: (fields: string[]) => `Filled in the instance's missing fields: ${listOf(fields)}.`,
  },
  InstanceSettingInherited: {
    severity: 'repair',
    meaning: 'The backup window or engine version was cleared.',
    message: (field: string) => `Cleared ${field}, so that the instance inherits the cluster's.`,
    fixes: [ERRORS.backupWindowRefused],
  },
  SettingMovedToCluster: {
    severity: 'repair',
    meaning: 'The cluster took a setting from an instance.',
    message: (fields: string[], key: string) => `Took ${listOf(fields)} from the instance "${key}". State it here.`,
  },
  BackupWindowShown: {
    severity: 'repair',
    meaning: 'An annotation shows the inherited backup window.',
    message: (key: string) =>
      `The instance inherits the backup window of the cluster "${key}", shown in ${BACKUP_WINDOW}.`,
  },
} satisfies Findings;

type Context = RuleContext<typeof findings>;

export const auroraInstance = defineRule({
  name: 'aurora-instance',
  kinds: [RDS_INSTANCE],
  findings,
  // The clusters come first, so that every instance sees what its cluster ends up with.
  run(context) {
    for (const instance of context.select(RDS_INSTANCE)) {
      const cluster = context.composition.indexed(clustersOf).of(instance);
      if (cluster) moveBackupWindow(instance, cluster, context);
    }
    // An instance that another rule holds back still asks something of a cluster that is about to be created.
    for (const instance of context.each(context.composition.authored(RDS_INSTANCE))) {
      if (!instance.authored || !context.optionsOf(instance).enabled) continue;
      for (const protection of protectionsAskedBy(instance.authored)) moveProtection(protection, instance, context);
    }
  },
  check(instance, context) {
    const candidates = context.composition.indexed(clustersOf).candidatesFor(instance);
    const cluster = candidates.length === 1 ? candidates[0] : undefined;
    if (candidates.length > 1) context.report(instance, 'ClusterAmbiguous', candidates);
    wire(instance, cluster, context);
    for (const field of [WINDOW, 'engineVersion']) inherit(field, instance, cluster, context);
    if (cluster) showBackupWindow(instance, cluster, context);
    dropClusterFields(instance, context);
  },
  // In Audit the instance would fall back to the default ProviderConfig, which may be another account.
  safeguard(context) {
    for (const instance of context.composition.authored(RDS_INSTANCE)) {
      const cluster = context.composition.indexed(clustersOf).of(instance);
      const own = providerConfigOf(instance, undefined);
      if (!own || !instance.isApplied || !satisfies(own, cluster?.manifest.get(...PROVIDER_CONFIG))) continue;
      context.edit(instance, instance.manifest.with(PROVIDER_CONFIG, own), 'InstanceWired', ['providerConfigRef']);
    }
  },
});

function moveBackupWindow(instance: Resource, cluster: Resource, context: Context): void {
  const window = asText(instance.get(WINDOW));
  if (!window || !cluster.isApplied || !isBlank(cluster.get(WINDOW))) return;
  // A window that the provider would not send in an update must not start to change a live cluster.
  const isUpdated = instance.manifest.forProvider(WINDOW) !== undefined && allows(instance.manifest, 'Update');
  const moved = cluster.manifest.with(['spec', isUpdated ? 'forProvider' : 'initProvider', WINDOW], window);
  context.edit(cluster, moved, 'SettingMovedToCluster', [WINDOW], instance.key);
}

function moveProtection(protection: Protection, instance: Resource, context: Context): void {
  const { fields, asked, written, isEncryption } = protection;
  const block = (resource: Resource, change: Edit | Manifest, obstacle: string): void => {
    if (isEncryption) context.edit(resource, change, 'StorageNotEncrypted', instance.key, written, obstacle);
    else context.edit(resource, change, 'ClusterProtectionMissing', instance.key, written, obstacle);
  };
  // Withholding what is only observed would hide what AWS has.
  const mayCreate = ({ manifest }: Resource): boolean => allows(manifest, 'Create');
  const held = instance.observed || !mayCreate(instance) ? hold(instance.manifest) : holdBack(instance);
  const clusters = context.composition.indexed(clustersOf).candidatesFor(instance);
  if (clusters.length === 0 && !satisfies(settingOf(instance.observed, 'atProvider', fields), asked)) {
    block(instance, held, `its cluster is not in this XR. ${MOVE_IT}`);
  }

  for (const cluster of clusters.filter(({ isApplied }) => isApplied)) {
    const live = liveSetting(protection, cluster, instance);
    // The provider ignores initProvider once the cluster exists.
    const stated = settingOf(cluster.manifest, live ? 'forProvider' : 'parameter', fields);
    const isStated = keysIn(stated).length > 0;
    let obstacle: string | undefined;
    if (isStated && !satisfies(stated, asked)) obstacle = `has a conflicting ${listOf(keysIn(stated))}.`;
    else if (live && !satisfies(live, asked) && isEncryption) obstacle = `was created without it. ${RESTORE_IT}`;
    else if (isStated) continue;
    else if (live && !satisfies(live, asked))
      obstacle = `runs without it, and the step does not change a running cluster. ${MOVE_IT}`;
    else if (!live && (clusters.length > 1 || !mayCreate(cluster))) obstacle = `may not get it. ${MOVE_IT}`;

    if (obstacle) {
      // What an earlier pass gave a live cluster must not lapse meanwhile.
      const kept = cluster.manifest.withParameters(isStated ? {} : settingOf(cluster.observed, 'forProvider', fields));
      block(instance, held, `the cluster "${cluster.key}" ${obstacle}`);
      block(cluster, !live && mayCreate(cluster) ? holdBack(cluster) : kept, `this cluster ${obstacle}`);
    } else {
      // A live cluster keeps its own value, which may be more than was asked.
      const moved = cluster.manifest.withParameters(live ? pick(live, keysIn(asked)) : asked);
      context.edit(cluster, moved, 'SettingMovedToCluster', keysIn(asked), instance.key);
    }
  }
}

function wire(instance: Resource, cluster: Resource | undefined, context: Context): void {
  // An existing instance keeps its own value, since another would mean another instance.
  const fixed = (field: string): string | undefined =>
    [instance.observed, cluster?.manifest, cluster?.observed].map((one) => asText(one?.parameter(field))).find(Boolean);
  const wanted = {
    region: fixed('region'),
    engine: fixed('engine'),
    ...(cluster && { ...monitoringOf(instance, cluster, context), ...linkTo(cluster, instance, context) }),
  };
  const fields = mapFields(wanted, (value, field) => (isBlank(value) || states(instance, field) ? undefined : value));
  const providerConfig = providerConfigOf(instance, cluster);
  const wired = instance.manifest.withParameters(fields);
  const filled = [...keysIn(fields), ...(providerConfig ? ['providerConfigRef'] : [])];
  context.edit(instance, providerConfig ? wired.with(PROVIDER_CONFIG, providerConfig) : wired, 'InstanceWired', filled);
}

function providerConfigOf({ manifest, observed }: Resource, cluster: Resource | undefined): JsonObject | undefined {
  if (manifest.get(...PROVIDER_CONFIG)) return undefined;
  const inherited = asObject(cluster?.manifest.get(...PROVIDER_CONFIG));
  const value = asObject(observed?.get(...PROVIDER_CONFIG)) ?? inherited;
  // The API server writes the default by itself.
  const isDefault = [false, true].some((isNamespaced) => isEqual(value, providerConfigRef(isNamespaced, undefined)));
  return inherited || !isDefault ? value : undefined;
}

/** An instance's monitoringInterval defaults to 0, and would fight the cluster's forever. */
function monitoringOf(instance: Resource, cluster: Resource, context: Context): JsonObject {
  if (!cluster.get('monitoringInterval') || states(instance, 'monitoringInterval')) return {};
  const fields = ['monitoringInterval', ...(states(instance, ...MONITORING_ROLE) ? [] : MONITORING_ROLE)];
  // A running instance follows a change of its cluster's, but adding the step must not start one.
  const isInStep = (field: string, unset?: number): boolean => {
    const own = instance.observed?.forProvider(field) ?? instance.observed?.atProvider(field) ?? unset;
    const live = cluster.observed?.atProvider(field) ?? cluster.observed?.forProvider(field) ?? unset;
    return isBlank(own) || !fields.includes(field) || [cluster.get(field), live].includes(own);
  };
  if (mayExist(instance.observed) && !(isInStep('monitoringInterval', 0) && isInStep('monitoringRoleArn'))) {
    context.report(instance, 'InstanceMonitoringDiffers');
    return settingOf(instance.observed, 'forProvider', fields);
  }
  return Object.fromEntries(fields.map((field) => [field, cluster.get(field)]));
}

function linkTo(cluster: Resource, instance: Resource, { composition }: Context): JsonObject {
  if (states(instance, ...linked('clusterIdentifier'))) return {};
  // A selector takes its first match, so it is safe only while the XR has no other cluster, wanted or not.
  if (composition.indexed(clustersOf).count === 1) return { clusterIdentifierSelector: { matchControllerRef: true } };
  return { clusterIdentifier: observedClusterOf(instance) ?? identifierOf(cluster) };
}

/** AWS refuses a window even if it equals the cluster's, and a pinned version loops after a minor upgrade. */
function inherit(field: string, instance: Resource, cluster: Resource | undefined, context: Context): void {
  const isOverruled = states(instance, field) && instance.get(field) !== cluster?.get(field);
  let cleared = states(instance, field) ? instance.manifest.withoutParameter(field) : instance.manifest;
  // Omitting the field would leave the provider's late-initialized value in place. "" is not sent, and keeps it out.
  if (instance.observed?.forProvider(field) !== undefined) cleared = cleared.withParameter(field, '');
  if (isOverruled) context.edit(instance, cleared, 'InstanceSettingOverruled', field);
  else context.edit(instance, cleared, 'InstanceSettingInherited', field);
}

function showBackupWindow(instance: Resource, { key, manifest, observed }: Resource, context: Context): void {
  const windows = [manifest.forProvider(WINDOW), observed?.atProvider(WINDOW), observed?.forProvider(WINDOW)];
  const window = [...windows, manifest.initProvider(WINDOW)].map(asText).find(Boolean);
  if (!window) return;
  context.edit(instance, instance.manifest.withAnnotation(BACKUP_WINDOW, window), 'BackupWindowShown', key);
}

/** The API server answers an unknown field, even a null one, with a 500, which aborts the apply of the whole XR. */
function dropClusterFields(instance: Resource, context: Context): void {
  const stated = ['forProvider', 'initProvider'].flatMap((section) => keysIn(instance.manifest.get('spec', section)));
  const fields = [...new Set(stated)].filter((field) => isClusterField(instance.manifest, field)).sort();
  context.edit(instance, instance.manifest.withoutParameter(...fields), 'ClusterFieldDropped', fields);
}

function states(resource: Resource, ...anyOf: readonly string[]): boolean {
  return anyOf.some((field) => !isBlank(resource.get(field)));
}
