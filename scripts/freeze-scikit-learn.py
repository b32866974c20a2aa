"""Writes test/fixtures/scikit-learn: what the recipe of docs/migrating.md saves, and scikit-learn's own answers.

Run it from the project's root, with scikit-learn and pandas installed, whenever the recipe changes.
"""
import hashlib
import json
import os
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn import decomposition, feature_selection, linear_model, model_selection, preprocessing, svm
from sklearn.pipeline import Pipeline, make_pipeline

warnings.simplefilter("ignore")
recipe = "".join(re.findall(r"```python\n(.*?)```", Path("docs/migrating.md").read_text(), re.S))
os.makedirs("test/fixtures/scikit-learn", exist_ok=True)
os.chdir("test/fixtures/scikit-learn")
defined = {}
exec(recipe, defined)
save = defined["save_maxmargin"]

random = np.random.default_rng(0)
x = (random.normal(size=(70, 3)) * [1, 10, 3] + [0, 50, -2]).round(2)
signal = x[:, 0] + (x[:, 1] - 50) / 10 + random.normal(size=70) / 3
four = np.array(["dry", "húmedo", "mild", "wet"])[np.digitize(signal, [-1, 0, 1])]
two = np.where(signal > 0, "yes", "no")
Standard, Robust = preprocessing.StandardScaler, preprocessing.RobustScaler
MinMax, MaxAbs = preprocessing.MinMaxScaler, preprocessing.MaxAbsScaler
names = ["wind", "air moisture", "heat"]
frame = lambda rows: pd.DataFrame(rows, columns=names)
plain = lambda rows: rows

CASES = {
    "svc": (make_pipeline(Standard(), svm.SVC(decision_function_shape="ovo")), four, plain),
    "svc-two": (make_pipeline(MinMax((-1, 2)), svm.SVC(kernel="poly", coef0=1)), two, plain),
    "svc-linear": (make_pipeline(Robust(), svm.SVC(kernel="linear", decision_function_shape="ovo")), four, plain),
    "svc-sparse": (make_pipeline(Standard(with_mean=False), svm.SVC()), signal > 0, csr_matrix),
    "svc-probabilities": (make_pipeline(Standard(), svm.SVC(probability=True, random_state=0)), four, plain),
    "svc-two-probabilities": (make_pipeline(Standard(), svm.SVC(probability=True, random_state=0)), two, plain),
    "svc-frame": (make_pipeline(Standard(), svm.SVC()), two, frame),
    "nu-svc-bare": (svm.NuSVC(), np.where(signal > 0, 7, -3), plain),
    "linear-svc": (make_pipeline(Standard(), svm.LinearSVC()), four, plain),
    "linear-svc-two": (make_pipeline(Standard(), svm.LinearSVC(fit_intercept=False)), two, plain),
    "svr": (make_pipeline(Standard(), svm.SVR(kernel="sigmoid", gamma=0.1)), signal, plain),
    "nu-svr": (make_pipeline(MaxAbs(), svm.NuSVR()), signal, plain),
    "linear-svr": (Pipeline([("none", "passthrough"), ("svm", svm.LinearSVR(random_state=0))]), signal, frame),
    "one-class": (make_pipeline(Standard(), svm.OneClassSVM(nu=0.3)), signal, plain),
}
answers = {}
for name, (model, y, form) in CASES.items():
    save(model.fit(form(x[:50]), y[:50]), f"{name}.model")
    fresh = form(x[50:])
    answers[name] = {"named": form is frame}
    for method in ["predict_proba"] if hasattr(model, "predict_proba") else ["predict", "decision_function"]:
        if hasattr(model, method):
            answers[name][method] = getattr(model, method)(fresh).tolist()

REFUSED = {
    "another model": linear_model.LogisticRegression(),
    "a search": model_selection.GridSearchCV(svm.SVC(), {"C": [1]}),
    "another step": make_pipeline(decomposition.PCA(), svm.SVC()),
    "a scaler of rows": make_pipeline(preprocessing.Normalizer(), svm.SVC()),
    "two scalers": make_pipeline(Standard(), MinMax(), svm.SVC()),
    "clipping": make_pipeline(MinMax(clip=True), svm.SVC()),
    "a function as kernel": svm.SVC(kernel=lambda a, b: a @ b.T),
    "broken ties": svm.SVC(break_ties=True),
}
unsaveable = {name: model.fit(x, four) for name, model in REFUSED.items()}
unsaveable |= {"not fitted": svm.SVC(), "huge labels": svm.SVC().fit(x, (signal > 0) * 2**60)}
for name, model in unsaveable.items():
    try:
        save(model, "refused.model")
    except ValueError:
        assert not Path("refused.model").exists(), name
    else:
        raise AssertionError(f"The recipe saved {name}.")

# LIBLINEAR penalises its bias, which a large intercept_scaling makes as good as free.
wide = random.normal(size=(40, 12)).round(2)
wide = (wide - wide.mean(0)) / wide.std(0)
sides = (wide[:, 2] - wide[:, 7] + wide[:, 9] / 2 + random.normal(size=40) / 2 > 0.3).astype(int)
exact = dict(intercept_scaling=1000, tol=1e-10, max_iter=10**6, dual=False, random_state=0)
l1 = svm.LinearSVC(penalty="l1", C=0.1, **exact).fit(wide, sides)
kept = np.arange(12)
for count in (7, 5, 4, 3):
    kept = kept[feature_selection.RFE(svm.LinearSVC(**exact), n_features_to_select=count, step=12).fit(wide[:, kept], sides).support_]
selection = {"x": wide.tolist(), "y": sides.tolist(), "l1": [*l1.coef_[0], l1.intercept_[0]], "eliminated": kept.tolist()}

content = {"recipe": hashlib.sha1(recipe.encode()).hexdigest(), "names": names, "rows": x[50:].tolist(), "answers": answers}
Path("answers.json").write_text(json.dumps({**content, "selection": selection}) + "\n")
