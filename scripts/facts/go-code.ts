// What a function of the Terraform provider does, as far as its name and its machine code tell.
import { KIND, member, type Delve, type Instruction, type Variable } from './delve.ts';
import { SDK } from './plugin.ts';

const FORCE_NEW = `${SDK}.(*ResourceDiff).ForceNew`;
const SERVICE_CODE = 'terraform-provider-aws/internal/service/';

/** How many calls deep a CustomizeDiff is followed. */
const CALL_DEPTH = 3;

export class GoCode {
  readonly #delve: Delve;
  readonly #functions = new Map<number, Instruction[]>();

  constructor(delve: Delve) {
    this.#delve = delve;
  }

  /** The function's name. One that has none of its own is described by the functions that it calls, too. */
  async describe({ value: name, base }: Variable): Promise<string> {
    const calls = /\.func[\d.]+$/.test(name) ? await this.#instructions(base) : [];
    const callees = calls.flatMap(({ DestLoc }) => DestLoc?.function?.name ?? []);
    const names = [name, ...new Set(callees.filter((callee) => !callee.startsWith('runtime.')))];
    return names.map((one) => one.replaceAll(/\[.*\]/g, '').replace(/^.*\//, '')).join(' ');
  }

  /** Terraform's keys for which a CustomizeDiff, or any function that it wraps, may force a replacement. */
  async replacedKeys(wrapper: Variable): Promise<string[]> {
    const keys: string[] = [];
    if (wrapper.kind === KIND.func && wrapper.base !== 0) {
      const key = member(wrapper, 'key')?.value;
      if (key && /\.ForceNewIf(Change)?\.func\d+$/.test(wrapper.value)) return [key];
      if (wrapper.value.includes(SERVICE_CODE)) keys.push(...(await this.#forcedBy(wrapper.base, CALL_DEPTH)));
    }
    for (const inner of wrapper.children.filter(({ type }) => type.endsWith('.CustomizeDiffFunc'))) {
      keys.push(...(await this.replacedKeys(inner)));
    }
    return keys;
  }

  async #forcedBy(address: number, depth: number): Promise<string[]> {
    const instructions = await this.#instructions(address);
    const keys: string[] = [];
    for (const [index, { Text, DestLoc }] of instructions.entries()) {
      const callee = Text.startsWith('CALL') ? DestLoc?.function?.name : undefined;
      if (callee === FORCE_NEW) keys.push(...(await this.#keysPassed(instructions, index)));
      else if (DestLoc && callee?.includes(SERVICE_CODE) && depth > 0) {
        keys.push(...(await this.#forcedBy(DestLoc.pc, depth - 1)));
      }
    }
    return keys;
  }

  /** The constant that is loaded just before a call. If the key is a variable, any constant of the function may be it. */
  async #keysPassed(instructions: readonly Instruction[], call: number): Promise<string[]> {
    const start = instructions.findLastIndex(({ Text }, index) => index < call && Text.startsWith('CALL'));
    const own = await this.#constantsIn(instructions.slice(start + 1, call));
    return own.length > 0 ? own.slice(-1) : this.#constantsIn(instructions);
  }

  /** On amd64, Go passes a method's first string as an address in BX and a length in CX. */
  async #constantsIn(instructions: readonly Instruction[]): Promise<string[]> {
    const constants: string[] = [];
    for (const [index, { Text }] of instructions.entries()) {
      const next = instructions[index + 1];
      const offset = /^LEAQ (\w+)\(IP\), BX$/.exec(Text)?.[1];
      const length = /^MOVL \$(\w+), CX$/.exec(next?.Text ?? '')?.[1];
      if (next && offset && length)
        constants.push(await this.#delve.textAt(next.Loc.pc + Number(offset), Number(length)));
    }
    return constants;
  }

  async #instructions(address: number): Promise<Instruction[]> {
    const instructions = this.#functions.get(address) ?? (await this.#delve.disassemble(address));
    this.#functions.set(address, instructions);
    return instructions;
  }
}
