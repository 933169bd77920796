import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test from "node:test";
import { Model, Receiver, toRgba } from "tpca";
import { decode } from "./fixtures.js";
import { described, expected, fixture, packets } from "./project.js";

const model = new Model(fixture("mean/model.tpcm"));
const stream = fixture("mean/half-changed.tpca");
const log = packets("mean/half-changed.hex");
const pushAll = (receiver, list) => list.flatMap((packet) => receiver.push(packet));

test("every fixture gives the host's pixels", async () => {
  assert.ok(Object.keys(expected).length > 70);
  for (const [name, picture] of Object.entries(expected)) {
    assert.equal(described(await decode(name, fixture)), picture, name);
  }
});

test("the built-in model is the stored one, and require works too", () => {
  const { Model } = createRequire(import.meta.url)("tpca");
  const picture = Model.builtIn().decode(fixture("built-in/usual.tpca"));
  assert.equal(described(picture), expected["built-in/usual.tpca"]);
});

test("a receiver goes on from its saved state, with packets in any order", () => {
  let state;
  const pictures = log.toReversed().flatMap((packet) => {
    const receiver = new Receiver(model, { state });
    const finished = receiver.push(packet);
    state = receiver.state();
    return finished;
  });
  assert.deepEqual(pictures.map(described), [expected["mean/half-changed.hex"]]);
  assert.equal(pictures[0].whole, true);
});

test("lost packets are marked, or concealed if that is asked for", () => {
  const [marked, concealed] = [false, true].map((conceal) => {
    const receiver = new Receiver(model, { conceal });
    assert.deepEqual(pushAll(receiver, log.toSpliced(3, 4)), []);
    return receiver.flush()[0];
  });
  assert.ok(!marked.whole && marked.missing > 0 && marked.missing < 1);
  assert.equal(concealed.missing, marked.missing);
  assert.notDeepEqual(concealed.data, marked.data);
});

test("toRgba repeats grey, and adds alpha", () => {
  const data = Uint8Array.of(1, 2, 3);
  assert.deepEqual([...toRgba({ channels: 3, data })], [1, 2, 3, 255]);
  assert.deepEqual([...toRgba({ channels: 1, data })].slice(4), [2, 2, 2, 255, 3, 3, 3, 255]);
});

test("bad input throws an error that names the cause, and the next call works", () => {
  const receiver = new Receiver(model);
  const small = new Receiver(Model.builtIn(), { maxPixels: 100 });
  const cases = [
    [() => new Model(stream), "ModelError", /not a .*model/],
    [() => new Model(fixture("mean/model.tpcm").subarray(0, 900)), "ModelError", /damaged/],
    [() => new Model("model.tpcm"), "TypeError", /Uint8Array/],
    [() => model.decode(stream.subarray(1)), "StreamError", /damaged/],
    [() => model.decode(fixture("bases/usual.tpca")), "StreamError", /another model/],
    [() => model.decode(new Float32Array(8)), "TypeError", /Uint8Array/],
    [() => model.decode(new ArrayBuffer(2 ** 29)), "RangeError", /the limit is/],
    [() => receiver.push(new Uint8Array()), "StreamError", /packet/],
    [() => receiver.push(null), "TypeError", /a packet must be/],
    [() => small.push(fixture("built-in/quality-0.tpca")), "LimitError", /53×37/],
    [() => new Receiver(model, { state: stream }), "StreamError", /state is damaged/],
    [() => new Receiver(model, receiver.state()), "TypeError", /such as \{ state \}/],
    [() => new Receiver(model, { saved: stream }), "TypeError", /no option called saved/],
    [() => new Receiver(model, { maxPixels: Number.NaN }), "TypeError", /maxPixels/],
    [() => new Receiver("model"), "Error", /Model/],
    [() => toRgba({ channels: 2, data: stream }), "TypeError", /1 or 3 channels/],
  ];
  for (const [call, name, message] of cases) {
    assert.throws(call, { name, message });
  }
  assert.equal(described(pushAll(receiver, log)[0]), expected["mean/half-changed.hex"]);
});

test("a damaged byte anywhere in a stream is refused", () => {
  for (const at of stream.keys()) {
    assert.throws(() => model.decode(stream.with(at, stream[at] ^ 0x10)), { name: "StreamError" });
  }
});
