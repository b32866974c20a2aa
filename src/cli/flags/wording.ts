export const flagOf = (option: string): string => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

const TWO_WORDS =
  /\b(timeLimit|timeOrder|learningRate|batchSize|maxPasses|maxIterations|classWeights|warmStart|dateOrder|targetTransform)\b/g;

/** Rewords a message of the library, which names options as a program writes them: `timeLimit` is `--time-limit`. */
export function inFlags(message: string): string {
  return message
    .replace(
      /^"(\w+)" is not an option of ([^.]+)\..*/,
      (_, option, owner) => `${flagOf(option)} does not apply to ${owner}.`,
    )
    .replace(/^([a-z]\w+) and (\w+)(?= exclude)/, (_, one, other) => `${flagOf(one)} and ${flagOf(other)}`)
    .replace(/^[a-z]\w+(?= must be | needs )/, flagOf)
    .replace(/\bset (scale|multiclass) to /g, 'use --$1 ')
    .replace('loadModel(bytes, { kernel })', '--kernel-file')
    .replace(TWO_WORDS, flagOf);
}
