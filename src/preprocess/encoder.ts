export { encode } from './encode.ts';
export { type EncoderOptions, fitEncoder, textsAsTable } from './fit.ts';
export { encoderSchema } from './schema.ts';
export { featureNames, summarizeColumns } from './summary.ts';
export type { Encoder } from './types.ts';
