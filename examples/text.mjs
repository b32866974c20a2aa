// A string kernel compares texts by the runs of characters that they share, so it needs no words and no features.
import { trainClassifier } from 'maxmargin';

const phrases = {
  English: [
    'the weather is nice today',
    'where is the train station',
    'I would like something to drink',
    'thank you for everything',
    'the children are playing in the garden',
  ],
  German: [
    'das Wetter ist heute schön',
    'wo ist der Bahnhof',
    'ich möchte etwas trinken',
    'vielen Dank für alles',
    'die Kinder spielen im Garten',
  ],
  Spanish: [
    'hoy hace buen tiempo',
    'dónde está la estación de tren',
    'quisiera algo de beber',
    'muchas gracias por todo',
    'los niños juegan en el jardín',
  ],
};
const x = Object.values(phrases).flat();
const y = Object.entries(phrases).flatMap(([language, texts]) => texts.map(() => language));

const model = await trainClassifier({ x, y }, { kernel: { type: 'spectrum', length: 2 }, cost: 10 });
for (const text of ['they are waiting there', 'ich spiele mit dem Hund', 'los gatos están en la casa']) {
  console.log(`${text}: ${model.predictOne(text)}`);
}
