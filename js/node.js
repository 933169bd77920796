// The entry for Node. It loads the module without `await`, so that `require` works too.
import { readFileSync } from "node:fs";
import { initSync } from "./wasm/tpca.js";

initSync({ module: readFileSync(new URL("wasm/tpca_bg.wasm", import.meta.url)) });

export { Model, Receiver, toRgba } from "./wasm/tpca.js";
