import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tpca

PROJECT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def digits():
    """The bundled MNIST digits: 600 to train on, and 100 to test."""
    files = (PROJECT / f"host/samples/paper/{name}.idx.gz" for name in ("train", "test"))
    contents = (gzip.decompress(file.read_bytes()) for file in files)
    return [np.frombuffer(data, np.uint8, offset=16).reshape(-1, 28, 28) for data in contents]


@pytest.fixture(scope="session")
def street():
    """The bundled frames of a fixed camera, in colour: 42 to train on, and 10 to test."""

    def read(name):
        files = sorted((PROJECT / "host/samples/street" / name).iterdir())
        return np.stack([np.asarray(Image.open(file).convert("RGB")) for file in files])

    return read("train"), read("test")


@pytest.fixture(scope="session")
def model(street):
    return tpca.train(street[0])
