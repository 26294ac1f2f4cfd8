// Reads the Secrets that a managed resource refers to. Each costs a second call, so ask only about a new or failing one.
import type { Composition } from './composition.ts';
import { asObject, asText, textsIn, type Json } from './json.ts';
import type { Manifest } from './manifest.ts';

/** Crossplane fails the whole pipeline if it is asked for anything else. */
const VALID_NAME = /^[a-z\d]([a-z\d.-]*[a-z\d])?$/;

/** The values behind one SecretRef of `owner`. Empty if they are not there yet, and undefined if the step cannot tell. */
export function valuesBehind(
  reference: Json | undefined,
  owner: Manifest,
  composition: Composition,
): string[] | undefined {
  const xr = composition.composite.observed;
  // The XR of a render is in no cluster, so it would find every Secret missing.
  if (xr.text('metadata', 'creationTimestamp') === undefined) return undefined;
  const stated = asObject(reference) ?? {};
  const [name = '', key] = [asText(stated.name), asText(stated.key)];
  const namespace = (owner.aws?.namespaced ? (xr.namespace ?? owner.namespace) : asText(stated.namespace)) ?? '';
  if (!VALID_NAME.test(name) || !VALID_NAME.test(namespace)) return undefined;
  // It is not safe to ask yet, and the next pass can tell.
  if (composition.composite.crossplaneVersion === undefined) return [];

  const found = composition.require(`secret-${namespace}/${name}`, {
    apiVersion: 'v1',
    kind: 'Secret',
    name,
    namespace,
  });
  const values = found?.map(({ decodedData = {} }) => (key === undefined ? decodedData : decodedData[key]));
  return values?.flatMap((value) => textsIn(value)).filter(Boolean);
}
