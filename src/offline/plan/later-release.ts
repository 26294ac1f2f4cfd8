// A cluster may run a later provider than any that the facts know. Its dump can show what that one takes.
import { asList, getIn, type Json, type Path } from '../../model/json.ts';
import type { Manifest } from '../../model/manifest.ts';
import { itemsOf, namesIn } from '../../model/shapes.ts';
import type { Cluster } from '../cluster.ts';

/**
 * Whether the manifest's API version has the field, by the kind's CRD or by any live resource that states it. The empty
 * path asks for the version alone. The status is no evidence, since it has many fields that no spec may state.
 */
export function isTakenIn(cluster: Cluster, manifest: Manifest, path: Path): boolean {
  const names = namesIn(path);
  return (
    cluster.ofKind('CustomResourceDefinition').some((crd) => declares(schemaFor(manifest, crd), names)) ||
    cluster
      .ofKind(manifest.kind)
      .some((live) => live.apiVersion === manifest.apiVersion && states(live.toJSON(), names))
  );
}

function schemaFor({ group, kind, aws }: Manifest, crd: Manifest): Json | undefined {
  if (crd.text('spec', 'group') !== group || crd.text('spec', 'names', 'kind') !== kind) return undefined;
  const version = asList(crd.get('spec', 'versions')).find((one) => getIn(one, ['name']) === aws?.version);
  return getIn(version, ['served']) === true ? getIn(version, ['schema', 'openAPIV3Schema']) : undefined;
}

function declares(schema: Json | undefined, [name, ...rest]: readonly string[]): boolean {
  if (schema === undefined || name === undefined) return schema !== undefined;
  return declares(getIn(getIn(schema, ['items']) ?? schema, ['properties', name]), rest);
}

/** Any item of a list will do. */
function states(value: Json | undefined, [name, ...rest]: readonly string[]): boolean {
  if (name === undefined) return value !== undefined;
  return itemsOf(value).some((item) => states(getIn(item, [name]), rest));
}
