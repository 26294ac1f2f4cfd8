import * as z from 'zod';
import { asText, formatPath, isObject, sortedJson, type Json, type JsonObject } from '../model/json.ts';

// These names are printed in commands, so they are held to what Kubernetes allows.
const name = z.string().regex(/^[a-z\d][a-z\d.-]*$/i, 'not a valid name');
const validation = z.object({ openAPIV3Schema: z.custom<JsonObject>(isObject).nullish() }).nullish();
const flag = z.boolean().default(false);
const version = z.object({ name, served: z.boolean(), storage: flag, deprecated: flag, schema: validation });
const owner = z.object({ kind: z.string(), name: z.string() });
const condition = z.object({ type: z.string(), status: z.unknown(), reason: z.string().nullish() });

const manifest = z.object({
  metadata: z.object({ uid: z.string().nullish(), ownerReferences: z.array(owner).nullish() }).nullish(),
  spec: z.object({
    group: name,
    scope: z.enum(['Cluster', 'Namespaced']).optional(),
    names: z.object({
      kind: name,
      plural: name,
      listKind: name.nullish(),
      singular: name.nullish(),
      shortNames: z.array(name).nullish(),
    }),
    /** Where apiextensions.k8s.io/v1beta1 kept a schema that all versions share. */
    validation,
    versions: z.array(version).min(1),
  }),
  status: z
    .object({ storedVersions: z.array(z.string()).nullish(), conditions: z.array(condition).nullish() })
    .nullish(),
});

export interface Version {
  name: string;
  served: boolean;
  storage: boolean;
  deprecated: boolean;
  /** JSON without descriptions: as text, a release's schemas are small, and most compare equal at once. */
  schema: string;
}

export interface Crd {
  /** `<plural>.<group>` */
  name: string;
  group: string;
  kind: string;
  listKind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  scope?: string;
  versions: Version[];
  /** The rest is known only from a cluster. */
  isLive: boolean;
  owners: { kind: string; name: string }[];
  storedVersions: string[];
  /** Why it is not Established. */
  stuckOn?: string;
}

/** What a set of CRDs is: one provider's package, a dump that may hold any provider's, or manifests that do not say. */
export type Origin = 'package' | 'cluster' | 'files';

export function isCrd({ kind, apiVersion }: JsonObject): boolean {
  return kind === 'CustomResourceDefinition' && (asText(apiVersion) ?? 'apiextensions.').startsWith('apiextensions.');
}

/** Keeps what a comparison needs, and takes the descriptions out of `object` on the way. */
export function summarise(object: JsonObject): Crd | { fault: string } {
  const parsed = manifest.safeParse(object);
  if (!parsed.success) {
    return { fault: parsed.error.issues.map(({ path, message }) => `${formatPath(path)}: ${message}`).join('; ') };
  }
  const { metadata, spec, status } = parsed.data;
  const { kind, plural, listKind, singular, shortNames } = spec.names;
  const conditions = status?.conditions ?? [];
  const isTrue = ({ status }: z.infer<typeof condition>): boolean => String(status).toLowerCase() === 'true';
  const isEstablished = conditions.some((one) => one.type === 'Established' && isTrue(one));
  const [cause] = ['NamesAccepted', 'Established'].flatMap((type) =>
    conditions.filter((one) => one.type === type && !isTrue(one)),
  );

  // The clone lets go of the file's text, of which each parsed string is a slice.
  return structuredClone({
    name: `${plural}.${spec.group}`,
    group: spec.group,
    kind,
    listKind: listKind ?? `${kind}List`,
    plural,
    singular: singular ?? kind.toLowerCase(),
    shortNames: shortNames ?? [],
    scope: spec.scope,
    versions: spec.versions.map(({ schema, ...rest }) => ({
      ...rest,
      schema: JSON.stringify(dropDescriptions((schema ?? spec.validation)?.openAPIV3Schema ?? OPEN_SCHEMA)),
    })),
    isLive: Boolean(metadata?.uid) || conditions.length > 0,
    owners: metadata?.ownerReferences ?? [],
    storedVersions: status?.storedVersions ?? [],
    stuckOn: isEstablished || conditions.length === 0 ? undefined : (cause?.reason ?? 'no reason given'),
  });
}

/** Two copies of a CRD may spell its schemas with their keys in different orders. */
export function isSameCrd(a: Crd, b: Crd): boolean {
  const contentOf = (crd: Crd): string =>
    sortedJson({ ...crd, versions: crd.versions.map((one) => ({ ...one, schema: JSON.parse(one.schema) as Json })) });
  return contentOf(a) === contentOf(b);
}

const OPEN_SCHEMA = { 'x-kubernetes-preserve-unknown-fields': true };

function dropDescriptions(schema: Json | undefined): Json | undefined {
  if (!isObject(schema)) return schema;
  if (schema.description !== undefined) schema.description = undefined;
  if (isObject(schema.properties)) Object.values(schema.properties).forEach(dropDescriptions);
  dropDescriptions(schema.items);
  dropDescriptions(schema.additionalProperties);
  return schema;
}

export function kindKey({ group, kind }: { group: string; kind: string }): string {
  return `${kind}.${group}`;
}
