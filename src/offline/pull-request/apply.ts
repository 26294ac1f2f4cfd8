// What the API server and Crossplane make of an XR or a claim that is applied.
import { parseDocument } from '../../aws/documents.ts';
import { MACHINERY as XR_MACHINERY } from '../../compose/parameters.ts';
import { EXTERNAL_NAME, PREFIX } from '../../model/annotations.ts';
import {
  asList,
  asObject,
  asText,
  formatPath,
  getIn,
  isEqual,
  isObject,
  keysIn,
  mapFields,
  merge,
  omit,
  pick,
  textsIn,
  withoutNulls,
  type Json,
  type JsonObject,
  type Path,
} from '../../model/json.ts';
import { deployedFields } from '../../model/managed-fields.ts';
import { Manifest } from '../../model/manifest.ts';
import { suggest } from '../../model/suggest.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Crossplane copies no such label or annotation from a claim. */
const RESERVED = /^[^/]*(kubernetes|k8s)\.io\//;

/** The fields of a claim's spec that do not reach its XR. */
const CLAIMS_OWN = ['resourceRef', 'compositeDeletePolicy', 'writeConnectionSecretToRef', 'publishConnectionDetailsTo'];

/** The fields that Crossplane adds to the schema of every XR and claim. */
const MACHINERY = [...XR_MACHINERY, ...CLAIMS_OWN];

/** What an author can state. */
export function statedIn(manifest: Manifest): JsonObject {
  const maps = { labels: manifest.labels, annotations: omit(manifest.annotations, [LAST_APPLIED]) };
  const metadata = mapFields(maps, (map) => (keysIn(map).length > 0 ? map : undefined));
  return asObject(withoutNulls({ ...(keysIn(metadata).length > 0 && { metadata }), spec: manifest.get('spec') })) ?? {};
}

/** What was applied last, by the cluster's records. Labels and most annotations are left out, since deployment tools add their own. */
export function lastDeployed(live: Manifest): JsonObject | undefined {
  const record = asObject(parseDocument(live.annotation(LAST_APPLIED))) ?? deployedFields(live);
  if (!record) return undefined;
  const applied = Manifest.of(record);
  const annotations = pick(applied.annotations, [EXTERNAL_NAME, ...applied.annotationsUnder(PREFIX)]);
  return { metadata: { annotations }, spec: record.spec };
}

/** The live object with what is wanted, and without what was stated before and no longer is. */
export function applied(live: Manifest, wanted: JsonObject, before: JsonObject | undefined): Manifest {
  return Manifest.of(merge(without(live.toJSON(), before, wanted), wanted));
}

function without(live: JsonObject, before: Json | undefined, wanted: Json | undefined): JsonObject {
  return mapFields(live, (value, name) => {
    const [was, is] = [getIn(before, [name]), getIn(wanted, [name])];
    if (was === undefined) return value;
    if (!isObject(value) || !isObject(was)) return is === undefined ? undefined : value;
    const rest = without(value, was, is);
    return is === undefined && keysIn(rest).length === 0 ? undefined : rest;
  });
}

/** What Crossplane copies from a claim to its XR. */
export function fromClaim(claim: Manifest): JsonObject {
  const stated = statedIn(claim);
  const withoutReserved = (map: Json | undefined): Json =>
    omit(
      asObject(map),
      keysIn(map).filter((name) => RESERVED.test(name)),
    );
  // Unless the claim pins it, the revision is the XR's to choose.
  const isPinned = claim.text('spec', 'compositionUpdatePolicy') === 'Manual';
  return {
    metadata: mapFields(asObject(stated.metadata) ?? {}, withoutReserved),
    spec: omit(asObject(stated.spec), [...CLAIMS_OWN, ...(isPinned ? [] : ['compositionRevisionRef'])]),
  };
}

/** The XR that Crossplane would make for a new claim. Its name ends in five random characters. */
export function compositeFor(claim: Manifest, xrd: Manifest): Manifest {
  const { apiVersion, kind, name = '', namespace = 'default' } = claim;
  const labels = { 'crossplane.io/claim-name': name, 'crossplane.io/claim-namespace': namespace };
  return Manifest.of({
    apiVersion,
    kind: xrd.text('spec', 'names', 'kind'),
    metadata: { name: `${name}-xxxxx`, labels },
    spec: { claimRef: { apiVersion, kind, name, namespace } },
  });
}

/** What a claim has put in its XR, where only the XR is known. */
export function parametersOf(xr: Manifest): JsonObject {
  return { spec: omit(asObject(xr.get('spec')), MACHINERY) };
}

function versionIn(xrd: Manifest | undefined, { apiVersion, group }: Manifest): Json | undefined {
  return asList(xrd?.get('spec', 'versions')).find(
    (one) => `${group}/${asText(getIn(one, ['name'])) ?? ''}` === apiVersion,
  );
}

function specSchemaOf(version: Json | undefined): Json | undefined {
  return getIn(version, ['schema', 'openAPIV3Schema', 'properties', 'spec']);
}

/** The API server fills in defaults whenever it reads an object, so a new default reaches live XRs too. */
export function withDefaults(xr: Manifest, xrd: Manifest | undefined): Manifest {
  const schema = specSchemaOf(versionIn(xrd, xr));
  return schema === undefined ? xr : xr.with(['spec'], defaulted(xr.get('spec'), schema));
}

/** The API server also drops what the schema lacks, so a field that an XRD loses is gone from live XRs too. */
export function asStored(xr: Manifest, xrd: Manifest | undefined): Manifest {
  const spec = asObject(xr.get('spec'));
  const known = spec && { ...asObject(pruned(spec, specSchemaOf(versionIn(xrd, xr)))), ...pick(spec, MACHINERY) };
  return withDefaults(xr.with(['spec'], known), xrd);
}

function pruned(value: Json | undefined, schema: Json | undefined): Json | undefined {
  if (!isObject(schema) || schema['x-kubernetes-preserve-unknown-fields']) return value;
  if (Array.isArray(value)) return value.map((item) => pruned(item, schema.items) ?? null);
  if (!isObject(value)) return value;
  return mapFields(value, (child, name) => {
    const field = schemaOfField(schema, name);
    return field === undefined ? undefined : pruned(child, field);
  });
}

function defaulted(stated: Json | undefined, schema: Json | undefined): Json | undefined {
  const value = stated ?? getIn(schema, ['default']);
  if (Array.isArray(value)) return value.map((item) => defaulted(item, getIn(schema, ['items'])) ?? null);
  if (!isObject(value) || !isObject(schema)) return value;
  const names = new Set([...keysIn(value), ...keysIn(schema.properties)]);
  const fields = Array.from(
    names,
    (name) => [name, defaulted(getIn(value, [name]), schemaOfField(schema, name))] as const,
  );
  return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
}

function schemaOfField(schema: JsonObject, name: string): Json | undefined {
  return getIn(schema, ['properties', name]) ?? schema.additionalProperties;
}

/** Where an XR or a claim, with its defaults, does not fit its XRD. Patterns, bounds and CEL rules are not checked. */
export function faultsOf(xr: Manifest, xrd: Manifest | undefined): string[] {
  if (!xrd) return [];
  const version = versionIn(xrd, xr);
  if (getIn(version, ['served']) !== true) return [`its XRD does not serve ${xr.apiVersion}`];
  const spec = xr.get('spec');
  const isMachinery = (name: string): boolean =>
    MACHINERY.includes(name) && !getIn(specSchemaOf(version), ['properties', name]);
  return isObject(spec) ? faultsIn(omit(spec, keysIn(spec).filter(isMachinery)), specSchemaOf(version), ['spec']) : [];
}

function faultsIn(value: Json, schema: Json | undefined, path: Path): string[] {
  if (!isObject(schema) || value === null) return [];
  const type = asText(schema.type);
  const actual = Array.isArray(value) ? 'array' : Number.isInteger(value) && type === 'integer' ? type : typeof value;
  if (type && type !== actual) return [`${formatPath(path)} must be of type ${type}`];
  if (schema.enum && !asList(schema.enum).some((one) => isEqual(one, value)))
    return [
      `${formatPath(path)} must be one of ${asList(schema.enum)
        .map((one) => JSON.stringify(one))
        .join(', ')}`,
    ];
  if (Array.isArray(value)) return value.flatMap((item, index) => faultsIn(item, schema.items, [...path, index]));
  if (!isObject(value)) return [];

  const missing = textsIn(schema.required).filter((name) => getIn(value, [name]) === undefined);
  const stated = keysIn(value).flatMap((name) => {
    const field = schemaOfField(schema, name);
    if (field !== undefined || schema['x-kubernetes-preserve-unknown-fields'])
      return faultsIn(value[name] ?? null, field, [...path, name]);
    const hint = suggest(name, keysIn(schema.properties));
    return `its XRD has no ${formatPath([...path, name])}${hint && `.${hint}`}`;
  });
  return [...missing.map((name) => `${formatPath([...path, name])} is required`), ...stated];
}
