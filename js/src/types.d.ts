/** Node's `Buffer` is a `Uint8Array`. */
export type Bytes = Uint8Array | ArrayBuffer;

/** A decoded picture. */
export interface Picture {
  width: number;
  height: number;
  /** 1 for grey, 3 for red, green and blue. */
  channels: 1 | 3;
  /** The samples row by row, with a pixel's channels together. */
  data: Uint8Array;
  /** For a thermal or other deep sensor, the samples in its own units. */
  values: Float32Array | undefined;
}

/** A picture from a `Receiver`. */
export interface Received extends Picture {
  /** Its place in the order. An incomplete picture keeps it if late packets bring it again. */
  number: number;
  /** Whether nothing is missing, and the checksum agrees. */
  whole: boolean;
  /** The share of the pixels that did not arrive, from 0 to 1. */
  missing: number;
  /** How many packets it was made from. */
  packets: number;
  /** Whether repair packets made up for lost ones. */
  repaired: boolean;
  /** The sender's counter. Only a whole picture of several packets tells it. */
  counter: number | undefined;
  /** The quality that it was encoded at. */
  quality: number | undefined;
  /** How well a trained model fits the picture, in percent. */
  fit: number | undefined;
}

export interface ReceiverOptions {
  /** What an earlier receiver's `state()` returned. */
  state?: Bytes | undefined;
  /** Whether to fill missing tiles from the model, and not mark them with stripes. */
  conceal?: boolean;
  /** The largest picture of the built-in model that is decoded: 1600 × 1200 by default. */
  maxPixels?: number;
}
