// The camera node on an emulator, where files stand in for the hardware.
//
// The sensor is frames.raw, of 96x96 grey frames ten minutes apart. The model, if there is one yet,
// is model.tpcm. The radio prints each message as a line of hex, which `tpca decode --packets` reads,
// and takes each picture's downlink from downlinks.raw, as a byte with its length and then the rest.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node.h"

#define SIDE 96
#define PAGE_BYTES 4096

static uint8_t pixels[SIDE * SIDE], model[128 * 1024], flash[16 * PAGE_BYTES];
static FILE *downlinks;

static bool erase_flash(void *context, uint32_t offset, uint32_t len) {
    memset((uint8_t *)context + offset, 0xff, len);
    return true;
}

// As in NOR flash, a write can only clear bits.
static bool write_flash(void *context, uint32_t offset, const uint8_t *bytes, uint32_t len) {
    for (uint32_t i = 0; i < len; i++) {
        ((uint8_t *)context)[offset + i] &= bytes[i];
    }
    return true;
}

// The most that LoRaWAN carries at its slowest rate in Europe.
size_t radio_payload(void) {
    return 51;
}

void radio_send(const uint8_t *message, size_t len) {
    for (size_t i = 0; i < len; i++) {
        printf("%02x", message[i]);
    }
    printf("\n");
}

size_t radio_listen(uint8_t downlink[TPCA_ANSWER_BYTES]) {
    const int len = downlinks == NULL ? EOF : fgetc(downlinks);
    return len > 0 && len <= TPCA_ANSWER_BYTES ? fread(downlink, 1, (size_t)len, downlinks) : 0;
}

int main(void) {
    const tpca_frame frame = {pixels, sizeof pixels, TPCA_GREY, SIDE, SIDE, 0};
    node_state state = {.model = model,
                        .model_len = sizeof model,
                        .storage = {flash, sizeof flash, PAGE_BYTES, erase_flash, write_flash, flash}};
    FILE *const sensor = fopen("frames.raw", "rb");
    if (sensor == NULL) {
        printf("error: there is no frames.raw\n");
        return EXIT_FAILURE;
    }
    FILE *const model_file = fopen("model.tpcm", "rb");
    if (model_file != NULL) {
        state.model_len = fread(model, 1, sizeof model, model_file);
        fclose(model_file);
    }
    downlinks = fopen("downlinks.raw", "rb");

    tpca_status status = TPCA_OK;
    while (status == TPCA_OK && fread(pixels, sizeof pixels, 1, sensor) == 1) {
        status = node_report(&state, &frame);
        state.now += 600;
        state.counter++;
        printf("\n");
    }
    fclose(sensor);
    if (status != TPCA_OK) {
        printf("error: %s\n", tpca_status_message(status));
    }
    return status == TPCA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
