// A camera node: frames in, packets out.
//
// The sensor is the file frames.raw, of grey frames one after another. The radio prints each packet
// as a line of hex, which `tpca decode --packets` reads.

#include <stdio.h>
#include <stdlib.h>

#include "meter.h"
#include "tpca.h"

// The most that LoRaWAN carries at its slowest rate in Europe.
#define PAYLOAD 51
// The most bytes to send for one picture, repair included.
#define BUDGET (10 * PAYLOAD)

static uint8_t pixels[METER_WIDTH * METER_HEIGHT];
static uint8_t scratch[METER_SCRATCH_BYTES];

static void check(tpca_status status) {
    if (status != TPCA_OK) {
        fprintf(stderr, "error: %s\n", tpca_status_message(status));
        exit(EXIT_FAILURE);
    }
}

static void radio(const uint8_t *packet, size_t len) {
    for (size_t i = 0; i < len; i++) {
        printf("%02x", packet[i]);
    }
    printf("\n");
}

static void send(const tpca_model *model, const tpca_frame *frame, uint8_t counter) {
    const tpca_packet_options options = {
        .size = PAYLOAD, .counter = counter, .repair = 20, .repair_is_percent = true};
    uint8_t stream[BUDGET], blocks[BUDGET], payload[PAYLOAD];
    tpca_packets packets;
    size_t len;

    check(tpca_encode_to_fit_packets(model, frame, &options, scratch, sizeof scratch, stream,
                                     sizeof stream, &len));
    check(tpca_packets_begin(&packets, model, stream, len, &options, scratch, sizeof scratch,
                             blocks, sizeof blocks, NULL));
    for (;;) {
        // A real node passes the payload that its radio allows now.
        const tpca_status status = tpca_packets_next(&packets, payload, sizeof payload, &len);
        if (status == TPCA_ERROR_PACKET_TOO_SMALL) {
            radio(payload, 0); // An empty message makes room, and the picture goes on.
            continue;
        }
        check(status);
        if (len == 0) {
            return;
        }
        radio(payload, len);
    }
}

int main(void) {
    const tpca_frame frame = {.pixels = pixels,
                              .len = sizeof pixels,
                              .format = TPCA_GREY,
                              .width = METER_WIDTH,
                              .height = METER_HEIGHT};
    tpca_model model;
    check(tpca_open(&model, meter_model, sizeof meter_model));

    FILE *sensor = fopen("frames.raw", "rb");
    if (sensor == NULL) {
        perror("frames.raw");
        return EXIT_FAILURE;
    }
    for (uint8_t counter = 0; fread(pixels, sizeof pixels, 1, sensor) == 1; counter++) {
        send(&model, &frame, counter);
        printf("\n");
    }
    fclose(sensor);
    return EXIT_SUCCESS;
}
