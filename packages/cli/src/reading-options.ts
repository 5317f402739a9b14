import { given, type ReadOptions } from '@decant/core';
import { type Command, Option } from 'commander';
import { assignments, count, header, names, repeated } from './arguments.ts';

/** `ReadOptions`, but for the flags that are given once for each value. */
export interface ReadingFlags extends Omit<ReadOptions, 'types' | 'nulls' | 'parameters'> {
  type?: ReadOptions['types'];
  null?: ReadOptions['nulls'];
  parameter?: string[];
}

export function withReshapeOptions(command: Command): Command {
  return command
    .optionsGroup('Changing the fields:')
    .option('--exclude <fields>', 'leave out these fields, between commas', names)
    .option('--rename <old=new>', 'rename a field (repeatable)', assignments)
    .addOption(new Option('--names <style>', 'restyle every name').choices(['snake']));
}

export function withReadingOptions(command: Command): Command {
  return command
    .optionsGroup('Choosing what to read:')
    .option('--select <fields>', 'only these fields, between commas', names)
    .option('--limit <rows>', 'only the first rows', count)
    .option('--query <text>', 'read the result of a query, from a database')
    .option('--parameter <value>', "a value for the query's next placeholder (repeatable)", repeated)
    .option('--expand', 'flatten nested objects to dotted names')
    .optionsGroup('Overruling a guess:')
    .option('--format <name>', "the source's format, such as csv, ndjson, xlsx, html, parquet or sqlite")
    .option('--schema <file>', 'pin fields with a Table Schema, in JSON or YAML')
    .option('--type <field=type[:format]>', 'pin one field, as in paid=date:dmy (repeatable)', assignments)
    .option('--encoding <name>', 'for text that is not UTF-8, as in windows-1252')
    .option('--delimiter <text>', 'what separates cells; also tab, space or none')
    .option('--quote <character>', 'what encloses cells, or none')
    .option('--escape <character>', 'what precedes a quote inside a cell')
    .option('--comment <text>', 'leave out lines that start with this')
    .option('--header <lines>', "the header's line (3), its lines (3-4), or none", header)
    .option('--range <range>', 'where the table is: lines (5:200) or cells (B5:F200)')
    .option('--null <marker>', 'text that means null among numbers and dates (repeatable)', repeated)
    .option('--keep-blank-rows', 'read a blank row as a row of nulls')
    .option('--pad-short-rows', 'fill short rows with nulls');
}

/** Flags under the names that the SDK has for them. */
export function asOptions<T extends ReadingFlags>(flags: T): Omit<T, 'type' | 'null' | 'parameter'> & ReadOptions {
  const { type: types, null: nulls, parameter: parameters, ...rest } = flags;
  return given({ ...rest, types, nulls, parameters });
}
