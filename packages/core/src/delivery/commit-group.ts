import { throwIfAborted, unlessAborted } from '../abort.ts';
import type { Connection, Transaction } from '../contracts/driver.ts';
import { inDataset, PartialCommitError, RunError } from '../errors.ts';
import { Turns } from '../turns.ts';

interface Member {
  readonly transaction: Transaction;
  readonly labels: string[];
  readonly turns: Turns;
}

/** The transactions of one delivery. All are prepared before any commits. */
export class CommitGroup {
  readonly #claimed = new Set<string>();
  readonly #members = new Map<string, Member>();
  #committed = 0;

  /** Refuses a second load of the same dataset, which would overwrite the first. */
  claim(connection: Connection, dataset: string | undefined, label: string): void {
    const key = `${connection.identity}#${dataset ?? ''}`;
    if (this.#claimed.has(key))
      throw new RunError('INVALID_OPTION', 'It is named as a target twice.', { dataset: label });
    this.#claimed.add(key);
  }

  /**
   * The transaction for a dataset: its store's, where datasets can share a commit, and otherwise one of its own. Those
   * who share it take turns.
   */
  join(connection: Connection, dataset: string | undefined, label: string): Omit<Member, 'labels'> {
    const key = connection.sharesCommit ? connection.identity : `${connection.identity}#${dataset ?? ''}`;
    const member = this.#members.get(key) ?? { transaction: connection.begin(), labels: [], turns: new Turns() };
    this.#members.set(key, member);
    member.labels.push(label);
    return member;
  }

  async prepare(signal?: AbortSignal): Promise<void> {
    for (const { transaction, labels } of this.#members.values()) {
      await unlessAborted(transaction.prepare(), signal).catch((error) => {
        throw inDataset(error, labels.join(', '));
      });
    }
    // The last moment at which stopping leaves everything as it was. A signal may be waiting behind work that blocked.
    await new Promise(setImmediate);
    throwIfAborted(signal);
  }

  async commit(): Promise<void> {
    const members = [...this.#members.values()];
    const labelsOf = (some: Member[]): string[] => some.flatMap(({ labels }) => labels);
    for (const { transaction, labels } of members) {
      await transaction.commit().catch((cause) => {
        const error = inDataset(cause, labels.join(', '));
        if (this.#committed === 0) throw error;
        // A store that commits in steps may itself have got halfway.
        const own = error instanceof PartialCommitError ? error : { landed: [], notLanded: labels, cause: error };
        throw new PartialCommitError(
          [...labelsOf(members.slice(0, this.#committed)), ...own.landed],
          [...own.notLanded, ...labelsOf(members.slice(this.#committed + 1))],
          own.cause,
        );
      });
      this.#committed++;
    }
  }

  /** Undoes whatever has not committed. Its own failures are dropped: they would hide the error that led here. */
  async abort(): Promise<void> {
    const open = [...this.#members.values()].slice(this.#committed);
    this.#members.clear();
    for (const { transaction } of open.reverse()) await transaction.abort().catch(() => {});
  }
}
