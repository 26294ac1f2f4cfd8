import type * as z from 'zod';
import type { Json, JsonObject } from '../model/json.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Resource } from '../model/resource.ts';
import type { Report } from './findings.ts';
import type { Need } from './need.ts';
import type { Refuse, Spelling } from './parameters.ts';
import type { Site } from './site.ts';
import type { Client, Offer, Used } from './uses.ts';

/** One managed resource, less what all of them get: region, tags, ProviderConfig and deletion policy. */
export interface Part {
  /** The cluster-scoped API, such as `rds/v1beta2`. Users' clusters hold it, so it never changes. */
  readonly api: string;
  readonly kind: string;
  /** Left out where AWS assigns the identifier. */
  readonly externalName?: string;
  readonly forProvider: JsonObject;
  /** Other fields of `spec`. */
  readonly spec?: JsonObject;
  readonly isTaggable?: false;
  /** Until these are met, the part is withheld, or kept as it is if it exists. */
  readonly needs?: readonly Need[];
  /** The part is not created until these parts of its entry are Ready. */
  readonly after?: readonly string[];
  readonly reports?: readonly Report[];
  /** A parameter that this pass does not apply yet, because AWS needs another change first. */
  readonly deferred?: string;
  /** What the step remembers on the part. */
  readonly marks?: Readonly<Record<string, string | undefined>>;
  /** While there is one, the part is withheld, or kept as it is if it exists. */
  readonly trespasses?: readonly Trespass[];
  readonly adoption?: Adoption;
}

/** A parameter with which the XR reaches over a line that the Composition has drawn. */
export interface Trespass {
  readonly parameter: string;
  /** Why, and the way out. It follows the parameter's path in a sentence. */
  readonly reason: string;
}

/** What a comparison with the status cannot tell of a part that adopts an object in AWS. */
export interface Adoption {
  /** Fields that change nothing in AWS by themselves. */
  readonly inert?: readonly string[];
  /** The fields that have the provider make a password or a token, the first of which names it. */
  readonly credential?: readonly [string, ...string[]];
  /** The object has such a credential already, and would keep it. */
  readonly hasCredential?: boolean;
}

/** For parts on which late-initialization would bring back a parameter that was removed, or pin one that moves. */
export const WITHOUT_LATE_INIT = { managementPolicies: ['Observe', 'Create', 'Update', 'Delete'] };

/** Where a live resource shows the value of a parameter. */
export interface Reading {
  /** Dotted, if it is inside another. */
  readonly parameter: string;
  /** By default, the field of the same name. */
  readonly field?: string;
  /** Turns the field's value into the parameter's, where they differ. */
  readonly read?: (value: Json | undefined, site: Site) => Json | undefined;
}

/** A parameter that AWS cannot change on a live resource, or cannot change in every direction. */
export interface Fixed extends Reading {
  /** By default, the main part. */
  readonly part?: string;
  /** By default, any value that is stated and differs from the live one. */
  readonly refuses?: (wanted: Json | undefined, live: Json | undefined, site: Site) => boolean;
  /** What cannot be done, if less than any change: `be lowered`. */
  readonly cannot?: string;
  /** Parameters that mean nothing without the change, and are held with it. */
  readonly heldWith?: readonly Reading[];
  /** How to get the change after all, if it does not take a new entry. */
  readonly wayOut?: (site: Site) => string;
}

/** Parameters that exclude each other. The one in the highest layer displaces the others. */
export interface Choice {
  readonly among: readonly string[];
  readonly isRequired: boolean;
}

/** One field of an entry's status. */
export interface Output {
  readonly part: string;
  readonly description: string;
  readonly type?: 'integer';
  readonly read: (observed: Manifest) => Json | undefined;
}

/** A detail that is undefined is expected, but not there yet. Nothing is delivered before the first one is. */
export type ConnectionDetails = Readonly<Record<string, Json | Uint8Array | undefined>>;

/** `orphan` deletes the managed resource and leaves AWS alone. */
export type Retirement = 'delete' | 'orphan';

export interface Blueprint<Schema extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  /** What `overrides` can name, the main part first. `instance-1` stands for every number, and for `instance`. */
  readonly parts: readonly [string, ...string[]];
  /** The parts that it may have for each entry that it uses, after that entry's name. Without them it uses none. */
  readonly partsOfUse?: readonly string[];
  /** Whether the parts outlive their parameters. */
  readonly holdsData: boolean;
  /** The parts that go with no approval when the entry stays and stops composing them, although they would be kept. */
  readonly retires: Readonly<Record<string, Retirement>>;
  /** The kinds that give access or act by themselves. Such a part goes from AWS despite `Orphan` once the entry drops it. */
  readonly revokes?: readonly string[];
  /** Lazy, because building the schemas would be a tenth of start-up, also where nothing composes. */
  readonly parameters: z.ZodLazy<Schema>;
  readonly spellings?: Readonly<Record<string, Spelling>>;
  readonly choices: readonly Choice[];
  /** By dotted path: parameters that an XR may not change, or may state only where the Composition does not. */
  readonly reserved?: Readonly<Record<string, 'always' | 'ifSupplied'>>;
  /** By parameter: the fields that turn it on. Without one of them, what the Composition supplies is only a preset. */
  readonly presets?: Readonly<Record<string, readonly string[]>>;
  /** By parameter: the fields that it sets in any part, besides a field of its own name and the one in `fixed`. */
  readonly sets: Readonly<Record<string, readonly string[]>>;
  readonly fixed: readonly Fixed[];
  readonly status: Readonly<Record<string, Output>>;

  /** Checks across parameters. It is given those that are valid, so that every problem is reported at once. */
  check(parameters: Partial<z.output<Schema>>, refuse: Refuse, site?: Site): void;

  compose(parameters: z.output<Schema>, site: Site): Record<string, Part>;

  /** What the main part, as the rules have left it, is still doing in AWS. It may mark the part not ready. */
  progress?(main: Resource): Report | undefined;

  offer?(used: Used): Offer;

  /** Undefined if nothing of the entry runs. It has no parameters if the XR has lost them. */
  asClient?(parameters: Partial<z.output<Schema>>, site: Site): Client | undefined;

  connection?(status: JsonObject, part: (name: string) => Resource | undefined): ConnectionDetails;
}

export function defineBlueprint<Schema extends z.ZodObject>(blueprint: Blueprint<Schema>): Blueprint {
  return blueprint;
}

/** A status field that repeats one of `status.atProvider`. */
export function output(part: string, field: string, description: string, type?: 'integer'): Output {
  return { part, description, type, read: (observed) => observed.atProvider(field) };
}
