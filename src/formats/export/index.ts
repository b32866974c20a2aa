import { checkValue, choiceOption } from '../../core/options.ts';
import { dataOf } from '../../model/given.ts';
import type { ModelData } from '../../model/model-data.ts';
import type { Exported } from './portable.ts';

export const EXPORT_FORMATS = ['libsvm', 'onnx'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export type { Exported };

/**
 * The model as a file for other programs. It fails, with the code 'unsupported', rather than predict differently.
 * @example const { bytes, notes } = await exportModel(model, 'onnx');
 */
export async function exportModel(model: { readonly data: ModelData }, format: ExportFormat): Promise<Exported> {
  const data = dataOf(model);
  checkValue('The format', format, choiceOption(EXPORT_FORMATS));
  if (format === 'libsvm') return (await import('./libsvm.ts')).exportLibsvm(data);
  return (await import('./onnx.ts')).exportOnnx(data);
}
