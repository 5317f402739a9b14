import { createHash, randomUUID } from 'node:crypto';

/** Numbers from 0 up to 1, by the generator sfc32. One seed gives the same ones on every machine. */
export function randomNumbers(seed: number | string = randomUUID()): () => number {
  const state = createHash('sha256').update(String(seed)).digest();
  let [a, b, c, counter] = [0, 4, 8, 12].map((offset) => state.readInt32LE(offset));
  const word = (): number => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  return () => (word() * 2 ** 21 + (word() >>> 11)) / 2 ** 53;
}
