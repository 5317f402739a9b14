export { type Bytes, type FromBytesOptions, fromBytes } from './from-bytes.ts';
export { ByteWindow } from './input/byte-window.ts';
export { firstBytes } from './input/input.ts';
export { openText, type TextSource } from './input/text-source.ts';
export { publish, syncToDisk } from './output/publish.ts';
export { realPathOf, temporaryPathBeside } from './output/temporary-path.ts';
export { fileDriver } from './stores/file-driver.ts';
export { codeOf, rethrowPlainly, unlessMissing } from './system-error.ts';
export { type ToStreamOptions, toStream } from './to-stream.ts';
