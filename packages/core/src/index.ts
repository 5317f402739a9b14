export { abortable, throwIfAborted, unlessAborted } from './abort.ts';
export { type BadCell, type BadRow, badRowError, type Origin, placeOf, traceRow } from './batch/bad-row.ts';
export { Batch } from './batch/batch.ts';
export { ByteWriter } from './batch/byte-writer.ts';
export { type Column, nullColumn, range, ValueColumn } from './batch/column.ts';
export { expandObjects } from './batch/expand.ts';
export { joinColumns } from './batch/join-columns.ts';
export { packed, packText } from './batch/pack-text.ts';
export { type RawBatch, rawBatchOf } from './batch/raw-batch.ts';
export { RecordCollector } from './batch/record-collector.ts';
export { RecyclingSink } from './batch/recycling-sink.ts';
export { TextBuffer } from './batch/text-buffer.ts';
export { NULL_BOUND, TextColumn, type TextType } from './batch/text-column.ts';
export { recordsOf } from './batch/transpose.ts';
export { bytesBelow, bytesEqual, firstBytesOf, firstFlagged, repeatByte } from './batch/words.ts';
export { digitCountOf, writeDigits, writePadded } from './batch/write-digits.ts';
export { checkChoice, checkCount, checkList } from './check-options.ts';
export { type BadRowExample, type BadRowSummary, BadRowTally } from './commands/bad-row-tally.ts';
export { type CopyResult, copy, copyWith, type TargetLike } from './commands/copy.ts';
export type { CopyOptions } from './commands/copy-options.ts';
export { type DescribedField, type DescribeOptions, type Description, describe } from './commands/describe.ts';
export { type Preview, type PreviewOptions, preview } from './commands/preview.ts';
export { withGuess } from './commands/with-guess.ts';
export type { Connection, Driver, Stage, Transaction, WriteRequest } from './contracts/driver.ts';
export type { ByteSink, ByteSource, Catalog, Editor, FileStore, Format, FormatWriter } from './contracts/format.ts';
export type { PartTransaction, SharedStage } from './contracts/parts.ts';
export type { ExecuteRequest, SqlParameter, SqlRunner, SqlStatement } from './contracts/sql.ts';
export type { Dialect, Partition, ReadRequest, Table, TableFacts, UntypedField } from './contracts/table.ts';
export { batchFitterFor, checkSameUnit, illFormedCells, pairFields, unpairedFields } from './conversion/fit-batch.ts';
export { converterFor, fitterFor, hasType } from './conversion/fit-column.ts';
export { textReaderFor } from './conversion/read-text.ts';
export { Delivery, type DeliveryResult, deliver } from './delivery/delivery.ts';
export { alreadyExists, type Destination } from './delivery/destination.ts';
export type { Flow, FlowResult } from './delivery/flow.ts';
export type { LoadPlan } from './delivery/load.ts';
export { isConsecutive } from './delivery/row-ledger.ts';
export { DiscoveredTable, type GridSource } from './discovery/discovered-table.ts';
export { type Grid, gridOf } from './discovery/grid.ts';
export { commonest, isTyped, kindOfText } from './discovery/sketch.ts';
export {
  commitInDoubt,
  DataError,
  DecantError,
  type ErrorCode,
  type ErrorDetails,
  inDataset,
  inStep,
  messageOf,
  PartialCommitError,
  type Place,
  placeText,
  RunError,
} from './errors.ts';
export {
  checkFields,
  FIELD_TYPES,
  type Field,
  type FieldType,
  indexOfField,
  isNumeric,
  isTemporal,
  listNames,
  looseName,
  namesOf,
  primaryKeyOf,
  type Spelling,
  withPrimaryKey,
} from './field.ts';
export { Pins, parsePin } from './inference/pins.ts';
export { CELL_TAG, SheetText } from './inference/sheet-text.ts';
export { Survey } from './inference/survey.ts';
export { Typing } from './inference/typing.ts';
export { LIMITS, nestedTooDeep, numberTooLong, rowTooLong, tooManyFields } from './limits.ts';
export { type Location, parseLocation, redact } from './location.ts';
export { memoize } from './memoize.ts';
export { distinctNames } from './names.ts';
export { NO_ROOM, temporaryFileFailed } from './no-room.ts';
export { type Notice, type Notify, type Occurrences, Sightings, whereIs } from './notice.ts';
export {
  type Control,
  given,
  type Progress,
  type ReadOptions,
  type Since,
  WRITE_MODES,
  type WriteMode,
  type WriteOptions,
} from './options.ts';
export { printable } from './printable.ts';
export {
  type Adapter,
  formatForExtension,
  formatNamed,
  formatNames,
  knownFormats,
  notWritable,
  registerDriver,
  registerFormat,
  startWriting,
} from './registry.ts';
export { MISSING_MARKERS } from './spelling/markers.ts';
export { looksLikeCode } from './spelling/numbers.ts';
export {
  isPlainBoolean,
  MOST_FRACTION_DIGITS,
  readShortNumber,
  SHAPE,
  scanNumber,
  scanTime,
  scanTimeText,
  shortNumber,
  TIME,
  TIME_TYPES,
} from './spelling/plain.ts';
export { respellerFor } from './spelling/respell.ts';
export { publishSql, type SqlMessage, sqlChannel } from './sql-channel.ts';
export { limitRows } from './steps/limit.ts';
export { stopAtBadRow } from './steps/rejects.ts';
export { renameFields } from './steps/rename.ts';
export {
  checkReshapeOptions,
  type ReshapeOptions,
  reshaped,
  reshapedDatasetName,
  reshapingSteps,
} from './steps/reshape.ts';
export { selectFields } from './steps/select.ts';
export type { Step, StepRun } from './steps/step.ts';
export { runSteps, startSteps } from './steps/step.ts';
export { decodeBatch, encodeBatch } from './streams/batch-codec.ts';
export { DataStore, Dataset, openStore, type StoreOptions } from './streams/data-store.ts';
export { Endpoint, type Link } from './streams/endpoint.ts';
export { AmbiguousDatasetError, chooseDataset, noSuchDataset } from './streams/find-dataset.ts';
export type { Findings } from './streams/first-reading.ts';
export { type FromRecordsOptions, fromRecords } from './streams/from-records.ts';
export { Reading } from './streams/reading.ts';
export { RecordSpool } from './streams/record-spool.ts';
export { Replay } from './streams/replay.ts';
export { singleTableEndpoint } from './streams/single-table.ts';
export { type BatchOptions, type SourceLike, SourceStream, source, withSource } from './streams/source-stream.ts';
export { Spool } from './streams/spool.ts';
export { TargetStream, target } from './streams/target-stream.ts';
export { type ColumnNote, columnNoteIn, columnNoteText, withoutColumnNote } from './table-schema/column-note.ts';
export { fieldsOfNote, noteOfFields, plainFields } from './table-schema/note.ts';
export { fromTableSchema, parseTableSchema } from './table-schema/read.ts';
export { type OpenSchema, redescribe } from './table-schema/redescribe.ts';
export type { TableSchema } from './table-schema/types.ts';
export { toTableSchema } from './table-schema/write.ts';
export { Turns } from './turns.ts';
export { acceptValue } from './values/accept.ts';
export {
  DAY_SECONDS,
  daysAt,
  fractionAt,
  isInCalendar,
  secondsAt,
  writeClock,
  writeDate,
  writeFraction,
} from './values/calendar.ts';
export { compareValues } from './values/compare.ts';
export {
  compareNumerals,
  Decimal,
  DOUBLE_DIGITS,
  decimalFrom,
  fitsDouble,
  integerFrom,
  parseNumeral,
  withoutExponent,
} from './values/decimal.ts';
export { numberFrom, numberText, parseJson, spoolJson, stringifyJson } from './values/json.ts';
export { checkMicroseconds } from './values/microseconds.ts';
export { clockText, type Epoch, isoOfSerial, type SerialLook, serialOfIso } from './values/serials.ts';
export { shortestSingle } from './values/single.ts';
export { cellTextOf, parsePlain, textOf } from './values/text.ts';
export { comparableTime, fractionDigitsOf, secondsIn } from './values/time.ts';
export {
  type DataRecord,
  isPlainObject,
  type JsonObject,
  type JsonValue,
  type Row,
  type Value,
} from './values/value.ts';
export { without } from './without.ts';
export { counted, grouped, quote, shellWord } from './wording.ts';
