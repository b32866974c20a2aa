import type { Batch } from '../../formats/batches.ts';
import { csvLine } from '../../formats/csv-line.ts';
import type { Model } from '../../model/load.ts';
import type { PredictOptions } from '../../model/model.ts';
import type { Label } from '../../model/model-data.ts';
import { slicesOf } from '../../model/slices.ts';
import { defineCommand, parse } from '../command.ts';
import { checkPaths, filesOf, writeOutput } from '../files.ts';
import { DATA, modelDataFlags, type ReadingFlags } from '../flags/data.ts';
import { deviceFlag, kernelFileFlag, threadsFlag } from '../flags/training.ts';
import { number, words } from '../flags/values.ts';
import { MODEL, openModel } from '../model-file.ts';
import { type Cell, type ColumnFlags, type Columns, predictionColumns } from '../prediction-columns.ts';
import type { Run } from '../process.ts';
import { batchesFor } from '../scoring.ts';
import { harmless, note } from '../terminal.ts';

type Flags = ReadingFlags &
  ColumnFlags &
  Pick<PredictOptions, 'threads' | 'device'> & {
    output?: string;
    keep?: string[];
    json?: boolean;
    kernelFile?: string;
  };

/** Some rows of the output. */
interface Part {
  names: string[];
  rows: Cell[][];
}

export const run: Run = async (args, signal) => {
  const command = defineCommand('predict', 'Writes a line of CSV for each row. The data may be larger than memory.', [
    'maxmargin predict titanic.model passengers.csv -o predictions.csv',
    'maxmargin predict titanic.model passengers.csv --probabilities --keep PassengerId,Name',
    'maxmargin predict housing.model houses.xlsx --interval 0.9',
  ])
    .argument('<model>', MODEL)
    .argument('<data>', DATA)
    .option('-o, --output <file>', 'where to write (default: standard output)')
    .option('--probabilities', "add each class's probability, or a one-class model's score")
    .option('--interval <coverage>', 'add the range that holds this share of true values, such as 0.95', number)
    .option('--decision-values', 'add the value of each decision function')
    .option('--keep <columns>', 'copy these columns of the data to the output', words)
    .option('--json', 'write a JSON array of records in place of CSV')
    .addOption(threadsFlag())
    .addOption(deviceFlag())
    .addOption(kernelFileFlag());
  const { operands, flags } = parse<Flags>(command, args, modelDataFlags);
  const { output = '-', keep, threads, device } = flags;
  checkPaths([...operands, ...filesOf(flags)], [output]);
  const model = await openModel(operands[0], flags);
  const batches = batchesFor(model, operands[1], flags, { keep });
  const parts = predictAll(model, predictionColumns(model, flags), batches, { threads, device, signal });
  await writeOutput(output, flags.json ? asJson(parts) : asCsv(parts, output === '-' && process.stdout.isTTY), signal);
};

async function* predictAll(
  model: Model,
  columns: Columns[],
  batches: AsyncIterable<Batch>,
  options: PredictOptions,
): AsyncGenerator<Part> {
  for await (const { x, kept } of batches) {
    const names = [...columns.flatMap((group) => group.names), ...kept.map(({ name }) => name)];
    for (const { x: features, start, end } of slicesOf(model.encode(x, note), model.data)) {
      const decisions = await model.decideEncoded(features, options);
      const rows = Array.from({ length: end - start }, (): Cell[] => []);
      for (const group of columns) append(rows, group.cells(decisions));
      for (const { cells } of kept) append(rows, cells.slice(start, end));
      yield { names, rows };
    }
  }
}

/** Deals cells that lie row after row out to the rows. */
function append(rows: Cell[][], cells: ArrayLike<Cell>): void {
  const width = cells.length / rows.length;
  for (let at = 0; at < cells.length; at++) rows[Math.floor(at / width)].push(cells[at]);
}

/** A file gets labels as they were written, and a terminal gets them harmless. */
async function* asCsv(parts: AsyncIterable<Part>, onTerminal: boolean): AsyncGenerator<string> {
  let started = false;
  for await (const { names, rows } of parts) {
    const text = (started ? '' : csvLine(names)) + (rows as Label[][]).map(csvLine).join('');
    started = true;
    yield onTerminal ? harmless(text) : text;
  }
}

async function* asJson(parts: AsyncIterable<Part>): AsyncGenerator<string> {
  let before = '[\n';
  for await (const { names, rows } of parts) {
    const records = rows.map((row) => JSON.stringify(Object.fromEntries(names.map((name, k) => [name, row[k]]))));
    yield before + harmless(records.join(',\n'));
    before = ',\n';
  }
  yield '\n]\n';
}
