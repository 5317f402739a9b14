import { type Location, RunError } from '@decant/core';
import { type Db, MongoClient, type MongoClientOptions } from 'mongodb';
import { connectionFailure } from './errors.ts';

/** One database on a server that has answered. */
export interface Server {
  readonly client: MongoClient;
  readonly db: Db;
  readonly identity: string;
  readonly hasTransactions: boolean;
  readonly hasSnapshots: boolean;
  readonly isRouter: boolean;
  /** It can be told to store Timestamp(0, 0), in place of which it would put the time. */
  readonly keepsEmptyTimestamps: boolean;
}

const WIRE_VERSION = { '5.0': 13, '8.0': 25 };
const PATIENCE_MS = 5000;
/** For what the driver's own limits don't cover, such as looking up an SRV record. */
const GRACE_MS = 3000;

/** People leave @, / and # unescaped in passwords, and the driver would take what follows for the host. */
function withPasswordEscaped(address: string): string {
  const match = /^([^/]*\/\/[^:/]*:)(.*)(@[^@]*)$/s.exec(address);
  const startsWithPort = /^\d+[,/?]/.test(match?.[2] ?? '') && match?.[2].includes('?');
  if (!match || startsWithPort) return address;
  const escaped = match[2].replace(/[@/:?#[\]]|%(?![\da-f]{2})/gi, (character) => encodeURIComponent(character));
  return match[1] + escaped + match[3];
}

function clientFor(address: string): MongoClient {
  const url = withPasswordEscaped(address);
  if (!/^[^/]*\/\/[^/?]*\/[^?]/.test(url)) {
    throw new RunError('INVALID_OPTION', 'The URL names no database.', {
      hint: 'Add one, as in mongodb://localhost/shop.',
    });
  }
  const defaults: MongoClientOptions = {
    appName: 'decant',
    serverSelectionTimeoutMS: PATIENCE_MS,
    connectTimeoutMS: PATIENCE_MS,
  };
  const unset = Object.entries(defaults).filter(([name]) => !new RegExp(`[?&]${name}=`, 'i').test(url));
  try {
    return new MongoClient(url, Object.fromEntries(unset));
  } catch (error) {
    throw connectionFailure(error, url, 'INVALID_OPTION');
  }
}

async function greet(client: MongoClient): Promise<Server> {
  await client.connect();
  const db = client.db();
  // The name that every version knows. A source may be a secondary, reached directly.
  const hello = await db.command(
    { [client.options.serverApi ? 'hello' : 'isMaster']: 1 },
    { readPreference: client.readPreference },
  );
  const isRouter = hello.msg === 'isdbgrid';
  const hasTransactions = isRouter || hello.setName !== undefined;
  const deployment = hello.hosts?.toSorted() ?? hello.topologyVersion?.processId ?? client.options.hosts;
  return {
    client,
    db,
    identity: `mongodb ${deployment} ${db.databaseName}`,
    hasTransactions,
    hasSnapshots: hasTransactions && hello.maxWireVersion >= WIRE_VERSION['5.0'],
    isRouter,
    keepsEmptyTimestamps: hello.maxWireVersion >= WIRE_VERSION['8.0'],
  };
}

export async function connect({ address }: Location): Promise<Server> {
  const client = clientFor(address);
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, client.options.serverSelectionTimeoutMS + GRACE_MS, new Error('It does not answer.'));
  });
  try {
    return await Promise.race([greet(client), timeout]);
  } catch (error) {
    client.close().catch(() => {});
    throw connectionFailure(error, withPasswordEscaped(address), 'CONNECTION_FAILED');
  } finally {
    clearTimeout(timer);
  }
}
