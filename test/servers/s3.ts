import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
import { findProgram } from '../../scripts/programs.js';
import { eventually, freePort, stopperOf } from './server.ts';

export interface S3Server {
  readonly port: number;
  readonly bucket: string;
  readonly client: S3;
  /** Points AWS's client at this server, and keeps it from looking anywhere else. */
  readonly environment: Record<string, string>;
  stop(): Promise<void>;
}

const CREDENTIALS = { accessKeyId: 'test-key', secretAccessKey: 'test-secret-0123456789' };
const BUCKET = 'tables';

/** SeaweedFS on loopback, with one empty bucket. */
export async function startS3(): Promise<S3Server> {
  const folder = mkdtempSync(join(tmpdir(), 'decant-s3-'));
  const names = ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await freePort()])));
  const credentials = [{ accessKey: CREDENTIALS.accessKeyId, secretKey: CREDENTIALS.secretAccessKey }];
  const identities = [{ name: 'test', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const server = spawn(
    findProgram('weed'),
    [
      ...['server', '-ip=127.0.0.1', '-ip.bind=127.0.0.1', `-dir=${folder}`, '-master.telemetry=false'],
      ...['-master.peers=none', '-master.volumeSizeLimitMB=256', '-volume.max=20', '-volume.minFreeSpace=0'],
      ...['-s3', `-s3.config=${join(folder, 's3.json')}`, '-s3.port.iceberg=0'],
      ...[`-filer.localSocket=${join(folder, 'filer.sock')}`, `-s3.localSocket=${join(folder, 's3.sock')}`],
      ...names.map((name) => `-${name}=${ports[name]}`),
    ],
    { stdio: 'ignore', cwd: folder, env: {} },
  );
  const stopServer = stopperOf(server, folder);

  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  const client = new S3({
    endpoint,
    region: 'us-east-1',
    credentials: CREDENTIALS,
    forcePathStyle: true,
    maxAttempts: 1,
  });
  const stop = async () => {
    client.destroy();
    await stopServer();
    // It also opens a socket for each gRPC port, at a path that can't be set.
    for (const part of ['master', 'volume', 'filer', 's3']) {
      rmSync(`/tmp/seaweedfs-${part}-grpc-${ports[`${part}.port.grpc`]}.sock`, { force: true });
    }
  };
  try {
    await eventually(() => client.createBucket({ Bucket: BUCKET }));
    await eventually(() => client.putObject({ Bucket: BUCKET, Key: '.ready', Body: 'yes' }));
  } catch (error) {
    await stop();
    throw error;
  }
  const environment = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: join(folder, 'none'),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
    ...Object.fromEntries(
      [
        'AWS_PROFILE',
        'AWS_SESSION_TOKEN',
        'AWS_WEB_IDENTITY_TOKEN_FILE',
        'AWS_CONTAINER_CREDENTIALS_FULL_URI',
        'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI',
      ].map((name) => [name, '']),
    ),
  };
  return { port: ports['s3.port'], bucket: BUCKET, client, environment, stop };
}
