version: "@VERSION@"
description: Image compression for microcontrollers that learns its scene
license: MIT OR Apache-2.0
dependencies:
  idf: ">=4.4"
