export { type ClusterOptions, withCluster } from './cluster/cluster.ts';
export { runWorker, type WorkerOptions } from './cluster/worker.ts';
export { readBatches, readDataset } from './files/read.ts';
export { type Contents, writeFileAtomic } from './files/write.ts';
export type { Batch } from './formats/batches.ts';
export type { BatchOptions, Format, ReadOptions } from './formats/options.ts';
