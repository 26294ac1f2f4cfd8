// A policy such as a bucket's lifecycle is a resource of its own, so merely composing or naming one can expire old data.
import { isInAws } from '../aws/existence.ts';
import { typeOf } from '../aws/facts/index.ts';
import { asLive, isInSamePlace, namesInAws } from '../aws/identity.ts';
import { isExpirable, lossesOfNewPolicy, subjectOf, type Loss } from '../aws/losses.ts';
import { NO_EXPIRY } from '../model/annotations.ts';
import { groupByEach, once } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import { asText } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { allows } from '../model/policies.ts';
import { linkOf, Targets } from '../model/references.ts';
import { isAvailable, isObserved, type ObservedResource, type Resource } from '../model/resource.ts';

export interface NewExpiry {
  /** The live policy that the new one would overwrite, or else the data that has had none. */
  readonly incumbent: ObservedResource;
  readonly losses: readonly Loss[];
}

/** For a key that is composed and not observed. */
export function newExpiryOf(policy: Resource, composition: Composition): NewExpiry | undefined {
  if (!subjectOf(policy.manifest)) return undefined;
  const { dataOf, livePolicyOf } = composition.indexed(policiesIn);
  const data = dataOf.get(policy);
  if (!data) return undefined;
  const former = livePolicyOf.get(data);
  // The policy of new data may come some passes late, and one that is being replaced is missing for a while.
  if (!former && !data.observed.annotation(NO_EXPIRY)) return undefined;
  const losses = lossesOfNewPolicy(policy.manifest, data.observed, former?.observed);
  return losses.length > 0 ? { incumbent: former ?? data, losses } : undefined;
}

const BROKERS = { service: 'kafka', kind: 'Cluster' };
const CONFIGURATION = { service: 'kafka', kind: 'Configuration' };
const CONFIGURATION_ARN = 'configurationInfo.arn';

/** What an MSK cluster would expire on going to another Configuration. Only those of this XR can be read. */
export function lossesOfSwitch({ manifest, observed }: Resource, composition: Composition): Loss[] {
  if (!manifest.is(BROKERS) || !isInAws(observed) || !allows(manifest, 'Update')) return [];
  const wanted = asText(manifest.forProvider(CONFIGURATION_ARN));
  const running = [observed.forProvider(CONFIGURATION_ARN), observed.atProvider(CONFIGURATION_ARN)]
    .map(asText)
    .filter(Boolean);
  if (!wanted || running.includes(wanted)) return [];
  const [next, former] = [wanted, running[0]].map((arn) =>
    arn ? composition.indexed(configurationsByArn).get(arn) : undefined,
  );
  if (!next || (running.length > 0 && !former)) return [];
  return lossesOfNewPolicy(next, observed, former).map((loss) => ({ ...loss, field: 'configurationInfo' }));
}

function configurationsByArn({ resources }: Composition): ReadonlyMap<string | undefined, Manifest> {
  const live = resources.flatMap(({ observed }) => (observed?.is(CONFIGURATION) ? observed : []));
  return new Map(live.map((one) => [asText(one.atProvider('arn')), one]));
}

/** Whether the XR has been complete, and so in use, with no policy on this data, and has had none since. */
export function hasNoExpiry(data: ObservedResource, composition: Composition): boolean {
  if (!isExpirable(data.observed)) return false;
  const { livePolicyOf, isComplete } = composition.indexed(policiesIn);
  if (livePolicyOf.has(data)) return false;
  return data.observed.annotation(NO_EXPIRY) !== undefined || (isComplete && isAvailable(data));
}

interface Policies {
  readonly dataOf: ReadonlyMap<Resource, ObservedResource>;
  readonly livePolicyOf: ReadonlyMap<Resource, ObservedResource>;
  readonly isComplete: boolean;
}

function policiesIn({ resources, composite }: Composition): Policies {
  const expirable = once(() =>
    resources.filter(isObserved).filter(({ observed }) => isExpirable(observed) && !observed.isBeingDeleted),
  );
  const byName = once(() => groupByEach(expirable(), ({ observed }) => namesInAws(asLive(observed))));
  const byType = once(() => Targets.groupedBy(expirable(), ({ manifest }) => typeOf(manifest), composite));
  const [dataOf, livePolicyOf] = [new Map<Resource, ObservedResource>(), new Map<Resource, ObservedResource>()];
  for (const policy of resources) {
    const manifest = policy.observed ?? policy.manifest;
    const subject = subjectOf(manifest);
    if (!subject) continue;
    const link = linkOf(manifest, subject.field);
    const named = link.literal
      ? byName().get(`${subject.kind}/${link.literal}`)
      : byType().get(subject.kind)?.of(link, policy);
    const data = named?.find(
      (one): one is ObservedResource => isObserved(one) && isInSamePlace(one.observed, manifest),
    );
    if (data && isObserved(policy)) livePolicyOf.set(data, policy);
    else if (data) dataOf.set(policy, data);
  }
  const isComplete = composite.observed.isReady && resources.every(({ authored, observed }) => observed ?? !authored);
  return { dataOf, livePolicyOf, isComplete };
}
