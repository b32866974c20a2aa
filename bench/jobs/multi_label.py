"""Reads [train, test] as JSON, and prints the seconds from texts to a model and its micro F1."""
import json
import sys
import time

from joblib import parallel_config
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC, LinearSVC

train, test = json.load(sys.stdin)
marks = MultiLabelBinarizer().fit(train["y"])
svm = SVC(gamma=1) if sys.argv[1] == "rbf" else LinearSVC(loss="hinge")
runs = []
for jobs in [-1] if sys.argv[1] == "rbf" else [1, -1]:
    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(svm, n_jobs=jobs))
    began = time.perf_counter()
    # Threads spare the copies that processes need, and both solvers release Python's lock.
    with parallel_config(backend="threading"):
        model.fit(train["x"], marks.transform(train["y"]))
    runs.append(time.perf_counter() - began)
print(json.dumps({"seconds": min(runs), "f1": f1_score(marks.transform(test["y"]), model.predict(test["x"]), average="micro")}))
