import type { Step } from '../engine/pass.ts';
import { Composite } from '../model/composite.ts';
import { Composition } from '../model/composition.ts';
import { Manifest } from '../model/manifest.ts';
import { Resource } from '../model/resource.ts';
import { RequestTooLarge } from './errors.ts';
import { RequestField, RequestMetaField, ResourceField, ResourcesField, StateField } from './fields.ts';
import { LazyStruct, type Tables } from './lazy-struct.ts';
import { EMPTY, Message, type MapEntry } from './message.ts';
import { decodeStruct } from './struct.ts';

/** Far more than fit in the 4 MiB that Crossplane accepts in a response. */
export const MAX_RESOURCES = 10_000;

/** A RunFunctionRequest, indexed but not decoded. */
export class Request {
  readonly tag: string;
  readonly context: Message | undefined;
  readonly desired: Message | undefined;
  readonly #message: Message;
  readonly #tables: Tables = new Map();
  #required: ReadonlyMap<string, MapEntry> | undefined;
  #desiredResources: ReadonlyMap<string, MapEntry> | undefined;

  constructor(bytes: Uint8Array) {
    this.#message = Message.of(bytes);
    this.tag = this.#message.child(RequestField.meta)?.repeated(RequestMetaField.tag).at(-1)?.text ?? '';
    this.context = this.#message.child(RequestField.context);
    this.desired = this.#message.child(RequestField.desired);
  }

  get desiredResources(): ReadonlyMap<string, MapEntry> {
    return (this.#desiredResources ??= resourcesOf(this.desired));
  }

  toStep(): Step {
    const input = this.#message.child(RequestField.input);
    return {
      input: input && decodeStruct(input),
      context: this.context && LazyStruct.of(this.context, this.#tables),
      composition: this.#toComposition(),
    };
  }

  #toComposition(): Composition {
    const observedState = this.#message.child(RequestField.observed);
    const xr = observedState?.child(StateField.composite) ?? EMPTY;
    const composite = new Composite(
      this.#manifestOf(xr),
      this.#manifestOf(this.desired?.child(StateField.composite) ?? EMPTY),
      (name) => xr.map(ResourceField.connectionDetails).get(name)?.value.bytes,
    );
    const observedResources = resourcesOf(observedState);
    const keys = new Set([...this.desiredResources.keys(), ...observedResources.keys()]);
    const resources = [...keys].map((key) => {
      const desired = this.desiredResources.get(key)?.value;
      const observed = observedResources.get(key)?.value;
      return new Resource(key, {
        desired: desired && this.#manifestOf(desired),
        observed: observed && this.#manifestOf(observed),
        connectionDetail: (name) => observed?.map(ResourceField.connectionDetails).get(name)?.value.bytes,
      });
    });
    return new Composition(composite, resources, (name) => this.#fetched(name));
  }

  #fetched(name: string): Manifest[] | undefined {
    // Crossplane 2.4 fills `required_resources` from the last pass, so only this field shows that a call is the final one.
    this.#required ??= this.#message.map(RequestField.extraResources);
    const items = this.#required.get(name)?.value.repeated(ResourcesField.items);
    return items?.map((item) => this.#manifestOf(item));
  }

  #manifestOf(resource: Message): Manifest {
    return new Manifest(LazyStruct.of(resource.child(ResourceField.resource) ?? EMPTY, this.#tables));
  }
}

function resourcesOf(state: Message = EMPTY): Map<string, MapEntry> {
  const resources = state.map(StateField.resources, MAX_RESOURCES);
  if (resources.size > MAX_RESOURCES)
    throw new RequestTooLarge(`there are more than ${MAX_RESOURCES} composed resources`);
  return resources;
}
