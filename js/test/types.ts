// This file is only compiled: the installed package's types have to accept it.
import { Model, type Picture, type Received, Receiver, toRgba } from "tpca";

const model = new Model(new ArrayBuffer(0));
const picture: Picture = model.decode(new Uint8Array());
export const image = new ImageData(toRgba(picture), picture.width);

const receiver = new Receiver(model, { state: new Receiver(model).state(), conceal: true });
export const received: Received[] = receiver.push(new Uint8Array());

// @ts-expect-error A stream is bytes.
model.decode("now.tpca");
// @ts-expect-error A picture has no such field.
picture.pixels;
