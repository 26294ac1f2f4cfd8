import { asList, fieldIn, getIn, isEqual, isObject, isPartOf, type Json, type JsonObject, type Path } from './json.ts';

/** A JSON object that can be read in part, so that what nobody asks for is never decoded. */
export interface Source {
  /** The path's steps before `from` are left out. */
  read(path: Path, from?: number): Json | undefined;
  /** `read` for one step, which is what most reads come down to. */
  field(name: string): Json | undefined;
  /** The object in the field. It is empty if the field holds anything else. */
  child(name: string): Source;
  /** The object's names that start with `prefix`, which must be ASCII. */
  keys(prefix?: string): readonly string[];
  /** The objects in the field's list. */
  items(name: string): readonly Source[];
  /** The fields that `other` lacks or has with another value. */
  keysUnlike(other: Source, extras: Extras): readonly string[];
}

/** Whether it is a difference that an object in the other value has more fields. Inside a list it always is. */
export type Extras = 'count' | 'ignore';

export function isAlike(ours: Json | undefined, theirs: Json | undefined, extras: Extras): boolean {
  return extras === 'count' ? isEqual(ours, theirs) : isPartOf(ours, theirs);
}

/** Thrown by a Source. It surfaces inside whichever rule reads first, but is not that rule's fault. */
export class UnreadableSource extends Error {}

/** An object that is in memory already. */
export class PlainSource implements Source {
  constructor(private readonly object: JsonObject) {}

  read(path: Path, from?: number): Json | undefined {
    return getIn(this.object, path, from);
  }

  field(name: string): Json | undefined {
    return fieldIn(this.object, name);
  }

  child(name: string): Source {
    const value = this.field(name);
    return isObject(value) ? new PlainSource(value) : NOTHING;
  }

  keys(prefix = ''): readonly string[] {
    return Object.keys(this.object).filter((name) => name.startsWith(prefix));
  }

  items(name: string): readonly Source[] {
    return asList(this.field(name))
      .filter(isObject)
      .map((item) => new PlainSource(item));
  }

  keysUnlike(other: Source, extras: Extras): readonly string[] {
    return Object.keys(this.object).filter((name) => !isAlike(this.object[name], other.field(name), extras));
  }
}

export const NOTHING: Source = new PlainSource({});
