// A URL may hold a password, and has to outlast a restart. So it waits encrypted, and the key is not in the database.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { publish, temporaryPathBeside } from '@decant/io';

const CIPHER = 'aes-256-gcm';

/** Makes the key if there is none. */
export async function keyAt(path: string): Promise<Buffer> {
  if (!existsSync(path)) {
    const temporary = await temporaryPathBeside(path);
    await writeFile(temporary, randomBytes(32), { mode: 0o600, flush: true });
    await publish(temporary, path, { replace: false });
  }
  return readFile(path);
}

export function seal(text: string, key: Buffer): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return [nonce, cipher.getAuthTag(), body].map((part) => part.toString('base64')).join('.');
}

export function unseal(sealed: string, key: Buffer): string {
  const [nonce, tag, body] = sealed.split('.').map((part) => Buffer.from(part, 'base64'));
  const decipher = createDecipheriv(CIPHER, key, nonce).setAuthTag(tag);
  return Buffer.concat([decipher.update(body), decipher.final()]).toString();
}
