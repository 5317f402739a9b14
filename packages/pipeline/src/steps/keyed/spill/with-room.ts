/** The same numbers, with zeros after them to at least this length. A growing array would have V8 enlarge its heap. */
export function withRoom<List extends Int32Array | Float64Array>(numbers: List, length: number): List {
  if (length <= numbers.length) return numbers;
  const longer = new (numbers.constructor as new (length: number) => List)(Math.max(length, numbers.length * 2));
  longer.set(numbers);
  return longer;
}
