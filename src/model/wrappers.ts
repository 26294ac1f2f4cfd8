// A provider-kubernetes Object applies the manifest in its spec, and reports the live copy in its status.
import { Manifest } from './manifest.ts';
import { NOTHING } from './source.ts';

const WRAPPER = /^Object\.kubernetes(\.m)?\.crossplane\.io$/;

export function isWrapper({ kind, type }: Manifest): boolean {
  return kind === 'Object' && WRAPPER.test(type);
}

/** What an Object applies. Undefined for any other kind. */
export function statedInside(object: Manifest | undefined): Manifest | undefined {
  if (!object || !isWrapper(object)) return undefined;
  return new Manifest(object.source.child('spec').child('forProvider').child('manifest'));
}

/** The live object that an Object manages. Undefined for any other kind, and until the provider has reported it. */
export function reportedInside(object: Manifest): Manifest | undefined {
  const reported = isWrapper(object) ? object.source.child('status').child('atProvider').child('manifest') : NOTHING;
  return reported === NOTHING ? undefined : new Manifest(reported);
}

/** What a resource stands for. For an Object that is the live copy, or failing that its manifest. */
export function unwrapped(resource: Manifest): Manifest {
  return reportedInside(resource) ?? statedInside(resource) ?? resource;
}
