// Wakes, sends one picture, and goes back to deep sleep. That loses the RAM and the PSRAM, so the
// camera's memory is in flash.

#include <time.h>

#include "board.h"
#include "esp_attr.h"
#include "esp_log.h"
#include "esp_sleep.h"

#define SECONDS_BETWEEN_PICTURES 600

static const char *const TAG = "camera";

RTC_DATA_ATTR static uint8_t pictures;

static esp_err_t open_board(node_state *state, tpca_frame *frame) {
    esp_err_t error = partitions_open(state);
    if (error == ESP_OK) {
        error = radio_open();
    }
    return error == ESP_OK ? sensor_capture(frame) : error;
}

void app_main(void) {
    // The system's clock runs on through deep sleep.
    node_state state = {.now = (uint32_t)time(NULL), .counter = pictures++};
    tpca_frame frame;
    const esp_err_t error = open_board(&state, &frame);
    if (error == ESP_OK) {
        ESP_LOGI(TAG, "%s", tpca_status_message(node_report(&state, &frame)));
    } else {
        ESP_LOGE(TAG, "%s", esp_err_to_name(error));
    }
    esp_deep_sleep(SECONDS_BETWEEN_PICTURES * 1000000ull);
}
