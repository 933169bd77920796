"""Classifies scikit-learn's 8×8 digits from TPCA's features, and from PCA's.

One 3×3 component takes nine numbers, so PCA runs twice: with as many components, and with as many
numbers. Each figure is the accuracy in percent of a support vector machine, over five folds.
"""

from sklearn.base import TransformerMixin
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from tpca import TPCA

rows, labels = load_digits(return_X_y=True)


def accuracy(features: TransformerMixin) -> float:
    return 100 * float(cross_val_score(make_pipeline(features, SVC()), rows, labels).mean())


print("components  TPCA 3x3  PCA, equal components  PCA, equal storage")
for count in (1, 2, 4, 7):
    tpca = accuracy(TPCA(count, t_scalar="3x3", image_shape=(8, 8)))
    same_count, same_storage = accuracy(PCA(count)), accuracy(PCA(9 * count))
    print(f"{count:10}  {tpca:8.1f}  {same_count:21.1f}  {same_storage:18.1f}")
