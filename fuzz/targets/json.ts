import fc from 'fast-check';
import { mutated } from '../mutations.ts';
import { fuzzTarget, outcomeOf, readBytes } from '../target.ts';

const records = fc.array(fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue({ maxDepth: 2 })));
const documents = records.map((list) => JSON.stringify(list));

export default fuzzTarget(mutated(documents, [...'{}[]",:\\', 'null', '\\u']), async (bytes) =>
  outcomeOf(await readBytes('data.json', bytes)),
);
