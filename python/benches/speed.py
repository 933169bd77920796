"""Times the installed package beside scikit-learn, numpy and the Rust library, on one thread."""

import gzip
import os
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

import tpca

PROJECT = Path(__file__).parents[2]
COMPONENTS = 50


class NumpyTPCA:
    """3×3 TPCA in numpy: an FFT, and then a PCA of each of the five distinct slices."""

    def fit(self, images: NDArray[Any]) -> None:
        slices = self.slices(images)
        self.means = [rows.mean(axis=0) for rows in slices]
        self.bases = [self.basis(y - mean) for y, mean in zip(slices, self.means, strict=True)]

    def transform(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        parts = zip(self.slices(images), self.means, self.bases, strict=True)
        return [(rows - mean) @ basis.conj() for rows, mean, basis in parts]

    @staticmethod
    def slices(images: NDArray[Any]) -> list[NDArray[Any]]:
        padded = np.pad(images, [(0, 0), (1, 1), (1, 1)])
        windows = sliding_window_view(padded, (3, 3), axis=(1, 2)).reshape(len(images), -1, 9)
        # One product with the distinct waves is several times quicker than `np.fft` at this size.
        waves = np.fft.fft2(np.eye(9).reshape(9, 3, 3)).reshape(9, 9)[:, [0, 1, 3, 4, 5]]
        spectra = np.tensordot(waves, windows, (0, 2))
        return [spectra[0].real, *spectra[1:]]

    @staticmethod
    def basis(rows: NDArray[Any]) -> NDArray[Any]:
        if len(rows) < rows.shape[1]:
            return np.linalg.svd(rows, full_matrices=False).Vh[:COMPONENTS].T
        return np.linalg.eigh(rows.T @ rows.conj()).eigenvectors[:, : -COMPONENTS - 1 : -1]


def report(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job:38} {ours * 1e3:9.3f} ms   {peer:12} {theirs * 1e3:9.3f} ms  {theirs / ours:5.2f}")


def cpu_seconds(job: Callable[[NDArray[Any]], object], images: NDArray[Any]) -> float:
    return min(timeit.repeat(lambda: job(images), timer=time.process_time, number=1, repeat=3))


def time_transformer(images: NDArray[Any]) -> None:
    rows = images.reshape(len(images), -1)
    for shape, name, peer, given in [
        ("1x1", "scikit-learn", PCA(COMPONENTS, svd_solver="full"), rows),
        ("3x3", "numpy", NumpyTPCA(), images),
    ]:
        ours = tpca.TPCA(COMPONENTS, t_scalar=shape)
        for call in ("fit", "transform"):
            seconds = cpu_seconds(getattr(ours, call), images)
            peer_seconds = cpu_seconds(getattr(peer, call), given)
            report(f"{shape} {call}, {len(images)} digits", seconds, name, peer_seconds)
        mine, theirs = ours.transform(images), np.hstack(peer.transform(given))
        np.testing.assert_allclose(np.linalg.norm(mine), np.linalg.norm(theirs))


def time_codec(mode: str) -> None:
    files = sorted((PROJECT / "host/samples/street/train").iterdir())
    *frames, frame = (np.asarray(Image.open(f).convert(mode).resize((320, 240))) for f in files)
    model = tpca.train(frames[::4])
    stream = model.encode(frame)
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model")
        frame.tofile(f"{folder}/frame")
        command = "cargo run --quiet --release --package tpca-python --example time-library"
        arguments = [*command.split(), f"{folder}/model", f"{folder}/frame"]
        rust = map(float, subprocess.check_output(arguments, cwd=PROJECT).split())
    jobs = {"encode": lambda: model.encode(frame), "decode": lambda: model.decode(stream)}
    for name, job in jobs.items():
        seconds = min(timeit.repeat(job, number=1, repeat=2000))
        report(f"{name}, 320×240 {mode}", seconds, "Rust", next(rust))


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    threadpool_limits(1)
    data = gzip.decompress((PROJECT / "host/samples/paper/train.idx.gz").read_bytes())
    digits = np.frombuffer(data, np.uint8, offset=16).reshape(-1, 28, 28).astype(float)
    time_transformer(digits)
    # Shifted copies make a set that has more images than an image has pixels.
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    time_transformer(np.concatenate([np.roll(digits, shift, (1, 2)) for shift in shifts]))
    time_codec("L")
    time_codec("RGB")


if __name__ == "__main__":
    main()
