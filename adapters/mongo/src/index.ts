import type { Driver } from '@decant/core';

const mongoDriver: Driver = {
  name: 'mongodb',
  accepts: ({ scheme }) => scheme === 'mongodb' || scheme === 'mongodb+srv',
  async connect(location) {
    const { MongoConnection } = await import('./connection.ts');
    return MongoConnection.open(location);
  },
};

export const mongoDrivers: readonly Driver[] = [mongoDriver];
