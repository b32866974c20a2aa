"""usage: catboost_errors.py LIST FOLDER    Prints CatBoost's test error and seconds on each table, as JSON."""
import json
import sys
import time

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor


def load(folder, name):
    """Dates become numbers, and other texts categories."""
    train, test = (pd.read_csv(f"{folder}/{name}.{part}.csv", keep_default_na=False, na_values=[""]) for part in ("train", "test"))
    both = pd.concat([train, test]).iloc[:, :-1]
    for column in both.select_dtypes(exclude="number"):
        days = pd.to_datetime(both[column].astype(str), format="%Y-%m-%d", errors="coerce")
        both[column] = days.astype("int64") if days.notna().all() else both[column].astype(object).fillna("missing").astype(str).astype("category")
    return both[: len(train)], train.iloc[:, -1].to_numpy(), both[len(train) :], test.iloc[:, -1].to_numpy()


results = {}
for table in pd.read_csv(sys.argv[1], sep="\t").itertuples():
    x, y, x_test, y_test = load(sys.argv[2], table.name)
    regress = table.task == "regress"
    model = (CatBoostRegressor if regress else CatBoostClassifier)(cat_features=list(x.select_dtypes("category")), verbose=0, allow_writing_files=False)
    start = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - start
    predicted = np.ravel(model.predict(x_test))
    error = np.sqrt(np.mean((predicted - y_test) ** 2)) if regress else np.mean(predicted != y_test)
    results[table.name] = {"error": float(error), "seconds": seconds}
print(json.dumps(results))
