// Numbers of protobuf, and of the messages in proto/ that are read or written piecemeal. The bundler puts a number in
// place of its name only if it stands at the top of a file without imports, so those of the hot path come first.

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const WIRE_TYPE = 0b111;
export const MORE_FOLLOWS = 0x80;
/** The most that a length of two bytes can say. */
export const LONGEST_SHORT = 0x3fff;

/** google.protobuf.Struct, and the kinds of its Value. */
export const STRUCT_FIELDS = 1;
export const LIST_VALUES = 1;
export const NULL = 1;
export const NUMBER = 2;
export const STRING = 3;
export const BOOL = 4;
export const STRUCT = 5;
export const LIST = 6;

export const RequestField = {
  meta: 1,
  observed: 2,
  desired: 3,
  input: 4,
  context: 5,
  extraResources: 6,
} as const;
export const RequestMetaField = { tag: 1 } as const;
export const ResponseField = { desired: 2, context: 4 } as const;
export const ResourcesField = { items: 1 } as const;
export const StateField = { composite: 1, resources: 2 } as const;
export const ResourceField = { resource: 1, connectionDetails: 2, ready: 3 } as const;
