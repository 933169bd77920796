// The parts of the ESP32-CAM. The radio's other functions are declared in node.h.

#ifndef BOARD_H
#define BOARD_H

#include "esp_err.h"
#include "node.h"

// Takes a picture, and stops the sensor's driver again.
esp_err_t sensor_capture(tpca_frame *frame);

// Maps the partitions `model` and `memory` into the state.
esp_err_t partitions_open(node_state *state);

esp_err_t radio_open(void);

#endif
