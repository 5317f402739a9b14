// decant run pipeline.ts access.log
import { concatenate, multi, pipeline, single, split } from 'decant';

export default pipeline([
  single(
    'parse',
    `echo time,method,path,status,seconds > requests.csv
     grep -v ' /health ' {previous_file} | tr ' ' , >> requests.csv`,
  ),
  split({ rows: 2 }),
  multi('speed', 'add-speed {file_path} > {file}'),
  concatenate(),
  single('load', 'decant copy {previous_file} site.db#requests'),
]);
