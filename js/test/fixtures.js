// Decodes the stored streams and packets. It runs both in Node and in the browser.
import { Model, Receiver } from "tpca";

/** `load` gives a fixture's bytes. */
export async function decode(name, load) {
  const model = new Model(await load(`${name.split("/")[0]}/model.tpcm`));
  const bytes = await load(name);
  if (name.endsWith(".tpca")) {
    return model.decode(bytes);
  }
  // The first packet is lost, so that the repair packet is read too.
  const log = new TextDecoder().decode(bytes).trim().split("\n").slice(1);
  const packets = log.map((line) => Uint8Array.from(line.match(/../g), (hex) => parseInt(hex, 16)));
  const receiver = new Receiver(model);
  return packets.flatMap((packet) => receiver.push(packet))[0];
}
