// From records with text, numbers and gaps to a tuned, explained model.
import { evaluate, explain, loadModel, split, trainClassifier, tune } from 'maxmargin';

// Made-up customers, who leave when they are new or pay a lot, unless they have a yearly contract.
const customers = Array.from({ length: 600 }, (_, k) => {
  const [months, fee, contract] = [(k * 7) % 48, 20 + ((k * 13) % 79), k % 5 ? 'monthly' : 'yearly'];
  const outcome = contract === 'monthly' && (months < 12 || fee > 80) ? 'leaves' : 'stays';
  return { months, fee: k % 50 ? fee : null, contract, region: ['north', 'south', 'west'][k % 3], outcome };
});

const { train, test } = split({ rows: customers, target: 'outcome' });
const { model, parameters } = await tune(trainClassifier, train, { probability: true });
console.log('Best:', parameters);
console.log('Accuracy:', evaluate(model, test).accuracy);

const { importances } = await explain(model, test);
console.log('Matters least:', importances.at(-1).column);

// The imputing, encoding and scaling are saved with the model, so it takes raw records.
const saved = await loadModel(model.toBytes());
console.log('A newcomer:', saved.predictOne({ months: 2, fee: 90, contract: 'monthly', region: 'west' }));
