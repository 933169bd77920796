#include "node.h"

// A picture that needs more than this goes out blurred. `tpca train` recommends a size.
#define STREAM_BYTES 4096
// `tpca_scratch_bytes` says what a model needs for a size of frame.
#define SCRATCH_BYTES 4096
#define MAX_PAYLOAD 255

#define TRY(call)                            \
    do {                                     \
        const tpca_status tried = (call);    \
        if (tried != TPCA_OK) return tried;  \
    } while (0)

static uint8_t scratch[SCRATCH_BYTES], stream[STREAM_BYTES], blocks[2 * STREAM_BYTES];

static size_t allowed_payload(void) {
    const size_t allowed = radio_payload();
    return allowed < MAX_PAYLOAD ? allowed : MAX_PAYLOAD;
}

// Sends one message where the picture fits, and packets where it does not.
static tpca_status send_picture(const tpca_camera *camera, size_t len,
                                const tpca_packet_options *options) {
    tpca_packets packets = {{0}};
    TRY(tpca_camera_packets_begin(&packets, camera, stream, len, options, scratch, sizeof scratch,
                                  blocks, sizeof blocks, NULL));
    for (;;) {
        uint8_t message[MAX_PAYLOAD];
        const tpca_status status = tpca_packets_next(&packets, message, allowed_payload(), &len);
        if (status == TPCA_ERROR_PACKET_TOO_SMALL) {
            len = 0;  // On LoRaWAN an empty message makes room, and the picture goes on.
        } else if (status != TPCA_OK || len == 0) {
            return status;
        }
        radio_send(message, len);
    }
}

tpca_status node_report(node_state *state, const tpca_frame *frame) {
    tpca_model model = {{0}};
    const tpca_status opened = tpca_open(&model, state->model, state->model_len);
    TRY(opened == TPCA_ERROR_NOT_A_MODEL ? tpca_open_day_one(&model) : opened);

    tpca_size size = tpca_model_size(&model);
    if (size.width == 0) {
        size = (tpca_size){frame->width, frame->height, frame->format != TPCA_GREY};
    }
    const tpca_memory_options memory = {
        .size = size, .pictures = 4, .downlinks_a_day = 10, .patience = 3};
    tpca_camera camera = {{0}};
    TRY(tpca_camera_open(&camera, &model, &memory, &state->storage));

    size_t len;
    tpca_encoded encoded;
    TRY(tpca_camera_encode(&camera, frame, TPCA_DEFAULT_WORST_TILE, state->now, scratch,
                           sizeof scratch, stream, sizeof stream, &len, &encoded));
    const tpca_packet_options options = {.size = allowed_payload(),
                                         .counter = state->counter,
                                         .repair = encoded.is_offered ? 20 : 0,
                                         .repair_is_percent = true};
    TRY(send_picture(&camera, len, &options));

    uint8_t downlink[TPCA_ANSWER_BYTES];
    TRY(tpca_camera_answer(&camera, downlink, radio_listen(downlink)));
    return encoded.storage_failed ? TPCA_ERROR_STORAGE_FAILED : TPCA_OK;
}
