import fc, { type Arbitrary } from 'fast-check';

/** Replaces `cut` bytes at a place, which wraps round the length, with others or with a copy of some. */
export interface Mutation {
  at: number;
  cut: number;
  put: Uint8Array | { from: number; length: number };
}

const EDGES = ['00', '01', '7f', '80', 'ff', '0000', 'ffff', '00000000', 'ffffff7f', '00000080', 'ffffffff'];

/** A few edits. `words` are pieces of the format's syntax, which random bytes would seldom spell. */
export function mutations(words: readonly string[] = []): Arbitrary<Mutation[]> {
  const at = fc.noBias(fc.nat());
  const bytes = fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 4 }),
    fc.constantFrom(...EDGES.map((hex) => Buffer.from(hex, 'hex'))),
  );
  const word = words.length > 0 ? fc.constantFrom(...words.map((text) => Buffer.from(text))) : bytes;
  const overwriting = fc.record({ at, put: bytes }).map((edit) => ({ ...edit, cut: edit.put.length }));
  const splicing = fc.record({ at, cut: fc.nat(3), put: word });
  const deleting = fc.record({ at, cut: fc.oneof(fc.nat(8), fc.nat(200), fc.nat()), put: fc.constant(Buffer.of()) });
  const repeating = fc.record({ at, cut: fc.constant(0), put: fc.record({ from: at, length: fc.nat(200) }) });
  const edit = fc.oneof(overwriting, overwriting, splicing, splicing, deleting, repeating);
  return fc.array(edit, { minLength: 1, maxLength: 4 });
}

export function mutate(sample: Uint8Array | string, edits: readonly Mutation[]): Buffer {
  let bytes = Buffer.from(sample);
  for (const { at, cut, put } of edits) {
    const places = bytes.length + 1;
    const piece = 'from' in put ? bytes.subarray(put.from % places, (put.from % places) + put.length) : put;
    bytes = Buffer.concat([bytes.subarray(0, at % places), piece, bytes.subarray((at % places) + cut)]);
  }
  return bytes;
}

/** Valid samples, each damaged in a few places. */
export const mutated = (samples: Arbitrary<Uint8Array | string>, words?: readonly string[]): Arbitrary<Uint8Array> =>
  fc.tuple(samples, mutations(words)).map(([sample, edits]) => mutate(sample, edits));
