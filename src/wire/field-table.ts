// A call opens thousands of small objects. Their fields are rows of numbers here, since an object for each field made
// allocation the largest cost of a call. A third of a call is spent in this file, so its loops call as little as they can.
import { LIST, LIST_VALUES, LONGEST_SHORT, MORE_FOLLOWS, STRUCT, STRUCT_FIELDS } from './fields.ts';
import {
  ENDS,
  endsOf,
  ENTRY_TAG,
  KEY_END,
  KEY_START,
  KEY_TAG,
  MAX_SEARCHED,
  NO_ROW,
  OPENED,
  ROW,
  TAKEN,
  VALUE_END,
  VALUE_START,
  VALUE_TAG,
} from './rows.ts';
import type { Scanner } from './scanner.ts';
import { kindOf, MAX_DEPTH } from './struct.ts';

/** A typical request needs a cell for every six of its bytes. */
const BYTES_PER_CELL = 6;

/** Where the fields of a request's Structs lie. The rows of one Struct follow each other. */
export class FieldTable<Opened> {
  /** Where the next row goes. */
  size = 0;
  #cells = new Int32Array(0);
  readonly #opened: (Opened | undefined)[] = [undefined];

  constructor(readonly scanner: Scanner) {}

  /** Adds a row for each field of the Struct, and returns the first. */
  addStruct(start: number, end: number): number {
    const { scanner } = this;
    const { buffer } = scanner;
    const first = this.size;
    for (let position = start; position < end;) {
      // Nearly every entry is a short key and then a value that fills the rest, with lengths of one or two bytes.
      let entry = position + 1;
      let length = buffer[entry++] ?? 0;
      if (length >= MORE_FOLLOWS) length += ((buffer[entry++] ?? 0) << 7) - MORE_FOLLOWS;
      const keyLength = buffer[entry + 1] ?? 0;
      const keyEnd = entry + 2 + keyLength;
      let value = keyEnd + 1;
      let valueLength = buffer[value++] ?? 0;
      if (valueLength >= MORE_FOLLOWS) valueLength += ((buffer[value++] ?? 0) << 7) - MORE_FOLLOWS;

      const next = entry + length;
      const hasTags = buffer[position] === ENTRY_TAG && buffer[entry] === KEY_TAG && buffer[keyEnd] === VALUE_TAG;
      const isShort = length <= LONGEST_SHORT && keyLength < MORE_FOLLOWS;
      if (hasTags && isShort && value + valueLength === next && next <= end) {
        this.#addRow(entry + 2, keyEnd, value, next);
        position = next;
      } else {
        position = this.#addAnyField(position, end);
      }
    }
    return first;
  }

  /** Returns the position of the next. */
  #addAnyField(position: number, end: number): number {
    const { scanner } = this;
    const next = scanner.read(position, end);
    if (!scanner.takes(STRUCT_FIELDS)) return next;
    scanner.readEntry();
    this.#addRow(scanner.keyStart, scanner.keyEnd, scanner.start, scanner.end);
    return next;
  }

  /** Of two fields with one name, the last counts. */
  find(name: string, from: number, to: number): number {
    const cells = this.#cells;
    const ends = name === '' ? 0 : endsOf(name.charCodeAt(0), name.charCodeAt(name.length - 1));
    for (let row = to - ROW; row >= from; row -= ROW) {
      if (cells[row + ENDS] !== ends) continue;
      if (this.scanner.texts.is(name, cells[row + KEY_START] ?? 0, cells[row + KEY_END] ?? 0)) return row;
    }
    return NO_ROW;
  }

  /** The last row that has the same name as `like`. */
  findNamesake(like: number, from: number, to: number): number {
    const cells = this.#cells;
    const ends = cells[like + ENDS];
    for (let row = to - ROW; row >= from; row -= ROW) {
      if (cells[row + ENDS] === ends && this.#haveSameBytes(like + KEY_START, row + KEY_START)) return row;
    }
    return NO_ROW;
  }

  nameAt(row: number): string {
    return this.scanner.texts.at(this.#cell(row + KEY_START), this.#cell(row + KEY_END));
  }

  /** `prefix` must be ASCII. */
  nameStartsWith(row: number, prefix: string): boolean {
    const start = this.#cell(row + KEY_START);
    return this.scanner.texts.is(prefix, start, Math.min(start + prefix.length, this.#cell(row + KEY_END)));
  }

  openedAt(row: number): Opened | undefined {
    return this.#opened[this.#cells[row + OPENED] ?? 0];
  }

  remember(row: number, opened: Opened): Opened {
    this.#cells[row + OPENED] = this.#opened.push(opened) - 1;
    return opened;
  }

  /** Leaves the scanner on the row's value. */
  kindAt(row: number): number {
    return kindOf(this.scanner, this.#cell(row + VALUE_START), this.#cell(row + VALUE_END));
  }

  /** Decodes nothing, and may say no for equal values. Go writes a map's fields in any order, which does not count. */
  areAlike(ours: number, theirs: number, allowsExtras: boolean, depth = 0): boolean {
    if (this.#haveSameBytes(ours + VALUE_START, theirs + VALUE_START)) return true;
    const spare = this.#lengthAt(theirs) - this.#lengthAt(ours);
    if (depth > MAX_DEPTH || spare < 0 || (spare > 0 && !allowsExtras)) return false;
    const first = this.size;
    const kind = this.#addParts(ours);
    const middle = this.size;
    const isAlike =
      kind >= STRUCT &&
      kind === this.#addParts(theirs) &&
      this.#pairUp(first, middle, kind, allowsExtras && kind === STRUCT, depth);
    this.size = first;
    return isAlike;
  }

  /** Whether each row from `first` to `middle` is like one of the rows after them. */
  #pairUp(first: number, middle: number, kind: number, allowsExtras: boolean, depth: number): boolean {
    const span = middle - first;
    const last = this.size;
    if ((last - middle !== span && !allowsExtras) || (kind === STRUCT && last - middle > MAX_SEARCHED)) return false;
    for (let row = middle - ROW; row >= first; row -= ROW) {
      const rival = kind === LIST ? row + span : this.findNamesake(row, middle, last);
      if (rival === NO_ROW || !this.areAlike(row, rival, allowsExtras, depth + 1)) return false;
      this.#cells[rival + ENDS] = TAKEN;
    }
    return true;
  }

  #lengthAt(row: number): number {
    return this.#cell(row + VALUE_END) - this.#cell(row + VALUE_START);
  }

  /** Adds a row for each field or item of the row's value, and returns its kind. */
  #addParts(row: number): number {
    const { scanner } = this;
    const kind = this.kindAt(row);
    const { start, end } = scanner;
    if (kind === STRUCT) this.addStruct(start, end);
    if (kind !== LIST) return kind;
    for (let position = start; position < end;) {
      position = scanner.read(position, end);
      if (scanner.takes(LIST_VALUES)) this.#addRow(start, start, scanner.start, scanner.end);
    }
    return kind;
  }

  #addRow(keyStart: number, keyEnd: number, valueStart: number, valueEnd: number): void {
    const { size } = this;
    const { buffer } = this.scanner;
    if (size + ROW > this.#cells.length) this.#grow();
    const cells = this.#cells;
    cells[size + ENDS] = keyStart < keyEnd ? endsOf(buffer[keyStart] ?? 0, buffer[keyEnd - 1] ?? 0) : 0;
    cells[size + KEY_START] = keyStart;
    cells[size + KEY_END] = keyEnd;
    cells[size + VALUE_START] = valueStart;
    cells[size + VALUE_END] = valueEnd;
    cells[size + OPENED] = 0;
    this.size = size + ROW;
    this.scanner.countValue();
  }

  #grow(): void {
    const cells = Math.max(2 * (this.size + ROW), Math.ceil(this.scanner.buffer.length / BYTES_PER_CELL));
    // Every cell of a row is written, so the memory need not be cleared.
    const larger = new Int32Array(Buffer.allocUnsafeSlow(cells * Int32Array.BYTES_PER_ELEMENT).buffer);
    larger.set(this.#cells);
    this.#cells = larger;
  }

  /** Each of the two cells holds a start, and the next one its end. */
  #haveSameBytes(ours: number, theirs: number): boolean {
    const cells = this.#cells;
    const first = cells[ours] ?? 0;
    const second = cells[theirs] ?? 0;
    const length = (cells[ours + 1] ?? 0) - first;
    return cells[theirs + 1] === second + length && this.scanner.texts.isRepeat(first, second, length);
  }

  #cell(position: number): number {
    return this.#cells[position] ?? 0;
  }
}
