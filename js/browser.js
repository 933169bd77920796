// The entry for browsers and bundlers.
import init from "./wasm/tpca.js";

await init();

export { Model, Receiver, toRgba } from "./wasm/tpca.js";
