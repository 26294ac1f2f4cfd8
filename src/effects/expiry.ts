// A policy such as a bucket's lifecycle is a resource of its own, so merely composing or naming one can expire old data.
import { isInAws, isLikelyInAws } from '../aws/existence.ts';
import { typeOf } from '../aws/facts/index.ts';
import { asLive, isInSamePlace, namesInAws } from '../aws/identity.ts';
import { isExpirable, lossesOfNewPolicy, subjectOf, type Loss } from '../aws/losses/index.ts';
import { configurationsWithArn } from '../aws/msk.ts';
import { NO_EXPIRY } from '../model/annotations.ts';
import { groupByEach, once } from '../model/collections.ts';
import { statusOf } from '../model/composite.ts';
import type { Composition } from '../model/composition.ts';
import { asText, isPartOf } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { linkOf, Targets } from '../model/references.ts';
import { isAvailable, isObserved, type ObservedResource, type Resource } from '../model/resource.ts';
import { reportedInside, statedInside, unwrapped } from '../model/wrappers.ts';

export interface NewExpiry {
  /** The live policy that the new one would overwrite, or else the data that has had none. */
  readonly incumbent: ObservedResource;
  readonly losses: readonly Loss[];
}

/** For a key that is composed. A policy is new for as long as AWS lacks it, as while a typo makes it fail. */
export function newExpiryOf(policy: Resource, composition: Composition): NewExpiry | undefined {
  const { manifest, observed } = policy;
  const stated = statedInside(manifest) ?? manifest;
  if (!subjectOf(stated)) return undefined;
  const { dataOf, livePolicyOf } = composition.indexed(policiesIn);
  const data = dataOf.get(policy);
  if (!data || (observed && isPartOf(manifest.get('spec'), observed.get('spec')) && allows(observed, 'Create')))
    return undefined;
  const former = livePolicyOf.get(data);
  // The policy of new data may come some passes late, and one that is being replaced is missing for a while.
  if (!former && !data.observed.annotation(NO_EXPIRY)) return undefined;
  const losses = lossesOfNewPolicy(stated, liveIn(data), former && liveIn(former));
  return losses.length > 0 ? { incumbent: former ?? data, losses } : undefined;
}

const liveIn = ({ observed }: ObservedResource): Manifest => unwrapped(observed);

/** Whether a policy could expire the resource's data. */
const mayExpire = (resource: ObservedResource): boolean =>
  isExpirable(liveIn(resource)) && !resource.observed.isBeingDeleted;

const BROKERS = { service: 'kafka', kind: 'Cluster' };
const CONFIGURATION_ARN = 'configurationInfo.arn';

/** What an MSK cluster would expire on going to another Configuration. Only those of this XR can be read. */
export function lossesOfSwitch({ manifest, observed }: Resource, composition: Composition): Loss[] {
  if (!manifest.is(BROKERS) || !isInAws(observed) || !allows(manifest, 'Update')) return [];
  const wanted = asText(manifest.forProvider(CONFIGURATION_ARN));
  const running = [observed.forProvider(CONFIGURATION_ARN), observed.atProvider(CONFIGURATION_ARN)]
    .map(asText)
    .filter(Boolean);
  if (!wanted || running.includes(wanted)) return [];
  const [next, former] = [wanted, running[0]].map((arn) => configurationsWithArn(arn, composition)[0]?.observed);
  if (!next || (running.length > 0 && !former)) return [];
  return lossesOfNewPolicy(next, observed, former).map((loss) => ({ ...loss, field: 'configurationInfo' }));
}

/** Whether the XR has been complete, and so in use, with no policy on this data, and AWS has had none since. */
export function hasNoExpiry(data: ObservedResource, composition: Composition): boolean {
  if (!mayExpire(data)) return false;
  const { livePolicyOf, awaiting, isComplete } = composition.indexed(policiesIn);
  const policy = livePolicyOf.get(data);
  if (data.observed.annotation(NO_EXPIRY)) return !policy || !isInAws(liveIn(policy));
  return !policy && !awaiting.has(data) && isComplete && isAvailable(data);
}

interface Policies {
  /** For each policy that AWS does not have yet. */
  readonly dataOf: ReadonlyMap<Resource, ObservedResource>;
  readonly awaiting: ReadonlySet<Resource>;
  readonly livePolicyOf: ReadonlyMap<Resource, ObservedResource>;
  readonly isComplete: boolean;
}

function policiesIn({ resources, composite }: Composition): Policies {
  const expirable = once(() => resources.filter(isObserved).filter(mayExpire));
  const byName = once(() => groupByEach(expirable(), (data) => namesInAws(asLive(liveIn(data)))));
  const byType = once(() => Targets.groupedBy(expirable(), ({ manifest }) => typeOf(manifest), composite));
  const wrappedByName = once(() =>
    groupByEach(expirable(), ({ observed }) => [reportedInside(observed)?.name ?? []].flat()),
  );
  const [dataOf, livePolicyOf] = [new Map<Resource, ObservedResource>(), new Map<Resource, ObservedResource>()];
  for (const policy of resources) {
    const stated = statedInside(policy.manifest) ?? policy.manifest;
    const subject = subjectOf(isObserved(policy) ? liveIn(policy) : stated);
    if (!subject) continue;
    const isLive = isObserved(policy) && isLikelyInAws(liveIn(policy));
    const manifest = isLive ? liveIn(policy) : stated;
    const link = linkOf(manifest, subject.field);
    const named = link.literal
      ? (byName().get(`${subject.kind}/${link.literal}`) ?? [])
      : [
          ...(byType().get(subject.kind)?.of(link, policy) ?? []),
          ...(wrappedByName().get(link.reference?.name ?? '') ?? []),
        ];
    const data = named
      .filter(isObserved)
      .find((one) => typeOf(liveIn(one)) === subject.kind && isInSamePlace(liveIn(one), manifest));
    if (data && isLive) livePolicyOf.set(data, policy);
    else if (data) dataOf.set(policy, data);
  }
  // A template that reads the XR's status composes its policy only once that has arrived.
  const isComplete =
    composite.observed.isReady &&
    isPartOf(statusOf(composite.desired), statusOf(composite.observed)) &&
    resources.every(({ authored, observed }) => observed ?? !authored);
  return { dataOf, awaiting: new Set(dataOf.values()), livePolicyOf, isComplete };
}
