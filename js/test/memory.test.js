// Cameras with memory, as the Python package runs them now: the host's pixels and answers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import { runInNewContext } from "node:vm";
import * as tpca from "tpca";
import { Model, Receiver } from "tpca";
import { example } from "./project.js";

const script = `${process.env.TPCA_PROJECT}/python/tests/record.py`;
const { dayOne, trained, thermal } = JSON.parse(
  execFileSync("python", [script], { maxBuffer: 2 ** 26 }),
);
const list = (bytes) => (bytes ? [...bytes] : null);

test("a day-one camera's memory lasts across restarts", () => {
  const model = Model.dayOne();
  let state;
  for (const { payload, pictures, answer } of dayOne.messages) {
    const receiver = new Receiver(model, { state });
    const received = receiver.pushStream(Buffer.from(payload));
    assert.deepEqual(
      received.map(({ data }) => list(data)),
      pictures,
    );
    assert.deepEqual(list(receiver.takeAnswer()), answer);
    state = receiver.state();
  }
  assert.ok(dayOne.messages.filter(({ answer }) => answer).length > 2);

  const [lost, last] = [new Receiver(model), Buffer.from(dayOne.messages.at(-1).payload)];
  assert.throws(() => lost.pushStream(last), { name: "StreamError", message: /earlier pictures/ });
});

test("a deep sensor's picture has its values", () => {
  const [{ payload, pictures }] = thermal.messages;
  const [picture] = new Receiver(new Model(Buffer.from(thermal.model))).pushStream(
    Buffer.from(payload),
  );
  assert.deepEqual(list(picture.values), pictures[0]);
});

test("the manual's Node-RED function receives and answers two cameras at once", () => {
  // As in Node-RED, the code has a realm of its own, and its stored context passes through JSON.
  const [stored, warnings] = [new Map(), []];
  const context = {
    get: (key) => (stored.has(key) ? JSON.parse(stored.get(key)) : undefined),
    set: (key, value) => stored.set(key, JSON.stringify(value)),
  };
  const fs = { readFileSync: () => Buffer.from(trained.model) };
  const node = { warn: (text) => warnings.push(text) };
  const code = `(msg) => { ${example("Node-RED")} }`;
  const onMessage = runInNewContext(code, { Buffer, context, fs, node, tpca });

  for (const { payload, pictures, answer } of trained.messages) {
    for (const topic of ["gate", "meter"]) {
      const [received, downlink] = onMessage({ topic, payload: Buffer.from(payload) });
      assert.deepEqual(
        Array.from(received, ({ payload }) => list(payload.data)),
        pictures,
      );
      assert.deepEqual(list(downlink?.payload), answer);
    }
  }
  assert.equal(trained.messages.flatMap(({ pictures }) => pictures).length, 6);
  assert.deepEqual(warnings, []);
  onMessage({ topic: "gate", payload: Buffer.alloc(0) });
  assert.match(warnings[0], /^gate: .*packet/);
});
