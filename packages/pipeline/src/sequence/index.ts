export { type InitialFilesOptions, initialFiles, sourceOfFiles } from './files.ts';
export { readCheckpoints, type StoredCheckpoint } from './read-checkpoints.ts';
export { type Checkpoint, runSequence, type SequenceOptions } from './run-sequence.ts';
export type { Inputs, Site, Task, Work } from './task.ts';
export { PREVIOUS } from './working-folder.ts';
