// What an author can compose. An item is one thing that the author means, whatever its key, kind or place. Its name is
// in a tag, by which the mock of AWS knows what an object was created for, and which the step has no reason to read.
import { managed } from '../../support/resources.ts';
import { EXTERNAL_NAME } from '../async-provider.ts';

export const REGION = 'eu-west-1';

/** By kind. A kind that is not `named` by its author gets its ID from AWS. */
export const KINDS = {
  Bucket: { api: 's3/v1beta2', named: true, data: 'vital' },
  Instance: { api: 'rds/v1beta3', data: 'vital', retention: 'backupRetentionPeriod' },
  Group: { api: 'cloudwatchlogs/v1beta1', named: true, data: 'useful when empty', retention: 'retentionInDays' },
  Subnet: { api: 'ec2/v1beta1' },
  SecurityGroupRule: { api: 'ec2/v1beta1' },
  SecurityGroupIngressRule: { api: 'ec2/v1beta1' },
  CompositeAlarm: { api: 'cloudwatch/v1beta1', named: true },
};

/** What each kind of nested XR composes. */
export const NESTED = { XPlatform: 'XDatabase', XDatabase: 'Instance', XMonitoring: 'CompositeAlarm' };

const DATABASES = ['Instance', 'XDatabase', 'XPlatform', 'Object'];
const BACKUPS = [35, 7, 0];
const LOGS = { kinds: ['Group'], retentions: [3653, 30, 1, undefined], isListed: true };

/**
 * Each item starts with the first of its `keys`. Those that are `isListed` get their keys from one list. One that
 * `isDisposable` may be deleted with no approval, but not left behind.
 */
export const ITEMS = {
  invoices: { kinds: ['Bucket'], keys: ['invoices', 'invoices-bucket', 'invocies'] },
  orders: { kinds: DATABASES, keys: ['db', 'postgres', 'bd'], retentions: BACKUPS },
  users: { kinds: DATABASES, keys: ['users', 'users-db', 'usres'], retentions: BACKUPS },
  audit: LOGS,
  access: LOGS,
  debug: LOGS,
  east: { kinds: ['Subnet'], keys: ['subnetEast', 'subnet-east', 'east'] },
  west: { kinds: ['Subnet'], keys: ['subnetWest', 'subnet-west', 'west'] },
  ssh: {
    kinds: ['SecurityGroupRule', 'SecurityGroupIngressRule'],
    keys: ['ssh', 'admin', 'port-22'],
    isDisposable: true,
  },
  alarm: { kinds: ['CompositeAlarm', 'XMonitoring'], keys: ['alarm', 'pager', 'alert'], isDisposable: true },
};

function parametersOf({ item, kind }) {
  const ports = { securityGroupId: 'sg-a', fromPort: 22, toPort: 22 };
  return {
    Instance: { engine: 'postgres', dbName: item, skipFinalSnapshot: true },
    Subnet: { vpcId: 'vpc-a', cidrBlock: item === 'east' ? '10.0.0.0/24' : '10.0.1.0/24' },
    SecurityGroupRule: { ...ports, type: 'ingress', protocol: 'tcp', cidrBlocks: ['0.0.0.0/0'] },
    SecurityGroupIngressRule: { ...ports, ipProtocol: 'tcp', cidrIpv4: '10.0.0.0/8' },
    CompositeAlarm: { alarmRule: 'ALARM(errors)' },
  }[kind];
}

/** The manifest for what the author wants of an item. Nothing but its key, name and team reaches into a nested XR. */
export function manifestOf(wish) {
  const { item, kind, name, team } = wish;
  const metadata = name && { metadata: { name } };
  if (kind in NESTED) return { apiVersion: 'example.org/v1', kind, ...metadata, spec: { item, team } };
  if (kind !== 'Object') return managedOf(wish);
  const { retention, account, wrappedName = `wrapped-${item}` } = wish;
  const manifest = managedOf({ item, team, retention, account, kind: 'Instance', name: wrappedName });
  return { apiVersion: 'kubernetes.crossplane.io/v1alpha2', kind, ...metadata, spec: { forProvider: { manifest } } };
}

function managedOf(wish) {
  const { item, kind, name, team, externalName, retention, isNamespaced, account, region = REGION } = wish;
  const { api, retention: retentionField } = KINDS[kind];
  // This kind has no tags.
  const marks = kind === 'SecurityGroupRule' ? { description: item } : { tags: { item, team } };
  const resource = managed(
    isNamespaced ? `${api.split('/')[0]}.m/v1beta1` : api,
    kind,
    { region, ...parametersOf(wish), ...marks, ...(retention !== undefined && { [retentionField]: retention }) },
    {
      name,
      annotations: externalName && { [EXTERNAL_NAME]: externalName },
      ...(account && { providerConfigRef: { name: account, ...(isNamespaced && { kind: 'ClusterProviderConfig' }) } }),
      ...(wish.isNeverUpdated && { managementPolicies: ['Observe', 'Create', 'Delete', 'LateInitialize'] }),
    },
  );
  return isNamespaced ? { ...resource, metadata: { ...resource.metadata, namespace: 'shop' } } : resource;
}

/** The item whose spec a resource has. */
export function itemOf({ spec }) {
  const { manifest, tags, description } = spec?.forProvider ?? {};
  return manifest ? itemOf(manifest) : (spec?.item ?? tags?.item ?? description);
}

/** Where a managed resource looks in AWS, by the names that an approval gives the fields. */
export function placeOf({ kind, metadata, spec }) {
  return {
    providerConfigRef: spec.providerConfigRef?.name ?? 'default',
    region: spec.forProvider.region,
    externalName: metadata?.annotations?.[EXTERNAL_NAME] ?? (KINDS[kind].named ? metadata?.name : undefined),
  };
}

export const addressOf = (resource) => [resource.kind, ...Object.values(placeOf(resource))].join(' ');

/** The days for which parameters keep data. A log group without a retention keeps it for ever. */
export function daysKeptBy(kind, parameters) {
  const days = parameters[KINDS[kind].retention];
  return kind === 'Group' ? days || Infinity : (days ?? 0);
}
