import './index.ts';

export {
  type Corrections,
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
} from '@decant/service';
