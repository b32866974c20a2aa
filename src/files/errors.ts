import { MaxMarginError } from '../core/errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be larger than the system allows',
  EPIPE: 'the pipe was closed',
};

/** Puts a failure of the file system into words. Any other error is returned as it is. */
export function fileError(error: unknown, action: 'read' | 'write', path: string): unknown {
  const { code, message, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (!code || !(syscall || code.startsWith('ERR_INVALID_ARG'))) return error;
  return new MaxMarginError('file', `Cannot ${action} ${path}: ${CAUSES[code] ?? message}.`, { cause: error });
}
