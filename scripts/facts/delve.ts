// A client of Delve, Go's debugger: https://github.com/go-delve/delve/tree/master/Documentation/api/json-rpc
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';

/** A Go value. The children are a struct's fields, a slice's items, a map's keys and values in turn, or a closure's variables. */
export interface Variable {
  readonly name: string;
  readonly type: string;
  /** Its `reflect.Kind`. */
  readonly kind: number;
  /** A scalar as text, or the name of a function. */
  readonly value: string;
  /** The address of a function's code. */
  readonly base: number;
  /** The length of a slice or a map, even if its children lie too deep to be loaded. */
  readonly len: number;
  readonly children: readonly Variable[];
  readonly unreadable: string;
}

export interface Instruction {
  readonly Loc: { readonly pc: number };
  /** The target of a call. */
  readonly DestLoc: { readonly pc: number; readonly function?: { readonly name: string } } | null;
  readonly Text: string;
}

interface Stop {
  readonly State: { readonly currentThread?: { readonly breakPoint?: { readonly name: string } } };
}

interface Answer {
  readonly result: unknown;
  readonly error: string | null;
}

export const KIND = { bool: 1, func: 19, interface: 20, pointer: 22, string: 24 };

const STOPPED_FRAME = { GoroutineID: -1, Frame: 0 };
const GO_SYNTAX = 2;

/** It answers one request at a time. */
export class Delve {
  readonly #socket: Socket;
  readonly #answers: AsyncIterator<string, undefined>;

  private constructor(socket: Socket) {
    this.#socket = socket;
    this.#answers = createInterface(socket)[Symbol.asyncIterator]();
  }

  static async connect(path: string): Promise<Delve> {
    const socket = connect(path);
    await once(socket, 'connect');
    return new Delve(socket);
  }

  async breakAt(name: string, functionName: string): Promise<void> {
    await this.#call('CreateBreakpoint', { Breakpoint: { name, functionName } });
  }

  /** Lets the program run, and gives the name of the breakpoint at which it stops. */
  async resume(): Promise<string | undefined> {
    const { State } = await this.#call<Stop>('Command', { name: 'continue' });
    return State.currentThread?.breakPoint?.name;
  }

  /** Lets the program run until it next enters the function. */
  async resumeTo(functionName: string): Promise<void> {
    const name = 'once';
    await this.breakAt(name, functionName);
    if ((await this.resume()) !== name) throw new Error(`The program did not reach ${functionName}.`);
    await this.#call('ClearBreakpoint', { Name: name });
  }

  /** The value of a Go expression where the program has stopped, with its children down to `depth`. */
  async evaluate(expression: string, depth: number): Promise<Variable> {
    const limits = { MaxVariableRecurse: depth, MaxStringLen: 4096, MaxArrayValues: 4096, MaxStructFields: -1 };
    const request = { Scope: STOPPED_FRAME, Expr: expression, Cfg: { FollowPointers: true, ...limits } };
    const { Variable: variable } = await this.#call<{ Variable: Variable }>('Eval', request);
    if (variable.unreadable) throw new Error(`Delve cannot read ${expression}: ${variable.unreadable}`);
    return variable;
  }

  /** The code of the function at an address. */
  async disassemble(address: number): Promise<Instruction[]> {
    const request = { Scope: STOPPED_FRAME, StartPC: address, Flavour: GO_SYNTAX };
    return (await this.#call<{ Disassemble: Instruction[] }>('Disassemble', request)).Disassemble;
  }

  async textAt(address: number, length: number): Promise<string> {
    const { Mem } = await this.#call<{ Mem: string }>('ExamineMemory', { Address: address, Length: length });
    return Buffer.from(Mem, 'base64').toString();
  }

  async #call<Result>(method: string, request: object): Promise<Result> {
    this.#socket.write(JSON.stringify({ method: `RPCServer.${method}`, params: [request], id: 0 }));
    const { value } = await this.#answers.next();
    if (value === undefined) throw new Error('Delve has ended.');
    const { result, error } = JSON.parse(value) as Answer;
    if (error) throw new Error(`Delve refused ${method} ${JSON.stringify(request)}: ${error}`);
    return result as Result;
  }
}

/** What a pointer or an interface holds. It is undefined for nil. */
export function held(variable: Variable | undefined): Variable | undefined {
  if (variable?.kind === KIND.pointer || variable?.kind === KIND.interface) return held(variable.children[0]);
  return variable?.kind === 0 ? undefined : variable;
}

/** A field of a struct, through any pointers and interfaces. */
export function member(variable: Variable | undefined, name: string): Variable | undefined {
  return held(held(variable)?.children.find((child) => child.name === name));
}

export function isSet(variable: Variable | undefined, name: string): boolean {
  return member(variable, name)?.value === 'true';
}

export function itemsOf(slice: Variable | undefined): (Variable | undefined)[] {
  if (slice && slice.children.length < slice.len) throw new Error(`Delve loaded only a part of a ${slice.type}.`);
  return slice?.children.map(held) ?? [];
}

export function entriesOf(map: Variable | undefined): [string, Variable | undefined][] {
  const items = itemsOf(map);
  return items.flatMap((key, index) => (key && index % 2 === 0 ? [[key.value, items[index + 1]]] : []));
}

export function scalarOf(variable: Variable | undefined): string | number | boolean | undefined {
  if (variable?.kind === KIND.string) return variable.value;
  if (variable?.kind === KIND.bool) return variable.value === 'true';
  // Delve writes a number that is a named constant as `Name (1)`.
  const digits = /(-?[\d.]+(?:e[+-]\d+)?)\)?$/.exec(variable?.value ?? '')?.[1];
  return digits === undefined ? undefined : Number(digits);
}
