export { LOG_LEVELS, type LogEntry, type LogLevel } from './log.ts';
export * from './sequence/index.ts';
export * from './shell/index.ts';
export * from './steps/columns/index.ts';
export * from './steps/keyed/index.ts';
export * from './steps/outside/index.ts';
