"""usage: l1-peer.py FILE COST RUNS    Times LIBLINEAR's L1 solver (scikit-learn's LinearSVC), and prints one JSON line.

Its tolerance does not bound the objective, so tighter ones are tried until the objective rests. The loosest that comes
within 0.1% of the best is timed.
"""
import json
import sys
import time
import warnings

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.svm import LinearSVC

warnings.simplefilter("ignore")
x, y = load_svmlight_file(sys.argv[1], zero_based=False)
x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
cost = float(sys.argv[2])


def fit(tolerance):
    start = time.perf_counter()
    model = LinearSVC(penalty="l1", C=cost, tol=tolerance, random_state=0).fit(x, y)
    seconds = time.perf_counter() - start
    sides = np.where(y[:, None] == model.classes_[-len(model.coef_) :], 1, -1)
    slack = np.maximum(0, 1 - sides * model.decision_function(x).reshape(sides.shape))
    # LIBLINEAR penalises its bias too. That is left out, so that one formula judges both programs.
    return {"tolerance": tolerance, "seconds": seconds, "objective": np.abs(model.coef_).sum() + cost * (slack**2).sum()}


fits = []
for tolerance in (1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5):
    fits.append(fit(tolerance))
    if len(fits) > 1 and abs(fits[-2]["objective"] / fits[-1]["objective"] - 1) < 2e-4:
        break
best = min(each["objective"] for each in fits)
chosen = next(each for each in fits if each["objective"] <= 1.001 * best)
again = [fit(chosen["tolerance"])["seconds"] for _ in range(int(sys.argv[3]) - 1)]
print(json.dumps({"seconds": min([chosen["seconds"], *again]), "best": best}))
