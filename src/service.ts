import './index.ts';

export {
  auditOnWorkers,
  type Corrections,
  copyOnWorkers,
  type Extraction,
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
