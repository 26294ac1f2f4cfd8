import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Ready, Resource, RunFunctionRequest, RunFunctionResponse } from '@crossplane-org/function-sdk-typescript';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runPass } from '../../src/engine/pass.ts';
import { asObject, getIn, isEqual, isObject, isPartOf, setIn } from '../../src/model/json.ts';
import { Manifest } from '../../src/model/manifest.ts';
import { encode } from '../../src/wire/encode.ts';
import { MalformedRequest } from '../../src/wire/errors.ts';
import { PlainSource } from '../../src/model/source.ts';
import { LazyStruct } from '../../src/wire/lazy-struct.ts';
import { Message } from '../../src/wire/message.ts';
import { MAX_RESOURCES, Request } from '../../src/wire/request.ts';
import { writeResponse } from '../../src/wire/response.ts';
import { runFunction } from '../../src/wire/run-function.ts';
import { decodeStruct, MAX_DEPTH } from '../../src/wire/struct.ts';
import { running, service, task } from '../rules/ecs-task-definition/fixtures.ts';
import { encodeRequest, pass } from '../support/pass.ts';
import { seeded } from '../support/seeded.ts';

/** JSON that the SDK's codec can carry: it loses `__proto__`. */
const object = fc
  .dictionary(fc.string({ unit: 'grapheme' }), fc.jsonValue({ maxDepth: 3, stringUnit: 'grapheme' }), { maxKeys: 5 })
  .map((value) => JSON.parse(JSON.stringify(value).replaceAll('__proto__', 'proto')));

const encodeStruct = (struct) => encode([{ struct }]);
const field = (number, bytes) => new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(bytes).finish();
const entry = (key, bytes) => Buffer.concat([field(1, Buffer.from(key)), field(2, bytes)]);
const structBySdk = (resource) => Message.of(Resource.encode(Resource.fromPartial({ resource })).finish()).child(1);
const wide = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`field${i}`, i]));
const nested = (depth) => (depth === 0 ? 'floor' : { a: nested(depth - 1) });

/** A Resource message, written by our codec. */
const resourceOf = (object) => field(1, encodeStruct(object));

const requestWith = (resource) => field(3, field(2, entry('key', resource)));
const resourceIn = ({ response }) => Message.of(response).child(2).map(2).get('key').value;

describe('the codec agrees with the SDK', () => {
  test('in reading, whole or by path', () => {
    const property = fc.property(object, (value) => {
      expect(decodeStruct(structBySdk(value))).toEqual(value);
      const lazy = LazyStruct.of(structBySdk(value));
      for (const [name, child] of Object.entries(value)) {
        for (const step of [0, 'missing', ...Object.keys(child ?? {})])
          expect(lazy.read([name, step])).toEqual(getIn(value, [name, step]));
        expect(lazy.read([name])).toEqual(child);
      }
    });
    fc.assert(property, seeded(200));
  });

  test('in listing names, with or without a prefix', () => {
    const property = fc.property(object, fc.string({ maxLength: 1 }), (value, prefix) => {
      const lazy = LazyStruct.of(structBySdk(value));
      expect(lazy.keys()).toEqual(Object.keys(value));
      expect(lazy.keys(prefix)).toEqual(Object.keys(value).filter((name) => name.startsWith(prefix)));
    });
    fc.assert(property, seeded(200));
    expect(LazyStruct.of(structBySdk({ a: 1, ab: 1, abc: 1, b: 1 })).keys('ab')).toEqual(['ab', 'abc']);
  });

  test('in reading an object of many fields', () => {
    const lazy = LazyStruct.of(structBySdk(wide));
    expect([...Object.keys(wide), 'missing'].map((name) => lazy.field(name))).toEqual([
      ...Object.values(wide),
      undefined,
    ]);
  });

  test('in the objects of a list', () => {
    const property = fc.property(object, (value) => {
      const lazy = LazyStruct.of(structBySdk({ value, list: Object.values(value) }));
      const items = lazy.items('list').map((item) => item.read([]));
      expect(items).toEqual(Object.values(value).filter(isObject));
      expect([lazy.items('value'), lazy.child('missing').items('list')]).toEqual([[], []]);
    });
    fc.assert(property, seeded(200));
  });

  test.each([0, 120, 127, 128, 16_376, 16_383, 16_384])('on either side of a longer length: %i', (length) => {
    const value = { text: 'x'.repeat(length), next: true };
    expect(decodeStruct(structBySdk(value))).toEqual(value);
  });

  test('on texts that differ in one place only', () => {
    const texts = [3, 4, 5, 8, 9, 63, 64, 65].flatMap((length) =>
      Array.from({ length }, (_, i) => `${'a'.repeat(i)}b`.padEnd(length, 'a')),
    );
    expect(decodeStruct(structBySdk({ texts, again: texts }))).toEqual({ texts, again: texts });
  });

  test.each([127, 128, 2040, 16_384, 100_000])('in writing around a text of %i bytes', (length) => {
    const value = { before: [1, null], text: 'x'.repeat(length), many: Array(300).fill(0.5), after: 'é' };
    expect(Resource.decode(resourceOf(value)).resource).toEqual(value);
  });

  test('in writing', () => {
    fc.assert(
      fc.property(object, (value) => void expect(Resource.decode(resourceOf(value)).resource).toEqual(value)),
      seeded(200),
    );
  });
});

describe('the fields in which two objects differ', () => {
  const unlike = (a, b, extras = 'count') => {
    const lazy = LazyStruct.of(structBySdk({ a, b }));
    return lazy.child('a').keysUnlike(lazy.child('b'), extras);
  };

  test.each([
    ['none for another order of fields', { a: 'x', b: [{ c: 1, d: 2 }] }, { b: [{ d: 2, c: 1 }], a: 'x' }, []],
    ['values that changed places', { a: 'x', b: 'y' }, { b: 'x', a: 'y' }, ['value']],
    ['another order of items', ['x', 'y'], ['y', 'x'], ['value']],
    ['another name', { a: 'x' }, { b: 'x' }, ['value']],
    ['one more field', { a: 'x' }, { a: 'x', b: 'y' }, ['value']],
    ['an empty list and an empty object', [], {}, ['value']],
    ['one of many fields', wide, { ...wide, field200: -1 }, ['value']],
    ['none for many fields in another order', wide, Object.fromEntries(Object.entries(wide).reverse()), []],
  ])('%s', (_, a, b, expected) => {
    expect(unlike({ value: a }, { other: 1, value: b })).toEqual(expected);
  });

  test.each([
    ['none for more fields, at any depth', { a: { b: 1 } }, { c: 2, a: { d: 3, b: 1 } }, []],
    ['none for an empty object', {}, { a: 1 }, []],
    ['fewer fields', { a: 1, b: 2 }, { a: 1, long: 'a longer text' }, ['value']],
    ['more fields in an item of a list', [{ a: 1 }], [{ a: 1, b: 2 }], ['value']],
    ['more items', ['x'], ['x', 'y'], ['value']],
    ['a longer text', 'x', 'xy', ['value']],
  ])('with extras ignored, %s', (_, a, b, expected) => {
    expect(unlike({ value: a }, { value: b }, 'ignore')).toEqual(expected);
    expect(new PlainSource({ value: a }).keysUnlike(new PlainSource({ value: b }), 'ignore')).toEqual(expected);
  });

  test('include one that the other lacks, however many fields it has', () => {
    expect(unlike({ own: 1 }, { other: 1 })).toEqual(['own']);
    expect(unlike({ own: 1 }, wide)).toEqual(['own']);
  });

  test('leave out an equal one, however the other object is held', () => {
    const [ours, theirs] = [
      { ...wide, own: 1 },
      { ...wide, own: 2 },
    ];
    const [lazy, plain] = [LazyStruct.of(structBySdk(ours)), new PlainSource(theirs)];
    expect([unlike(ours, theirs), lazy.keysUnlike(plain, 'count'), plain.keysUnlike(lazy, 'count')]).toEqual([
      ['own'],
      ['own'],
      ['own'],
    ]);
  });

  test('include an object that states one field twice, where the other has two', () => {
    const [a, b] = [encodeStruct({ a: 1 }), encodeStruct({ b: 1 })];
    const holding = (...fields) => field(1, entry('value', field(5, Buffer.concat(fields))));
    const both = [holding(a, a), holding(a, b)].map((one, index) => field(1, entry(`${index}`, field(5, one))));
    const lazy = LazyStruct.of(Message.of(Buffer.concat(both)));
    expect(lazy.child('0').keysUnlike(lazy.child('1'), 'count')).toEqual(['value']);
  });

  test('are those that differ when decoded', () => {
    const similar = fc.object({
      key: fc.constantFrom('', 'a', 'é', 'aéa'),
      values: [fc.constantFrom(1, 2, 'a', 'b', true, false)],
      maxDepth: 1,
      maxKeys: 2,
    });
    const property = fc.property(similar, similar, (a, b) => {
      expect(unlike(a, a)).toEqual([]);
      expect(unlike(a, b)).toEqual(Object.keys(a).filter((name) => !isEqual(a[name], b[name])));
      expect(unlike(a, b, 'ignore')).toEqual(Object.keys(a).filter((name) => !isPartOf(a[name], b[name])));
    });
    fc.assert(property, seeded(300));
  });
});

describe('what no rule edits comes back byte for byte', () => {
  test('resources, readiness, connection details, the desired XR and the context', () => {
    const resource = fc.record({
      resource: object,
      ready: fc.constantFrom(Ready.READY_UNSPECIFIED, Ready.READY_TRUE, Ready.READY_FALSE),
      connectionDetails: fc.dictionary(fc.constantFrom('a', 'b'), fc.uint8Array().map(Buffer.from)),
    });
    const state = fc.record({
      composite: resource,
      resources: fc.dictionary(fc.constantFrom('x', 'y', 'ü', ''), resource),
    });
    const property = fc.property(state, state, object, (desired, observed, context) => {
      const bytes = RunFunctionRequest.encode(RunFunctionRequest.fromPartial({ desired, observed, context })).finish();
      const [request, response] = [bytes, runFunction(bytes).response].map((one) => Message.of(one));
      const hex = (message) => Buffer.from(message.bytes).toString('hex');
      const partsOf = (state, context) => [
        hex(context),
        hex(state.child(1)),
        [...state.map(2)].map(([key, one]) => `${key} ${hex(one.value)}`).sort(),
      ];
      expect(partsOf(response.child(2), response.child(4))).toEqual(partsOf(request.child(3), request.child(5)));
    });
    fc.assert(property, seeded(60));
  });

  const unknownField = field(99, Buffer.from('from a later protocol'));

  test.each([
    ['a __proto__ key', resourceOf(JSON.parse('{"kind":"ConfigMap","data":{"__proto__":"x"}}'))],
    ['an unknown field', Buffer.concat([resourceOf({ kind: 'ConfigMap' }), unknownField])],
    ['nesting past the limit of what is decoded', resourceOf({ kind: 'ConfigMap', data: nested(MAX_DEPTH * 2) })],
  ])('what the SDK loses: %s', (_, resource) => {
    expect(Buffer.from(resourceIn(runFunction(requestWith(resource))).bytes)).toEqual(Buffer.from(resource));
  });

  test('an edited resource keeps those too, and its readiness', () => {
    const tags = JSON.parse('{"__proto__":"x","constructor":"y"}');
    const ready = new BinaryWriter().tag(3, WireType.Varint).int32(Ready.READY_TRUE).finish();
    const out = resourceIn(
      runFunction(
        requestWith(Buffer.concat([resourceOf({ ...task({ tags }), deep: nested(100) }), ready, unknownField])),
      ),
    );
    const { metadata, spec, deep } = decodeStruct(out.child(1));
    expect([metadata.name.length, JSON.stringify(spec.forProvider.tags), deep]).toEqual([
      'web-0123456789'.length,
      JSON.stringify(tags),
      nested(100),
    ]);
    expect(Buffer.from(out.bytes).subarray(-ready.length - unknownField.length)).toEqual(
      Buffer.concat([ready, unknownField]),
    );
  });
});

describe('a manifest whose metadata alone is edited', () => {
  const emitted = (bytes, edit) => {
    const request = new Request(requestWith(field(1, bytes)));
    const step = request.toStep();
    const outcome = runPass(step);
    const resource = step.composition.get('key');
    resource.decide('kept', edit(resource.manifest));
    return resourceIn({ response: writeResponse(request, outcome, step.composition) }).child(1);
  };

  test('reads and is emitted as the same edit of a plain object', () => {
    const edits = fc.array(
      fc.tuple(
        fc.constantFrom(['metadata'], ['metadata', 'name'], ['metadata', 'annotations', 'a'], ['spec', 'size']),
        fc.constantFrom(undefined, 'x', { name: 'y' }),
      ),
      { maxLength: 3 },
    );
    const property = fc.property(object, fc.option(object, { nil: undefined }), edits, (spec, metadata, steps) => {
      const value = { kind: 'ConfigMap', metadata, spec };
      const expected = steps.reduce((one, [path, to]) => setIn(one, path, to), value);
      const out = emitted(encodeStruct(value), (authored) => {
        const edited = steps.reduce((one, [path, to]) => one.with(path, to), authored);
        expect([edited.toJSON(), edited.get('metadata', 'name'), edited.annotations]).toEqual([
          expected,
          getIn(expected, ['metadata', 'name']),
          asObject(getIn(expected, ['metadata', 'annotations'])) ?? {},
        ]);
        return edited;
      });
      expect(decodeStruct(out)).toEqual(expected);
    });
    fc.assert(property, seeded(200));
  });

  test('has its metadata once, and the rest as the bytes that came in', () => {
    const rest = encodeStruct({ kind: 'ConfigMap', data: nested(MAX_DEPTH * 2) });
    const out = emitted(Buffer.concat([encodeStruct({ metadata: { name: 'a' } }), rest]), (authored) =>
      authored.withAnnotation('b', 'c'),
    );
    const metadata = encodeStruct({ metadata: { name: 'a', annotations: { b: 'c' } } });
    expect(Buffer.from(out.bytes)).toEqual(Buffer.concat([rest, metadata]));
  });
});

test('who wrote a field is told without decoding what lies in it', () => {
  const managedFields = [
    { manager: 'a', fieldsV1: { 'f:spec': { 'f:deep': nested(MAX_DEPTH * 2), 'f:leaf': {} } } },
    { manager: 'b', fieldsV1: { 'f:spec': { 'f:leaf': {} } } },
    { manager: 'c' },
  ];
  const manifest = new Manifest(LazyStruct.of(Message.of(encodeStruct({ metadata: { managedFields } }))));
  const writersOf = (name) =>
    ['a', 'b', 'c'].filter((who) => manifest.isWrittenBy((one) => one === who, ['spec', name]));
  expect(['deep', 'leaf', 'other'].map(writersOf)).toEqual([['a'], ['a', 'b'], []]);
});

test('a message that stands twice is merged, so no resource is lost', () => {
  const [a, b] = ['a', 'b'].map((key) => encodeRequest({ desired: { [key]: { kind: 'ConfigMap' } } }));
  expect(
    Object.keys(RunFunctionResponse.decode(runFunction(Buffer.concat([a, b])).response).desired.resources),
  ).toEqual(['a', 'b']);
});

test('an empty request, with no meta, is answered', () => {
  expect(runFunction(new Uint8Array())).toMatchObject({ tag: '', outcome: { state: 'Converged' } });
});

describe('past a limit the result is Fatal, and says which', () => {
  test('nesting in a resource that a rule reads', () => {
    const { outcome } = runFunction(requestWith(resourceOf(task({ deep: nested(MAX_DEPTH * 2) }))));
    expect(outcome.fatal).toContain(`nested more than ${MAX_DEPTH} levels`);
  });

  test('the number of resources', () => {
    const desired = Object.fromEntries(Array.from({ length: MAX_RESOURCES + 1 }, (_, i) => [i, {}]));
    expect(pass({ desired }).message).toContain(`more than ${MAX_RESOURCES} composed resources`);
  });
});

test('damaged bytes are answered or refused as malformed, and never crash a rule', () => {
  const valid = encodeRequest({
    input: { mode: 'Enforce' },
    desired: { td: task(), svc: service() },
    observed: { td: running(task()) },
  });
  const damage = fc.array(fc.tuple(fc.nat(valid.length - 1), fc.nat(255)), { maxLength: 4 });
  const seen = new Set();
  const property = fc.property(damage, fc.option(fc.nat(valid.length), { freq: 2 }), (changes, length) => {
    const bytes = Uint8Array.from(valid).subarray(0, length ?? valid.length);
    for (const [at, byte] of changes) bytes[at] = byte;
    try {
      expect(runFunction(bytes).outcome.frames).toBeUndefined();
      seen.add('answered');
    } catch (error) {
      if (!(error instanceof MalformedRequest)) throw error;
      seen.add('refused');
    }
  });
  fc.assert(property, seeded(1000));
  expect(seen).toEqual(new Set(['answered', 'refused']));
});
