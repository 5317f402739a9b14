import type { Notice } from '@decant/core';
import { type Child, h } from '../dom.ts';
import { button, noticeList } from '../widgets.ts';
import { PINS } from './tables.ts';
import { inPageWords } from './wording.ts';

/** A notice that a field stays text ends with the types that would convert it. */
const ADVICE = / To convert it, use `types` .*$/;
const ADVISED_PIN = /=([a-z:]+)'?(?= or `types` |\.$)/g;

const isGrave = ({ code }: Notice): boolean => code === 'BAD_ROWS';

/** Where a notice advises a type, a button takes the place of the advice. */
export function noticesPanel(notices: readonly Notice[], pin: (field: string, type: string) => Promise<void>): Child {
  const itemOf = (notice: Notice): Child => {
    const { message, field } = notice;
    const advice = ADVICE.exec(message)?.[0] ?? '';
    const buttons = [...advice.matchAll(ADVISED_PIN)].flatMap(([, type]) =>
      field === undefined ? [] : [button({}, `Read as ${PINS[type] ?? type}`, () => pin(field, type))],
    );
    if (buttons.length === 0) return h('li', { class: isGrave(notice) && 'bad' }, inPageWords(message));
    return h('li', {}, message.replace(ADVICE, ''), h('div', { class: 'row' }, buttons));
  };
  // The list scrolls, and rows that a download would lack must not be out of sight.
  return noticeList([...notices.filter(isGrave), ...notices.filter((notice) => !isGrave(notice))].map(itemOf));
}
