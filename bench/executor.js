import { ingest, spew } from 'decant/executor';

const { descriptor, resources } = await ingest();
await spew(descriptor, resources);
