import { isAbsolute, join } from 'node:path';

const NOT_A_PATH = /^(-(#|$)|env:|[a-z][a-z\d+.-]+:\/\/)/i;

/** A location of a spec, whose paths start from its folder. SQLAlchemy's URLs and `env://NAME` are taken too. */
export function locationIn(location: string, folder: string): string {
  const plain = location
    .replace(/^env:\/\//, 'env:')
    .replace(/^sqlite:\/\/\//, '')
    .replace(/^(postgresql|mysql|mariadb)\+\w+:\/\//, '$1://');
  return NOT_A_PATH.test(plain) || isAbsolute(plain) ? plain : join(folder, plain);
}
