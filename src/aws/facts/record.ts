// The form of the files in records/, which `npm run generate:facts` writes: one file a service, one record a kind.

/** What the CRD wants. A `map` is an object whose values are strings; `objects` is a list of blocks. */
export type Shape = 'string' | 'number' | 'boolean' | 'strings' | 'numbers' | 'object' | 'objects' | 'map';

/**
 * When the API server refuses a block of `forProvider` that lacks the field: `always`, or only `toWrite`, which is under
 * policies that allow Create or Update. With `toWriteOrInit`, the field may be in `initProvider` instead.
 */
export type Requirement = 'always' | 'toWrite' | 'toWriteOrInit';

/** How the provider treats a field. The CRDs do not say, so this comes from Terraform's schema. */
export interface Behaviour {
  /**
   * `always`: any difference is refused. `count`: adding or removing the block is refused, whatever its own fields
   * allow. `sometimes`: it depends on the values, or on the provider's release.
   */
  readonly immutable?: 'always' | 'count' | 'sometimes';
  /**
   * The provider takes some different values as equal. This is the rough class of them. `spelling` is only for a hook
   * whose code was read, and which overlooks no more than a blank, or another way to write one value.
   */
  readonly hook?: 'document' | 'case' | 'spelling' | 'arn' | 'time' | 'hash' | 'normalized' | 'emptyBlock' | 'other';
  /** The items of a `set` have no order. A block that holds one item at most is a `list` or a `set` too. */
  readonly collection?: 'list' | 'set' | 'map';
  /** Omitting the field, or `""`, changes nothing. */
  readonly computed?: true;
  /** What omitting the field means. */
  readonly default?: string | number | boolean;
  /** `status.atProvider` never shows the field. */
  readonly notInStatus?: true;
  /** Today's provider does not late-initialize the field, but an older one may have. */
  readonly lateInitIgnored?: true;
  /** The kind that the field's reference or selector points at, as `ec2/VPC`. */
  readonly refersTo?: string;
}

export interface FieldRecord extends Behaviour {
  /** One for all versions, or one for each. It is missing where releases disagree. */
  readonly shape?: Shape | Readonly<Record<string, Shape>>;
  /** One for all versions, or one for each. It is the least that any release asks. */
  readonly required?: Requirement | Readonly<Record<string, Requirement>>;
  /** Marks a reference, a selector or a SecretRef, whose own fields are Crossplane's and are not listed. */
  readonly link?: 'reference' | 'selector' | 'secret';
  /** The SecretRef needs no `key`, as when it stands for all of a Secret's keys. */
  readonly needsNoKey?: true;
  /** The field of the same block that a reference or a selector fills. */
  readonly fills?: string;
  /** Any release may run a cluster-scoped kind. Where v1 differs from v2, this is what holds for all of them. */
  readonly clusterScoped?: Behaviour;
}

/** Chosen by the `user`, assigned by the `provider`, `derived` from fields, or set by `custom` code. */
export type ExternalName = 'user' | 'provider' | 'derived' | 'custom';

export interface Naming {
  readonly externalName?: ExternalName;
  /** The external name is `status.atProvider.id`. */
  readonly externalNameIsId?: true;
}

export interface KindRecord extends Naming {
  /** Terraform's resource type. */
  readonly terraform?: string;
  /** What the API calls its resources, in any release. No rule derives it: AMI gives amis, and Index gives indices. */
  readonly plurals?: readonly string[];
  /** Other kinds refer to this one, so deleting a resource and creating it again breaks those that do. */
  readonly isReferredTo?: true;
  /** Those of the namespaced API group start with `m.`. */
  readonly versions?: readonly string[];
  readonly clusterScoped?: Naming;
  /** Every field that any release has in `forProvider` or `initProvider`, by dotted path. A word alone is a shape. */
  readonly fields?: Readonly<Record<string, FieldRecord | Shape>>;
}
