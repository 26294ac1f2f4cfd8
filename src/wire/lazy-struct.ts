import { cached } from '../model/collections.ts';
import { getIn, type Json, type JsonObject, type Path } from '../model/json.ts';
import { isAlike, NOTHING, type Extras, type Source } from '../model/source.ts';
import { FieldTable } from './field-table.ts';
import { MAX_SEARCHED, NO_ROW, ROW } from './rows.ts';
import { LIST, LIST_VALUES, STRING, STRUCT, STRUCT_FIELDS } from './fields.ts';
import { Message } from './message.ts';
import type { Scanner } from './scanner.ts';
import { decodeFields, decodeValue, kindOf } from './struct.ts';
import { LONGEST_CACHED } from './text.ts';

/** A request's own. In a WeakMap they would keep its bytes alive until the next full garbage collection. */
export type Tables = Map<Scanner, FieldTable<LazyStruct | Json>>;

/** Opens only the objects on the way to what is read, and remembers what it decoded. */
export class LazyStruct implements Source {
  /** Its rows in the table, once `#scan` has run. */
  #from = NO_ROW;
  #to = NO_ROW;
  #rowsByName: Map<string, number> | undefined;
  #whole: JsonObject | undefined;

  constructor(
    private readonly table: FieldTable<LazyStruct | Json>,
    private readonly start: number,
    private readonly end: number,
  ) {}

  static of({ scanner, start, end }: Message, tables: Tables = new Map()): LazyStruct {
    const table = cached(tables, scanner, () => new FieldTable(scanner));
    return new LazyStruct(table, start, end);
  }

  read(path: Path, from = 0): Json | undefined {
    const step = path[from];
    if (this.#whole || step === undefined) return getIn(this.#decoded(), path, from);
    const value = typeof step === 'string' ? this.#open(step) : undefined;
    return value instanceof LazyStruct ? value.read(path, from + 1) : getIn(value, path, from + 1);
  }

  field(name: string): Json | undefined {
    const value = this.#open(name);
    return value instanceof LazyStruct ? value.#decoded() : value;
  }

  child(name: string): Source {
    const value = this.#open(name);
    return value instanceof LazyStruct ? value : NOTHING;
  }

  keys(prefix = ''): readonly string[] {
    const { table } = this;
    const names: string[] = [];
    for (let row = this.#scan(); row < this.#to; row += ROW) {
      if (table.nameStartsWith(row, prefix)) names.push(table.nameAt(row));
    }
    return names;
  }

  items(name: string): readonly Source[] {
    const { table } = this;
    const { scanner } = table;
    const row = this.#find(name);
    if (row === NO_ROW || table.kindAt(row) !== LIST) return [];
    const items: LazyStruct[] = [];
    for (let { start: position, end } = scanner; position < end;) {
      position = scanner.read(position, end);
      if (scanner.takes(LIST_VALUES) && kindOf(scanner, scanner.start, scanner.end) === STRUCT)
        items.push(new LazyStruct(table, scanner.start, scanner.end));
    }
    return items;
  }

  keysUnlike(other: Source, extras: Extras): readonly string[] {
    const { table } = this;
    const differs = (name: string): boolean => !isAlike(this.field(name), other.field(name), extras);
    if (!(other instanceof LazyStruct) || other.table !== table || other.#isLarge()) return this.keys().filter(differs);
    const names: string[] = [];
    for (let row = this.#scan(); row < this.#to; row += ROW) {
      const rival = table.findNamesake(row, other.#from, other.#to);
      // Equal values can have unlike bytes, so only decoding proves a difference.
      if (rival === NO_ROW || (!table.areAlike(row, rival, extras === 'ignore') && differs(table.nameAt(row))))
        names.push(table.nameAt(row));
    }
    return names;
  }

  /** The bytes of the other fields. */
  fieldsExcept(name: string): Uint8Array[] {
    const fields = new Message(this.table.scanner, this.start, this.end).map(STRUCT_FIELDS);
    fields.delete(name);
    return Array.from(fields.values(), ({ whole }) => whole.bytes);
  }

  #decoded(): JsonObject {
    return (this.#whole ??= decodeFields(this.table.scanner, this.start, this.end, 0));
  }

  #open(name: string): LazyStruct | Json | undefined {
    const row = this.#find(name);
    if (row === NO_ROW) return undefined;
    const { table } = this;
    const known = table.openedAt(row);
    if (known !== undefined) return known;

    const { scanner } = table;
    const kind = table.kindAt(row);
    // Reading a scalar or a short text again costs less than remembering it.
    if (kind < STRUCT && (kind !== STRING || scanner.end - scanner.start <= LONGEST_CACHED))
      return decodeValue(scanner, kind, 0);
    return table.remember(
      row,
      kind === STRUCT ? new LazyStruct(table, scanner.start, scanner.end) : decodeValue(scanner, kind, 0),
    );
  }

  #find(name: string): number {
    if (!this.#isLarge()) return this.table.find(name, this.#from, this.#to);
    this.#rowsByName ??= new Map(this.keys().map((key, index) => [key, this.#from + index * ROW]));
    return this.#rowsByName.get(name) ?? NO_ROW;
  }

  #isLarge(): boolean {
    return this.#scan() + MAX_SEARCHED < this.#to;
  }

  /** Returns its first row. */
  #scan(): number {
    if (this.#from === NO_ROW) {
      this.#from = this.table.addStruct(this.start, this.end);
      this.#to = this.table.size;
    }
    return this.#from;
  }
}
