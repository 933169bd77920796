import json
import multiprocessing
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import tpca
from tpca import TPCA

SHAPES = ["1x1", "3x3", "3x3x3x3", "3x3x3x3x3x3", "5x5", "7x7", "9x9"]


def psnr(images, originals):
    return 10 * np.log10(255**2 / np.mean((images - originals) ** 2))


@parametrize_with_checks([TPCA(t_scalar="1x1"), TPCA(image_shape=(1, -1))])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_components", [20, 0.9])
@pytest.mark.parametrize("step", [1, 2], ids=["more samples", "more images"])
def test_1x1_is_pca_up_to_sign(digits, n_components, step):
    train, test = (images[:, ::step, ::step].reshape(len(images), -1) / 255 for images in digits)
    ours = TPCA(n_components, t_scalar="1x1").fit(train)
    theirs = PCA(n_components, svd_solver="full").fit(train)
    assert ours.n_components_ == theirs.n_components_
    signs = np.sign(np.sum(ours.components_ * theirs.components_, axis=1))
    features = ours.transform(test)
    assert_allclose(features * signs, theirs.transform(test), atol=1e-9)
    assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    restored = theirs.inverse_transform(features * signs)
    assert_allclose(ours.inverse_transform(features), restored, atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_paper_s_table(project, digits, shape):
    table = json.loads((project / "tests/paper/expected.json").read_text())
    # The larger shapes take seconds and hundreds of megabytes for a whole column.
    dims = table["dims"] if shape in ("1x1", "3x3") else table["dims"][:1]
    fitted = TPCA(dims[-1], t_scalar=shape).fit(digits[0])
    features = fitted.transform(digits[1])
    rank = np.arange(features.shape[1]) // (features.shape[1] // dims[-1])
    reached = [psnr(fitted.inverse_transform(features * (rank < d)), digits[1]) for d in dims]
    assert_allclose(reached, table["psnr"][shape][: len(dims)], atol=0.002)


def test_stacks_and_rows_of_any_type_give_the_same_features(street):
    stack = street[0][:, 40:52, 60:76]
    expected = TPCA(4).fit_transform(stack)
    assert expected.shape == (42, 4 * 9)
    rows = stack.reshape(42, -1)
    for X in (stack.astype(np.float32), stack.astype(">i2"), np.asfortranarray(stack), list(stack)):
        assert_allclose(TPCA(4).fit_transform(X), expected, atol=1e-6)
    for X in (rows, pd.DataFrame(rows)):
        assert_allclose(TPCA(4, image_shape=(12, -1, 3)).fit_transform(X), expected, atol=1e-6)
    for scale in (1e-9, 1e9):
        assert_allclose(TPCA(4).fit_transform(stack * scale) / scale, expected, atol=1e-6)
    everything = TPCA().fit(stack)
    assert_allclose(everything.inverse_transform(everything.transform(stack)), stack, atol=1e-6)


def test_a_pipeline_is_searched_and_pickled():
    data = load_digits()
    images, labels = data.images[:500], data.target[:500]
    grid = {"tpca__n_components": [1, 12], "tpca__t_scalar": ["1x1", "3x3"]}
    search = GridSearchCV(make_pipeline(TPCA(), SVC()), grid, cv=2).fit(images, labels)
    assert search.best_params_["tpca__n_components"] == 12
    assert search.best_score_ > 0.85
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(images), search.predict(images))


def features_of(images):
    return TPCA(2).fit_transform(images)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_works_after_its_parent_has(digits):
    expected = features_of(digits[1])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_allclose(pool.apply_async(features_of, [digits[1]]).get(120), expected)


@pytest.mark.parametrize(("scale", "value_range"), [(1, None), (1 / 255, (0, 1))])
def test_the_device_s_model_gives_the_same_features(digits, scale, value_range):
    fitted = TPCA(8).fit(digits[0][:100] * scale)
    model, image = fitted.to_model(value_range=value_range, tables="f32"), digits[1][0]
    features = fitted.transform([image * scale])
    assert (model.kind, model.shape) == ("paper", (28, 28))
    assert_allclose(model.features(image), features[0] / scale, atol=0.05)
    restored = (fitted.inverse_transform(features)[0] / scale).clip(0, 255)
    assert_allclose(model.decode(model.encode(image)), restored, atol=1)


STACK = np.random.default_rng(1).random((6, 4, 5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: TPCA(6).fit(STACK), "at most 5"),
        (lambda: TPCA(0).fit(STACK), "at least 1"),
        (lambda: TPCA(-1).fit(STACK), "n_components is -1"),
        (lambda: TPCA(1.5).fit(STACK), "at most 100%"),
        (lambda: TPCA("mle").fit(STACK), "n_components is 'mle'"),
        (lambda: TPCA(t_scalar="3x5").fit(STACK), 't_scalar is "3x5"'),
        (lambda: TPCA(image_shape=(5, 4)).fit(STACK), "image_shape is"),
        (lambda: TPCA().fit(STACK * 0 + 1), "the same"),
        (lambda: TPCA().fit(STACK * np.nan), "NaN"),
        (lambda: TPCA().fit(STACK * 1e200), "magnitude"),
        (lambda: TPCA().fit(STACK[..., None, None]), "3 or 4 axes"),
        (lambda: TPCA().fit(STACK).transform(STACK * np.inf), "infinite"),
        (lambda: TPCA().fit(STACK).transform(STACK.swapaxes(1, 2)), "those fitted were"),
        (lambda: TPCA(2).fit(STACK).inverse_transform(np.ones((2, 9))), "must have 18"),
        (lambda: TPCA(2).fit(STACK).to_model(), "value_range"),
        (lambda: TPCA(2).fit(STACK).to_model(value_range=(2, 3)), "not between"),
        (lambda: TPCA(2).fit(STACK[:, None]).to_model(value_range=(0, 1)), "1 or 3 channels"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_flat_rows_with_no_shape_give_a_warning():
    with pytest.warns(UserWarning, match="image_shape"):
        assert tpca.TPCA(1).fit(STACK.reshape(6, 20)).image_shape_ == (1, 20)
