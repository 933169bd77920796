dependencies:
  idf: ">=5.1"
  espressif/esp32-camera: "^2.1.5"
  tpca:
    path: ../../..
