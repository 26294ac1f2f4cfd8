// The provider creates whatever it finds missing, so a database that is deleted in the console comes back empty and
// Ready. Only the time of its last create shows that, so the step records it.
import { ADOPTED, createdAt, existenceOf, EXPECTED, isInAws } from '../aws/existence.ts';
import { holdsData, mayComeBackEmpty } from '../aws/kinds.ts';
import type { Removal } from '../effects/assess.ts';
import { CREATED_AT, EXTERNAL_NAME } from '../model/annotations.ts';
import { asText } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import type { ObservedResource, Resource } from '../model/resource.ts';
import { deadlineOf } from './approvals.ts';
import type { ProtectContext } from './protect.ts';

/** Reports a resource that was created again, and returns the record to keep on it. */
export function watchCreation(context: ProtectContext, resource: ObservedResource): string | undefined {
  const { observed } = resource;
  if (!holdsData(observed)) return undefined;
  const recorded = observed.annotation(CREATED_AT);
  const created = createdAt(observed);
  if (recorded === undefined) return observed.isReady && !resource.mayRecreate ? created : undefined;
  if (resource.mayRecreate) return EXPECTED;
  if (recorded === EXPECTED) return hasCaughtUp(observed) ? created : EXPECTED;
  if (!created || !wasCreatedAgain(observed)) return recorded;

  if (isCreateApproved(resource)) return created;
  if (!mayComeBackEmpty(observed)) {
    context.report(resource, 'CreatedAgain', observed, created);
    return recorded;
  }
  context.report(resource, 'CameBackEmpty', observed, created);
  return observed.isReady ? created : recorded;
}

function wasCreatedAgain(observed: Manifest): boolean {
  const [recorded = EXPECTED, created = ADOPTED] = [observed.annotation(CREATED_AT), createdAt(observed)];
  if (recorded === EXPECTED || created === ADOPTED || created === recorded) return false;
  // While the create fails there is no empty copy, and the error has a finding of its own.
  return existenceOf(observed) !== 'lost';
}

/** Whether `CreatedAgain` blocks the resource. */
export function isUnacknowledgedCopy(resource: ObservedResource): boolean {
  const { observed } = resource;
  return wasCreatedAgain(observed) && !mayComeBackEmpty(observed) && !isCreateApproved(resource);
}

/** Whether a successor must find this resource's data in AWS. Under another provider config, a person has said that it need not. */
export function handsDataOver({ resource: { observed }, handedChanges }: Removal): boolean {
  const recorded = observed.annotation(CREATED_AT);
  const hasData = recorded === undefined ? isInAws(observed) : recorded !== EXPECTED;
  return holdsData(observed) && hasData && handedChanges.repointings.length === 0;
}

/** Whether a person has approved a new object, and the provider has yet to report it. The marks must have been set. */
export function expectsNewObject({ mayRecreate, marks }: Resource): boolean {
  return mayRecreate || marks?.[CREATED_AT] === EXPECTED;
}

/** The approval is a deadline, so it covers the retries of one create and then lapses. */
export function isCreateApproved({ authored, observed }: Resource): boolean {
  const created = Date.parse((observed && createdAt(observed)) ?? '');
  return [authored, observed].some((one) => (deadlineOf(one) ?? 0) >= created);
}

/** Ready outlasts a change until the provider looks again, and a new external name does not count as a new generation. */
function hasCaughtUp(observed: Manifest): boolean {
  if (!observed.isReady || observed.condition('Synced')?.status !== 'True' || observed.isSyncedStale) return false;
  const name = (observed.annotation(EXTERNAL_NAME) ?? '').toLowerCase();
  return name !== '' && ['id', 'arn'].some((field) => asText(observed.atProvider(field))?.toLowerCase().includes(name));
}
