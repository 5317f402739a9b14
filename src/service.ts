import './index.ts';

export {
  type Corrections,
  type Extraction,
  auditOnWorkers,
  copyOnWorkers,
  type LogPage,
  type PipelineDetail,
  type PipelineList,
  type Resource,
  type ResourceList,
  type Run,
  type ServeOptions,
  type Service,
  serve,
  startWorker,
  type Worker,
  type WorkerOptions,
  type WorkersOptions,
} from '@decant/service';
