export type { Bytes, Picture, Received, ReceiverOptions } from "./wasm/tpca.js";
export { Model, Receiver, toRgba } from "./wasm/tpca.js";
