/** What went wrong, as a word that a program can test. */
export type ErrorCode =
  | 'invalid-option'
  | 'invalid-data'
  | 'invalid-model'
  | 'too-large'
  | 'one-class'
  | 'infeasible'
  | 'not-separable'
  | 'overflow'
  | 'unsupported'
  | 'aborted'
  | 'time-limit'
  | 'file'
  | 'worker'
  | 'cluster';

/** Every failure that a user can cause. The message names the place, the cause and the cure. */
export class MaxMarginError extends Error {
  override readonly name = 'MaxMarginError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The runtime's refusal to allocate an array, as an error of ours. Any other error is given back as it is. */
export function ifOutOfMemory(error: unknown): unknown {
  if (!(error instanceof RangeError && /allocation failed/.test(error.message))) return error;
  return new MaxMarginError('too-large', 'The data is too large for memory. Use fewer rows or columns.', {
    cause: error,
  });
}

/** An error as plain data, to cross between threads or machines. */
export interface PlainError {
  code: ErrorCode;
  message: string;
}

export function toPlainError(error: unknown): PlainError {
  if (error instanceof MaxMarginError) return { code: error.code, message: error.message };
  return { code: 'worker', message: `A worker failed: ${error instanceof Error ? error.message : error}` };
}
