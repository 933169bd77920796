// The board has no LoRa radio, so a serial port stands in for one: TX on GPIO14 and RX on GPIO13, at
// 115200 baud. Each message leaves as a line of hex, and a downlink arrives as its plain bytes.
// Replace these functions with calls to your radio's driver.

#include <stdio.h>

#include "board.h"
#include "driver/uart.h"

#define PORT UART_NUM_1
#define LISTEN_MS 3000

esp_err_t radio_open(void) {
    const uart_config_t config = {.baud_rate = 115200,
                                  .data_bits = UART_DATA_8_BITS,
                                  .stop_bits = UART_STOP_BITS_1,
                                  .source_clk = UART_SCLK_DEFAULT};
    esp_err_t error = uart_param_config(PORT, &config);
    if (error == ESP_OK) {
        error = uart_set_pin(PORT, 14, 13, UART_PIN_NO_CHANGE, UART_PIN_NO_CHANGE);
    }
    return error == ESP_OK ? uart_driver_install(PORT, 256, 0, 0, NULL, 0) : error;
}

// The most that LoRaWAN carries at its slowest rate in Europe.
size_t radio_payload(void) {
    return 51;
}

void radio_send(const uint8_t *message, size_t len) {
    for (size_t i = 0; i < len; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", message[i]);
        uart_write_bytes(PORT, digits, 2);
    }
    uart_write_bytes(PORT, "\n", 1);
}

size_t radio_listen(uint8_t downlink[TPCA_ANSWER_BYTES]) {
    const int len = uart_read_bytes(PORT, downlink, TPCA_ANSWER_BYTES, pdMS_TO_TICKS(LISTEN_MS));
    return len > 0 ? (size_t)len : 0;
}
