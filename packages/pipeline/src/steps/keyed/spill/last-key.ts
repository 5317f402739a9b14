import { compareKeys, type Span, SpanWriter } from './span.ts';

/** Finds where the key changes, among entries in key order. */
export class LastKey {
  readonly #key = new SpanWriter();
  #isSet = false;

  /** Says whether this key differs from the one before. */
  moveTo(key: Span): boolean {
    if (this.#isSet && compareKeys(this.#key.span(), key) === 0) return false;
    this.#key.clear().append(key);
    this.#isSet = true;
    return true;
  }
}
