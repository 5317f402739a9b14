export {
  Decimal,
  type Descriptor,
  type Ingested,
  ingest,
  type ResourceDescriptor,
  type Rows,
  spew,
} from '@decant/pipeline/executor';
