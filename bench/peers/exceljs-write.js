import ExcelJS from 'exceljs';
import { readWithUdsv } from './udsv.js';

const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({ filename: process.argv[3], useStyles: true });
const sheet = workbook.addWorksheet('t');
await readWithUdsv(process.argv[2], 'typedArrs', (rows, columns) => {
  sheet.columns ??= columns.map(({ name }) => ({ header: name }));
  for (const row of rows) sheet.addRow(row).commit();
});
await workbook.commit();
