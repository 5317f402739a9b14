import { writeFileSync } from 'node:fs';
import ExcelJS from 'exceljs';

const cellOf = (value) => {
  const text = value instanceof Date ? value.toISOString() : String(value ?? '');
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
};

const lines = [];
let width;
for await (const sheet of new ExcelJS.stream.xlsx.WorkbookReader(process.argv[2], { styles: 'cache' })) {
  for await (const { values } of sheet) {
    width ??= values.length - 1;
    lines.push(Array.from({ length: width }, (_, column) => cellOf(values[column + 1])).join(','));
  }
}
writeFileSync(process.argv[3], `${lines.join('\n')}\n`);
