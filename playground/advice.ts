// The library's messages name flags, functions and options. Here they name the page's controls.

/** The library's words, and the page's in their place. */
export type Rewording = readonly [from: RegExp, to: string];

const NAMES_A_FLAG = /(?<=\.) [^.]* --[a-z][^.]*\./g;

/** A sentence of advice that still names a flag is left out, since nobody could follow it. */
export function reworded(message: string, rewordings: readonly Rewording[]): string {
  return rewordings.reduce((text, [from, to]) => text.replace(from, to), message).replace(NAMES_A_FLAG, '');
}

/** For the boards, where a control that is at its end cannot be raised. */
export function boardRewordings({ isCostAtMost }: { isCostAtMost: boolean }): Rewording[] {
  const closerFit = isCostAtMost
    ? 'Change the kernel or its settings.'
    : 'Raise the cost, or change the kernel or its settings.';
  return [
    [/Lower it, or leave it out\./, 'Lower it, or slide it to auto.'],
    [/Raise that limit, or leave the learning rate out\./, 'Try another learning rate, or slide it to auto.'],
    [/Raise (that limit|the time limit|the tolerance), .*/, 'Lower the cost, or try another solver.'],
    [/(Raise the cost|Scale the columns, raise the cost)\b.*/, closerFit],
    [/scale the columns, or use rbf/, 'lower gamma, or use rbf'],
    [/They need scaling.*/, 'Spread the points in both directions.'],
  ];
}

export const TABLE_REWORDINGS: readonly Rewording[] = [
  [/Name its encoding.*/, 'Choose its encoding under Reading, such as windows-1252.'],
  [/name its --encoding/, 'choose its encoding under Reading'],
  [/name its separator/, 'choose its separator under Reading'],
  [/Choose another with --sheet/, 'Choose another under Reading'],
  [/Name a hidden one with --sheet/, 'Choose a hidden one under Reading'],
  [/give --no-header/, 'set First row to data, under Reading'],
  [/give --decimal "."/, 'set the decimal mark under Reading'],
  [/give --date-order day-first/, 'set Dates to day first, under Reading'],
  [/Say which with --task.*/, 'Say which under Task.'],
  [/To detect novelties.*/, 'Choose another column to predict.'],
  [/train a regressor.*/, 'set Task to regress. Otherwise choose another column to predict.'],
  [/use balanced class weights/, 'tick "Balance the classes"'],
  [/Raise (that limit|the tolerance), .*/, 'Check the types of the columns.'],
  [
    /(Tune it|Raise the cost|Scale the (target|columns), (or )?raise the cost)\b.*/,
    'Check the types of the columns, and let the search choose the cost.',
  ],
  [/They need scaling.*/, 'Scale the columns in the file.'],
  [/ If that is wrong, choose the scale standard\./, ''],
  [/(Ask for|Use) fewer folds(, or merge the rare classes)?/, 'Add rows, or train without the search'],
  [/or tune the model/, 'or let the search choose the cost'],
  [/, or use a string kernel for sequences/, ''],
];
