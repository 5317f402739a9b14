import { MongoClient } from 'mongodb';
import { readWithUdsv } from './udsv.js';

const client = new MongoClient(process.argv[3]);
await readWithUdsv(process.argv[2], 'typedObjs', (records) => client.db().collection('t').insertMany(records));
await client.close();
