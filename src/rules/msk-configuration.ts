// A cluster's configurationInfo needs an ARN and a revision, and only the ARN has a reference.
import { ERRORS } from '../aws/errors.ts';
import { existenceOf, isInAws, mayExist } from '../aws/existence.ts';
import { configurationsWithArn, MSK_CONFIGURATION } from '../aws/msk.ts';
import { asObserved, hasVanished, hold, holdBack, keep } from '../lifecycle/requests.ts';
import { BLUEPRINT_ANNOTATION, EXTERNAL_NAME, HELD_REVISION } from '../model/annotations.ts';
import { kubectlAnnotate } from '../model/commands.ts';
import type { Composition } from '../model/composition.ts';
import type { Findings } from '../model/finding.ts';
import { asList, asNumber, asText, isObject, type Json } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { canReach, linkOf, Targets } from '../model/references.ts';
import type { Resource } from '../model/resource.ts';
import { defineRule, type RuleContext } from '../model/rule.ts';
import { asBlock } from '../model/shapes.ts';

const INFO = 'configurationInfo';
const SECTIONS = ['forProvider', 'initProvider'] as const;

const findings = {
  MskConfigurationPending: {
    severity: 'progressing',
    meaning: 'The Configuration has no revision yet.',
    message: (key: string) =>
      `Waiting for the Configuration "${key}" to report its ARN and revision. If this lasts, look at that resource.`,
    explains: [ERRORS.mskConfigurationIncomplete],
  },
  MskConfigurationKept: {
    severity: 'progressing',
    meaning: 'A removed Configuration stays while a cluster runs on it.',
    message: (cluster: string) => `This Configuration is deleted once the cluster "${cluster}" has left it.`,
  },
  MskRevisionHeld: {
    severity: 'warning',
    meaning: 'The cluster stays on an older revision.',
    message: (key: string, command?: string) =>
      `The cluster does not run the latest revision of the Configuration "${key}", ` +
      (command
        ? `which predates this step. The cluster will follow the next revision. To restart the brokers now: \`${command}\``
        : 'because it is paused or its policies lack Create or Update.'),
  },
  MskConfigurationAmbiguous: {
    severity: 'warning',
    meaning: 'The selector matches several Configurations.',
    message: `${INFO} selects several Configurations, so its revision is not filled in. Name one with arnRef or matchLabels.`,
  },
  BrokersUneven: {
    severity: 'warning',
    meaning: 'The brokers do not divide evenly among the subnets.',
    fields: ['numberOfBrokerNodes'],
    message: (brokers: number, subnets: number) =>
      `AWS cannot spread ${brokers} brokers evenly over ${subnets} subnets. Make numberOfBrokerNodes a multiple of ${subnets}.`,
  },
  BrokerVolumeShrinks: {
    severity: 'warning',
    meaning: '`volumeSize` is smaller than in AWS.',
    message: (field: string, actual: number, wanted: number) =>
      `AWS cannot shrink the brokers' volumes from ${actual} to ${wanted} GiB. ` +
      `Set ${field} to ${actual} or more, or move it to initProvider if storage autoscales.`,
  },
  MskConfigurationWired: {
    severity: 'repair',
    meaning: 'The ARN and the revision were filled in.',
    message: (key: string) => `Completed ${INFO} from the Configuration "${key}".`,
    fixes: [ERRORS.mskConfigurationIncomplete],
  },
  MskEmptyConfigurationDropped: {
    severity: 'repair',
    meaning: 'An empty `configurationInfo` was dropped.',
    message: `Dropped an empty ${INFO}, which fails validation. Point it at a Configuration, or remove it.`,
    fixes: [ERRORS.mskConfigurationIncomplete],
  },
} satisfies Findings;

type Info = Readonly<{ arn: string; revision: number }>;
type Context = RuleContext<typeof findings>;

export const mskConfiguration = defineRule({
  name: 'msk-configuration',
  kinds: [{ service: 'kafka', kind: 'Cluster' }],
  findings,
  check(cluster, context) {
    checkBrokers(cluster, context);
    for (const section of SECTIONS) {
      const block = cluster.manifest[section](INFO);
      if (block === undefined || !isEmpty(block)) continue;
      context.edit(cluster, cluster.manifest.with(['spec', section, INFO], undefined), 'MskEmptyConfigurationDropped');
    }
    const [configuration, another] = context.composition.indexed(configurationsOf).meantBy(cluster);
    if (another) context.report(cluster, 'MskConfigurationAmbiguous');
    else if (configuration) wire(cluster, configuration, context);
    if (configuration) keepFormer(cluster, context);
  },
});

/** AWS refuses to delete a Configuration that is in use, and only this one shows what the next would expire. */
function keepFormer({ key, observed }: Resource, context: Context): void {
  const running = observed?.atProvider(`${INFO}.arn`) ?? observed?.forProvider(`${INFO}.arn`);
  const former = configurationsWithArn(asText(running), context.composition).find(hasVanished);
  if (former) context.edit(former, keep(asObserved(former)), 'MskConfigurationKept', key);
}

function checkBrokers(cluster: Resource, context: Context): void {
  const { manifest, observed } = cluster;
  const brokers = asNumber(cluster.get('numberOfBrokerNodes'));
  const field = 'brokerNodeGroupInfo.clientSubnets';
  const lists = [cluster.get(field), cluster.get(`${field}Refs`), observed?.forProvider(field)];
  const subnets = lists.map((list) => asList(list).length).find(Boolean);
  if (brokers && subnets && brokers % subnets !== 0) context.report(cluster, 'BrokersUneven', brokers, subnets);

  if (!isInAws(observed)) return;
  // A size under initProvider is never sent again, which is how storage autoscaling is meant to be used.
  const wanted = volumeSizeOf(manifest, 'forProvider');
  const actual = volumeSizeOf(observed, 'atProvider') ?? volumeSizeOf(observed, 'forProvider');
  const size = manifest.forProvider('brokerNodeGroupInfo.ebsVolumeSize') === wanted ? 'ebsVolumeSize' : 'volumeSize';
  if (wanted && actual && wanted < actual) context.report(cluster, 'BrokerVolumeShrinks', size, actual, wanted);
}

function volumeSizeOf(manifest: Manifest, section: 'forProvider' | 'atProvider'): number | undefined {
  const size = (path: string): number | undefined => asNumber(manifest[section](`brokerNodeGroupInfo.${path}`));
  return size('storageInfo.ebsStorageInfo.volumeSize') ?? size('ebsVolumeSize');
}

/** What a template leaves when its values are missing. A selector with no terms selects everything, so it counts. */
function isEmpty(value: Json | undefined): boolean {
  if (Array.isArray(value)) return value.every(isEmpty);
  return isObject(value) ? !isObject(value.arnSelector) && Object.values(value).every(isEmpty) : !value;
}

/** A new revision restarts every broker, so only those made after the step was added are followed. */
function wire(cluster: Resource, configuration: Resource, context: Context): void {
  const { manifest, observed } = cluster;
  const arn = arnOf(configuration);
  const pinned = cluster.get(`${INFO}.revision`);
  const latest = asNumber(configuration.observed?.atProvider('latestRevision')) ?? 0;
  if (!arn || (!pinned && !latest)) {
    wait(cluster, configuration, context);
    return;
  }
  const follow = (base: Manifest, revision: number): void => {
    const wired = withInfo(base, pinned ? { arn } : { arn, revision });
    context.edit(cluster, wired, 'MskConfigurationWired', configuration.key);
  };
  const { literal } = linkOf(manifest, `${INFO}.arn`);
  // Neither a block under initProvider nor a complete one gives the step anything to change on a running cluster.
  if (manifest.forProvider(INFO) === undefined || (literal && pinned)) {
    follow(manifest, latest);
    return;
  }

  const running = ['absent', 'lost'].includes(existenceOf(observed)) ? undefined : runningOn(observed);
  const isSame = running?.arn === arn;
  // The provider never resolves a reference twice, so a healthy cluster can be on another Configuration.
  const isBehind = running !== undefined && (isSame ? running.revision < latest : !literal);
  // What a blueprint composed has had the step from the start, and needs no annotation to tell.
  const isOurs = cluster.origin !== undefined && (!observed || observed.annotation(BLUEPRINT_ANNOTATION) !== undefined);
  const offered = `${arn}:${latest}`;
  const isOld = isBehind && (observed?.annotation(HELD_REVISION) ?? (isOurs ? 'none' : offered)) === offered;
  const marked = manifest.withAnnotation(HELD_REVISION, isOld ? offered : isOurs ? undefined : 'none');

  if (observed && isBehind && (isOld || cluster.isHandsOff) && !(pinned && isSame)) {
    const command = cluster.isHandsOff ? undefined : kubectlAnnotate(observed, HELD_REVISION, 'none');
    context.edit(cluster, withInfo(marked, running), 'MskRevisionHeld', configuration.key, command);
  } else {
    // A Configuration's status can be older than the cluster's.
    follow(marked, Math.max(latest, isSame ? running.revision : 0));
  }
}

function wait(cluster: Resource, configuration: Resource, context: Context): void {
  const { observed } = cluster;
  // Every revision of a Configuration that is yet to be created comes after the step.
  const isNew = !configuration.manifest.annotation(EXTERNAL_NAME) && !mayExist(configuration.observed);
  const manifest = cluster.manifest.withAnnotation(HELD_REVISION, isNew ? 'none' : observed?.annotation(HELD_REVISION));
  const info = runningOn(observed) ?? completeInfo(observed?.initProvider(INFO));
  // Until the cluster is in AWS the incomplete block stays, or its brokers would start on the default configuration.
  const waiting = info ? withInfo(manifest, info) : isInAws(observed) ? manifest.withoutParameter(INFO) : manifest;
  context.edit(cluster, observed ? hold(waiting) : holdBack(cluster), 'MskConfigurationPending', configuration.key);
}

/** The spec comes first: an update may be under way, and a restore from backup drops the status. */
function runningOn(observed: Manifest | undefined): Info | undefined {
  return completeInfo(observed?.forProvider(INFO)) ?? completeInfo(observed?.atProvider(INFO));
}

function completeInfo(block: Json | undefined): Info | undefined {
  const [arn, revision] = [asText(asBlock(block)?.arn), asNumber(asBlock(block)?.revision)];
  return arn && revision ? { arn, revision } : undefined;
}

/** Writes into the author's own block, so that it keeps its shape and one in initProvider never updates a cluster. */
function withInfo(manifest: Manifest, fields: Partial<Info>): Manifest {
  const section = SECTIONS.find((one) => manifest[one](INFO) !== undefined) ?? 'forProvider';
  const block = ['spec', section, INFO, ...(Array.isArray(manifest[section](INFO)) ? [0] : [])];
  return Object.entries<Json>(fields).reduce(
    (edited, [field, value]) => edited.with([...block, field], value),
    manifest,
  );
}

function arnOf({ observed }: Resource): string | undefined {
  return asText(observed?.atProvider('arn'));
}

const configurationsOf = (composition: Composition): Configurations => new Configurations(composition);

/** The Configurations that the XR's author desires. */
class Configurations {
  readonly #targets: Targets;

  constructor(private readonly composition: Composition) {
    this.#targets = new Targets(composition.authored(MSK_CONFIGURATION), composition.composite);
  }

  #withArn(arn: string): Resource[] {
    return configurationsWithArn(arn, this.composition).filter(({ authored }) => authored?.is(MSK_CONFIGURATION));
  }

  /** Those that the cluster may mean. None if it points elsewhere. */
  meantBy(cluster: Resource): readonly Resource[] {
    const link = linkOf(cluster.manifest, `${INFO}.arn`);
    if (link.literal) return this.#withArn(link.literal).slice(0, 1);
    const targets = this.#targets.of(link, cluster);
    if (link.reference) {
      // Crossplane keeps an observed name, so after a rename the author's reference finds nothing by itself.
      const { name, namespace } = link.reference;
      const named = targets.length > 0 ? targets : this.#targets.all.filter((one) => one.authored?.name === name);
      return named.filter((one) => canReach(cluster, one, this.composition.composite, namespace));
    }

    // The provider keeps what a selector first resolved to, which without matchControllerRef may be in another XR.
    const resolved = asText(cluster.observed?.forProvider(`${INFO}.arn`));
    if (!resolved) return targets;
    const ours = this.#withArn(resolved);
    const chosen = ours.filter((one) => targets.includes(one));
    const isElsewhere = link.selector?.matchControllerRef !== true && ours.length === 0;
    return chosen.length > 0 || (isElsewhere && targets.every(arnOf)) ? chosen : targets;
  }
}
