import './index.ts';

export {
  type LogPage,
  type PipelineDetail,
  type PipelineList,
  type Run,
  type ServeOptions,
  type Service,
  serve,
  startWorker,
  type Worker,
  type WorkerOptions,
} from '@decant/service';
