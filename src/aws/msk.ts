import { groupBy } from '../model/collections.ts';
import type { Composition } from '../model/composition.ts';
import { asList, asText, getIn } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import { isObserved, type ObservedResource } from '../model/resource.ts';
import { asBlock } from '../model/shapes.ts';
import { isZero } from './compare.ts';
import { ERRORS } from './errors.ts';

export const MSK_CONFIGURATION = { service: 'kafka', kind: 'Configuration' };

/** The XR's live Configurations that report this ARN, whether or not they are still composed. */
export function configurationsWithArn(arn: string | undefined, composition: Composition): readonly ObservedResource[] {
  return arn ? (composition.indexed(configurationsByArn).get(arn) ?? []) : [];
}

function configurationsByArn({ resources }: Composition): ReadonlyMap<string | undefined, readonly ObservedResource[]> {
  const live = resources.filter(isObserved).filter(({ observed }) => observed.is(MSK_CONFIGURATION));
  return groupBy(live, ({ observed }) => asText(observed.atProvider('arn')));
}

/**
 * Whether MSK reports a `tls` block under `clientAuthentication`. A spec that disagrees, either way, differs forever.
 * Where blocks are objects, the status has `{}` both for a disabled block and for none. Then only MSK's refusal of an
 * empty update tells that there is one, and from then on the live spec does.
 */
export function reportsTlsBlock(observed: Manifest): boolean {
  const tls = getIn(asBlock(observed.atProvider('clientAuthentication')), ['tls']);
  if (asList(tls).length > 0 || !isZero(tls)) return true;
  const isStated = observed.forProvider('clientAuthentication.tls') !== undefined;
  return tls !== undefined && (isStated || ERRORS.securityUnchanged(observed));
}
