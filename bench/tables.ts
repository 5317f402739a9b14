// Seeded tables of three shapes, written as CSV.
import { closeSync, openSync, renameSync, writeSync } from 'node:fs';

const FIRST_NAMES = 'Aiko Bruno Célia Dario Edith Femi Greta Hugo Irène Jonas Kiran Lena Mateo Nadia Oskar Priya'.split(
  ' ',
);
const LAST_NAMES = 'Adler Baker Cruz Dubois Eze Ferro García Holm Ivanov Jäger Khan Lund Mori Nowak Osei Pinto'.split(
  ' ',
);
const COUNTRIES = 'AR CH CN EG ES IT KE MX NA NO PL US'.split(' ');
const VOCABULARY = 'ring bell side gate after six box dented send invoice no plastic thanks fits well return'.split(
  ' ',
);
const CHANNELS = Array.from({ length: 38 }, (_, index) => `channel_${index + 1}`);
const START = Date.UTC(2018, 0, 1);
const SECONDS = 8 * 365 * 86_400;

class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  roll(sides: number) {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32) * sides);
  }

  chance(percent: number) {
    return this.roll(100) < percent;
  }

  oneOf(items: string[]) {
    return items[this.roll(items.length)];
  }

  moment() {
    return new Date(START + this.roll(SECONDS) * 1000).toISOString();
  }

  /** A cell of words, now and then with a comma, a quote or a line break. */
  sentence(least: number, most: number) {
    const words = Array.from({ length: least + this.roll(most - least + 1) }, () => this.oneOf(VOCABULARY));
    const text = words.reduce((before, word) => {
      const gap = this.chance(6) ? (this.chance(8) ? '\n' : ', ') : ' ';
      return before + gap + (this.chance(1) ? `""${word}""` : word);
    });
    return /[\n,"]/.test(text) ? `"${text}"` : text;
  }
}

export const SHAPES = {
  /** Business data: every common type, nulls, accents and leading zeros. */
  orders: {
    names: 'id,ordered_on,created_at,customer,email,country,zip,quantity,price,discount,paid,note',
    cells: (dice: Dice) => [
      dice.moment().slice(0, 10),
      dice.moment().replace('T', ' ').slice(0, 19),
      `${dice.oneOf(FIRST_NAMES)} ${dice.oneOf(LAST_NAMES)}`,
      `buyer${dice.roll(400_000)}@example.org`,
      dice.oneOf(COUNTRIES),
      String(100_000 + dice.roll(100_000)).slice(1),
      dice.roll(20) + 1,
      (dice.roll(100_000) / 100).toFixed(2),
      dice.chance(70) ? (dice.roll(500) / 1000).toFixed(3) : '',
      dice.chance(90),
      dice.chance(60) ? dice.sentence(2, 9) : '',
    ],
  },
  /** Wide and numeric. */
  sensors: {
    names: `id,at,${CHANNELS}`,
    cells: (dice: Dice) => [
      dice.moment(),
      ...CHANNELS.map(() => (dice.chance(98) ? (dice.roll(2_000_000) / 10_000 - 100).toFixed(4) : '')),
    ],
  },
  /** Narrow, with long quoted text. */
  reviews: {
    names: 'id,stars,title,body',
    cells: (dice: Dice) => [dice.roll(5) + 1, dice.sentence(3, 7), dice.sentence(20, 220)],
  },
};

export function writeTable(path: string, shape: keyof typeof SHAPES, rowCount: number, seed = 1) {
  const { names, cells } = SHAPES[shape];
  const dice = new Dice(seed);
  const file = openSync(`${path}.part`, 'w');
  let lines = [names];
  for (let id = 1; id <= rowCount; id++) {
    if (lines.length === 10_000) {
      writeSync(file, `${lines.join('\n')}\n`);
      lines = [];
    }
    lines.push(`${id},${cells(dice)}`);
  }
  writeSync(file, `${lines.join('\n')}\n`);
  closeSync(file);
  renameSync(`${path}.part`, path);
}
