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

/** An error as plain data, to cross between threads or machines. */
export interface PlainError {
  code: ErrorCode;
  message: string;
}

export function toPlainError(error: unknown): PlainError {
  if (error instanceof MaxMarginError) return { code: error.code, message: error.message };
  return { code: 'worker', message: `A worker failed: ${error instanceof Error ? error.message : error}` };
}
