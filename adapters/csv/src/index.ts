import { type Format, namesOf, packText, RunError } from '@decant/core';
import { appendTo } from './append.ts';
import { defusingSpeller, originalSpeller } from './cell-text.ts';
import { CsvTable } from './csv-table.ts';
import { CsvWriter } from './csv-writer.ts';
import { markFrom } from './sniff.ts';

interface Flavour extends Pick<Format, 'name' | 'extensions' | 'mediaTypes'> {
  readonly delimiter: string;
  readonly isForSpreadsheets?: boolean;
}

function delimited({ name, extensions, mediaTypes, delimiter: usual, isForSpreadsheets }: Flavour): Format {
  const spellerFor = isForSpreadsheets ? defusingSpeller : originalSpeller;
  return {
    name,
    extensions,
    mediaTypes,
    isLastResort: true,
    ignoresSizes: true,
    read: (input, request) => CsvTable.open(input, request, usual),
    async write(output, request, existing) {
      const appender =
        existing && (await appendTo(existing, output, request, usual, isForSpreadsheets ? defusingSpeller : undefined));
      if (appender) return appender;
      const { fields, notify } = request;
      const delimiter = markFrom('delimiter', request.delimiter) ?? usual;
      if (delimiter === '' && fields.length > 1)
        throw new RunError('INVALID_OPTION', 'Several fields need a delimiter between them.');
      const style = {
        delimiter,
        quote: '"',
        escape: '"',
        lineEnd: isForSpreadsheets ? '\r\n' : '\n',
        quotesEveryCell: false,
      };
      const writer = new CsvWriter(output, { fields, spellers: fields.map(spellerFor), style }, notify);
      const names = spellerFor({ name: '', type: 'string' })(packText(namesOf(fields), 'string')).values();
      writer.startWithHeader(names.map(String), isForSpreadsheets ? '\ufeff' : '');
      return writer;
    },
  };
}

/** CSV comes last, so that it is registered last and gets any text that no other format recognises. */
export const csvFormats: readonly Format[] = [
  delimited({ name: 'excel-csv', extensions: [], delimiter: ',', isForSpreadsheets: true }),
  delimited({ name: 'tsv', extensions: ['.tsv', '.tab'], mediaTypes: ['text/tab-separated-values'], delimiter: '\t' }),
  delimited({ name: 'csv', extensions: ['.csv'], mediaTypes: ['text/csv', 'application/csv'], delimiter: ',' }),
];
