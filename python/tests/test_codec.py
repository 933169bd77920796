import contextlib
import pickle
import subprocess
import sys
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tpca
from tpca import Camera, Model, Receiver


def push_all(receiver, packets):
    return [picture for packet in packets for picture in receiver.push(packet)]


def test_every_fixture_gives_the_host_s_pixels(project):
    folder = project / "tests/fixtures"
    lines = (folder / "pixels.txt").read_text().splitlines()
    assert len(lines) > 70
    for checksum, size, name in map(str.split, lines):
        file = folder / name
        model = Model.load(file.parent / "model.tpcm")
        if file.suffix == ".hex":
            # The first packet is lost, so that the repair packet is read too.
            packets = map(bytes.fromhex, file.read_text().split()[1:])
            image = push_all(Receiver(model), packets)[0].image
        else:
            image = model.decode(file.read_bytes())
        height, width, channels = np.atleast_3d(image).shape
        assert f"{zlib.crc32(image):08x} {width}x{height}x{channels}" == f"{checksum} {size}", name


def test_a_trained_model_beats_the_built_in_one(model, street):
    image = street[1][0]
    stream = model.encode(image, psnr=32)
    error = model.decode(stream).astype(float) - image
    assert 10 * np.log10(255**2 / np.mean(error**2)) >= 32
    assert len(stream) < len(Model.built_in().encode(image, psnr=32)) / 3
    assert len(model.encode(image, max_bytes=900)) <= 900 < len(model.encode(image, quality=80))
    assert (model.kind, model.shape) == ("codec", (120, 160, 3))
    assert "160×120" in model.summary


def test_an_array_s_layout_does_not_matter(street):
    model, image = Model.built_in(), street[1][0]
    for view in (image[::-1, ::2], image[..., ::-1], image[..., 1].T, np.asfortranarray(image)):
        assert model.encode(view) == model.encode(np.ascontiguousarray(view))


def test_a_model_is_saved_loaded_and_pickled(model, tmp_path):
    path = tmp_path / "street.tpcm"
    model.save(path)
    model.save(path)
    with pytest.raises(FileExistsError, match="overwrite"):
        Model.built_in().save(path)
    assert bytes(Model.load(path)) == bytes(pickle.loads(pickle.dumps(model))) == bytes(model)
    Model.built_in().save(path, overwrite=True)
    assert Model.load(path).shape is None


def test_a_receiver_repairs_a_loss_across_restarts(model, street):
    image, state, pictures = street[1][0], None, []
    for packet in model.packets(image, 51, repair=2, counter=9)[:0:-1]:
        assert len(packet) <= 51
        receiver = Receiver(model, state)
        pictures += receiver.push(packet)
        state = receiver.state()
    (picture,) = pictures
    assert (picture.whole, picture.repaired, picture.counter) == (True, True, 9)
    assert_array_equal(picture.image, model.decode(model.encode(image)))


def test_lost_packets_are_marked_or_concealed(model, street):
    image = street[1][0]
    packets = model.packets(image, 51)
    del packets[3]

    def error(receiver):
        assert push_all(receiver, packets) == []
        (picture,) = receiver.flush()
        assert 0 < picture.missing < 0.5
        return np.abs(picture.image.astype(int) - image).mean()

    assert error(Receiver(model, conceal=True)) < error(Receiver(model))


def worst_tile(image, original):
    squares = (image.astype(float) - original) ** 2
    tiles = squares.reshape(len(image) // 8, 8, -1, 8 * 3).mean(axis=(1, 3))
    return 10 * np.log10(255**2 / tiles.max())


@pytest.mark.parametrize("bound", [28, 36.25])
def test_no_tile_is_under_the_bound(model, street, bound):
    image = street[1][0]
    assert (
        bound <= worst_tile(model.decode(model.encode(image, worst_tile=bound)), image) < bound + 2
    )


@pytest.mark.parametrize("in_packets", [False, True])
def test_a_camera_s_memory_lasts_across_restarts(street, in_packets):
    model = Model.day_one()
    camera, state, sizes = Camera(model), None, []
    for day, image in enumerate(street[1][:4]):
        receiver, options = Receiver(model, state), {"now": day * 86400, "worst_tile": 31}
        if in_packets:
            sent = camera.packets(image, 51, counter=day, **options)
            (picture,) = push_all(receiver, sent)
        else:
            sent = [camera.encode(image, **options)]
            (picture,) = receiver.push_stream(sent[0])
        assert worst_tile(picture.image, image) >= 31
        state = receiver.state()
        assert camera.answer(receiver.take_answer())
        assert receiver.take_answer() is None
        sizes.append(sum(map(len, sent)))
    assert max(sizes[1:]) < sizes[0] / 2


def test_a_receiver_that_lost_its_state_gets_the_camera_to_start_again(street):
    model, image = Model.day_one(), street[1][0]
    camera, first, second = Camera(model), Receiver(model), Receiver(model)
    first.push_stream(camera.encode(image, now=0))
    camera.answer(first.take_answer())
    with pytest.raises(tpca.StreamError, match="earlier pictures"):
        second.push_stream(camera.encode(image, now=86400))
    assert not camera.answer(second.take_answer())
    assert second.push_stream(camera.encode(image, now=2 * 86400))[0].whole


def test_a_view_keeps_only_its_regions(street):
    model = tpca.train(street[0][:4], regions=["32x16+16+32"], scale=2, grey=True)
    image = model.decode(model.encode(street[1][0]))
    assert image.shape == (60, 80)
    assert image[16:24, 8:24].all()
    assert np.count_nonzero(image) == 8 * 16


@pytest.mark.parametrize(("dtype", "low", "step"), [(np.float32, -5, 0.1), (np.uint16, 29000, 8)])
def test_a_deep_sensor_s_frames_come_back_in_their_units(street, dtype, low, step):
    frames = (low + step * street[0][:5, :24, :32, 1].astype(float)).astype(dtype)
    model = tpca.train(frames[:4], value_range=(low, low + 255 * step))
    image = model.decode(model.encode(frames[4], worst_tile=45))
    assert image.dtype == dtype
    assert np.abs(image.astype(float) - frames[4]).mean() < 1.5 * step
    picked = tpca.train(frames[:4])
    with pytest.warns(RuntimeWarning, match="768 above it"):
        picked.encode(frames[4] + 999 * step)


ANY, IMAGE = Model.built_in(), np.random.default_rng(1).integers(0, 256, (16, 24), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda _: Model(b"GIF89a"), tpca.ModelError, "not a .*model"),
        (lambda model: Model(bytes(model)[:-1]), tpca.ModelError, "damaged"),
        (lambda _: Model.load("missing.tpcm"), FileNotFoundError, "missing.tpcm"),
        (lambda model: model.encode(IMAGE), tpca.PictureError, "24×16.*160×120"),
        (lambda _: ANY.encode(IMAGE / 255), tpca.PictureError, "float64"),
        (lambda _: ANY.encode(IMAGE.reshape(8, 12, 4)), tpca.PictureError, r"\[8, 12, 4\]"),
        (lambda _: ANY.encode(IMAGE[:0]), tpca.PictureError, "24×0"),
        (lambda _: ANY.encode(np.broadcast_to(IMAGE[0, 0], (10**6,) * 2)), tpca.Error, "a side"),
        (lambda _: ANY.encode("frame.png"), TypeError, "numpy array"),
        (lambda _: ANY.encode(IMAGE, quality=101), tpca.Error, "quality is 101"),
        (lambda _: ANY.encode(IMAGE, quality=5, psnr=30), tpca.Error, "only one"),
        (lambda _: ANY.encode(IMAGE, max_bytes=3), tpca.LimitError, "the limit is 3"),
        (lambda _: ANY.encode(IMAGE, max_bytes=-3), tpca.Error, "max_bytes is -3"),
        (lambda _: ANY.encode(IMAGE, worst_tile=np.nan), tpca.Error, "worst_tile is NaN"),
        (lambda _: ANY.encode(IMAGE, qualty=5), TypeError, "no argument 'qualty'"),
        (lambda _: Camera(Model.day_one(), 9).encode(IMAGE, now=0), tpca.Error, "9"),
        (lambda _: Camera(ANY).encode(IMAGE, now=0), tpca.ModelError, "memory|remember"),
        (lambda _: tpca.train([IMAGE], regions=["8x8"]), tpca.Error, "WIDTHxHEIGHT"),
        (lambda _: tpca.train([IMAGE > 9]), tpca.PictureError, "bool"),
        (lambda _: tpca.train([IMAGE * np.nan]), tpca.Error, "finite"),
        (lambda _: tpca.train([IMAGE], value_range=(3, 1)), tpca.Error, "value_range"),
        (lambda _: ANY.packets(IMAGE, 2), tpca.Error, "2 bytes"),
        (lambda model: model.decode(ANY.encode(IMAGE)), tpca.StreamError, "built-in"),
        (lambda model: model.decode(b""), tpca.StreamError, "damaged"),
        (lambda model: Receiver(model).push(b""), tpca.StreamError, "packet"),
        (lambda model: Receiver(model, b"state"), tpca.StreamError, "state is damaged"),
        (lambda _: Receiver(ANY, max_pixels=9).push(ANY.encode(IMAGE)), tpca.LimitError, "24×16"),
        (lambda _: tpca.train([]), tpca.Error, "no images"),
        (lambda _: tpca.train([IMAGE, IMAGE.T]), tpca.Error, "16×24"),
        (lambda _: tpca.train([IMAGE], flash=10), tpca.Error, "10 bytes of flash"),
        (lambda _: tpca.train(IMAGE.reshape(8, 16, 3)), tpca.PictureError, "one colour image"),
    ],
)
def test_bad_input_names_its_cause(model, call, error, cause):
    with pytest.raises(error, match=cause):
        call(model)


def test_noise_raises_only_the_package_s_errors(model):
    random, receiver, refused = np.random.default_rng(2), Receiver(model), 0
    for size in range(300):
        with contextlib.suppress(tpca.Error):
            receiver.push(random.bytes(size))
        try:
            model.decode(random.bytes(size))
        except tpca.StreamError:
            refused += 1
    assert refused == 300


INTERRUPTED = """
import signal, threading, numpy, tpca
signal.signal(signal.SIGINT, signal.default_int_handler)
frames = numpy.random.default_rng(0).integers(0, 256, (300, 96, 96, 3), numpy.uint8)
# The timer can fire during training only if the GIL is released.
threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
models = []
try:
    # If training ran to its end, `extend` would store the model before Python saw the signal.
    models.extend(map(tpca.train, [frames]))
except KeyboardInterrupt:
    print("interrupted with", models)
print(tpca.train(frames[:2, :8, :8]).shape)
"""


def test_ctrl_c_stops_training_and_the_next_call_works():
    result = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("interrupted with []\n(8, 8, 3)\n", "")
