// Calls each function of the C library. It prints `NAME HEX` for each result that the test compares
// with Rust's, and asserts the rest.

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "any.h"
#include "digits.h"
#include "meter.h"
#include "tpca.h"

#define OK(call) assert((call) == TPCA_OK)
#define ALL(array) array, sizeof array / sizeof *array

// The CMSDK timer. It counts down at 25 MHz, and an instruction takes 128 ns.
#define TIMER ((volatile uint32_t *)0x40000000)
enum { CTRL, VALUE, RELOAD };

static uint8_t pixels[METER_WIDTH * METER_HEIGHT], picture[sizeof pixels];
static uint8_t scratch[METER_SCRATCH_BYTES], stream[METER_MAX_STREAM_BYTES];
static const tpca_frame frame = {ALL(pixels), TPCA_GREY, METER_WIDTH, METER_HEIGHT, 0};
static const tpca_frame_mut canvas = {ALL(picture), TPCA_GREY, METER_WIDTH, METER_HEIGHT, 0};
static const tpca_size size = {METER_WIDTH, METER_HEIGHT, false};

static void print(const char *name, const void *bytes, size_t len) {
    printf("%s ", name);
    for (size_t i = 0; i < len; i++) {
        printf("%02x", ((const uint8_t *)bytes)[i]);
    }
    printf("\n");
}

static void print_instructions(const char *name, uint32_t start) {
    const uint32_t instructions = (start - TIMER[VALUE]) * 10 / 32;
    print(name, &instructions, sizeof instructions);
}

static void paste(void *context, uint16_t x, uint16_t y, const tpca_frame *block) {
    assert(block->len == (size_t)block->width * block->height);
    for (int row = 0; row < block->height; row++) {
        uint8_t *to = (uint8_t *)context + (y + row) * METER_WIDTH + x;
        memcpy(to, block->pixels + row * block->width, block->width);
    }
}

static void whole_frames(const tpca_model *model) {
    const uint8_t quality = TPCA_DEFAULT_QUALITY;
    tpca_report report;
    tpca_size found;
    int32_t features[256];
    size_t len;

    uint32_t start = TIMER[VALUE];
    OK(tpca_encode(model, &frame, quality, ALL(scratch), ALL(stream), &len));
    print_instructions("encode_instructions", start);
    print("stream", stream, len);

    start = TIMER[VALUE];
    OK(tpca_decode(model, stream, len, ALL(scratch), &canvas, &report));
    print_instructions("decode_instructions", start);
    print("picture", ALL(picture));
    assert(report.quality == quality && report.fit > 0);

    memset(picture, 0, sizeof picture);
    OK(tpca_decode_with(model, stream, len, ALL(scratch), TPCA_GREY, paste, picture, NULL));
    print("tiles", ALL(picture));

    OK(tpca_stream_size(model, stream, len, &found));
    assert(found.width == METER_WIDTH && found.height == METER_HEIGHT && !found.colour);
    assert(tpca_scratch_bytes(model, tpca_model_size(model)) == METER_SCRATCH_BYTES);
    assert(tpca_max_stream_bytes(model, size) == METER_MAX_STREAM_BYTES);

    OK(tpca_encode_to_fit(model, &frame, ALL(scratch), stream, 200, &len));
    print("fitted", stream, len);
    OK(tpca_features(model, &frame, ALL(features), &len));
    print("features", features, len * sizeof *features);
}

static void strips(void) {
    static uint8_t room[ANY_GREY_SCRATCH_BYTES(METER_WIDTH)];
    tpca_model model;
    tpca_strips encoder;
    size_t len, total = 0;

    OK(tpca_open(&model, ALL(any_model)));
    OK(tpca_strips_begin(&encoder, &model, size, TPCA_DEFAULT_QUALITY, ALL(room)));
    for (int y = 0; y < METER_HEIGHT; y += 8, total += len) {
        const tpca_frame strip = {
            pixels + y * METER_WIDTH, 8 * METER_WIDTH, TPCA_GREY, METER_WIDTH, 8, 0};
        OK(tpca_strips_push(&encoder, &strip, stream + total, sizeof stream - total, &len));
    }
    print("strips", stream, total);

    for (uint16_t width = 1; width <= 8192; width++) {
        const tpca_size grey = {width, 8192, false}, colour = {width, 8192, true};
        assert(tpca_scratch_bytes(&model, grey) <= (size_t)ANY_GREY_SCRATCH_BYTES(width));
        assert(tpca_scratch_bytes(&model, colour) <= (size_t)ANY_COLOUR_SCRATCH_BYTES(width));
    }
}

// The paper model takes the frame's top left corner, by its stride.
static void paper(void) {
    static float room[DIGITS_SCRATCH_LEN], features[DIGITS_FEATURE_COUNT];
    const tpca_frame corner = {ALL(pixels), TPCA_GREY, DIGITS_WIDTH, DIGITS_HEIGHT, METER_WIDTH};
    const tpca_frame_mut small = {ALL(picture), TPCA_GREY, DIGITS_WIDTH, DIGITS_HEIGHT, 0};
    const tpca_packet_options options = {.size = 2048};
    uint8_t packet[2048];
    tpca_paper_model model;
    tpca_packets packets;
    size_t len;

    OK(tpca_paper_open(&model, ALL(digits_model)));
    assert(tpca_paper_scratch_len(&model) == DIGITS_SCRATCH_LEN);
    OK(tpca_paper_encode(&model, &corner, ALL(room), stream, DIGITS_STREAM_BYTES, &len));
    print("paper_stream", stream, len);
    OK(tpca_paper_decode(&model, stream, len, ALL(room), &small));
    print("paper_picture", picture, DIGITS_WIDTH * DIGITS_HEIGHT);
    OK(tpca_paper_packets_begin(&packets, &model, stream, len, &options));
    OK(tpca_packets_next(&packets, ALL(packet), &len));
    print("paper_packet", packet, len);

    OK(tpca_paper_features(&model, &corner, ALL(room), ALL(features), &len));
    print("paper_features", features, len * sizeof *features);
    memset(picture, 0, sizeof picture);
    OK(tpca_paper_reconstruct(&model, features, len, &small));
    print("paper_reconstruction", picture, DIGITS_WIDTH * DIGITS_HEIGHT);
}

static void errors(const tpca_model *model) {
    tpca_model other = {{0}};
    tpca_strips encoder;
    tpca_frame wrong = frame;
    size_t len, needed;

#define ENCODE(model, frame, quality, scratch_len, capacity) \
    tpca_encode(model, frame, quality, scratch, scratch_len, stream, capacity, &len)
    assert(ENCODE(NULL, &frame, 50, sizeof scratch, 999) == TPCA_ERROR_ARGUMENT);
    assert(ENCODE(&other, &frame, 50, sizeof scratch, 999) == TPCA_ERROR_ARGUMENT);
    assert(ENCODE(model, NULL, 50, sizeof scratch, 999) == TPCA_ERROR_ARGUMENT);
    assert(ENCODE(model, &frame, 101, sizeof scratch, 999) == TPCA_ERROR_QUALITY);
    assert(ENCODE(model, &frame, 50, 1, 999) == TPCA_ERROR_SCRATCH_TOO_SMALL);
    wrong.height--;
    assert(ENCODE(model, &wrong, 50, sizeof scratch, 999) == TPCA_ERROR_FRAME_SIZE);
    wrong.len = 10;
    assert(ENCODE(model, &wrong, 50, sizeof scratch, 999) == TPCA_ERROR_FRAME_TOO_SHORT);
    wrong.format = 0;
    assert(ENCODE(model, &wrong, 50, sizeof scratch, 999) == TPCA_ERROR_ARGUMENT);

    assert(ENCODE(model, &frame, 50, sizeof scratch, 2) == TPCA_ERROR_OUTPUT_TOO_SMALL);
    needed = len;
    OK(ENCODE(model, &frame, 50, sizeof scratch, needed));
    stream[1] ^= 1;
    const tpca_status damaged = tpca_decode(model, stream, len, ALL(scratch), &canvas, NULL);
    assert(strstr(tpca_status_message(damaged), "the stream is damaged") != NULL);
    assert(strcmp(tpca_status_message(-5), "unknown status") == 0);

    assert(tpca_strips_begin(&encoder, model, size, 50, ALL(scratch)) ==
           TPCA_ERROR_NOT_A_STRIP_MODEL);
    assert(tpca_strips_push(&encoder, &frame, ALL(stream), &len) == TPCA_ERROR_ARGUMENT);

    // A failed open leaves no earlier model behind.
    OK(tpca_open(&other, ALL(meter_model)));
    assert(tpca_open(&other, meter_model, 100) == TPCA_ERROR_DAMAGED_MODEL);
    assert(tpca_scratch_bytes(&other, size) == 0);
    assert(tpca_open(&other, ALL(digits_model)) == TPCA_ERROR_MODEL_KIND);
    assert(tpca_open(&other, ALL(pixels)) == TPCA_ERROR_NOT_A_MODEL);
}

// With no argument, this keeps to the meter's model.
int main(int argc, char **argv) {
    (void)argv;
    TIMER[RELOAD] = TIMER[VALUE] = UINT32_MAX;
    TIMER[CTRL] = 1;

    FILE *sensor = fopen("frames.raw", "rb");
    if (sensor == NULL || fread(pixels, sizeof pixels, 1, sensor) != 1 || fclose(sensor) != 0) {
        return 1;
    }
    tpca_model model;
    OK(tpca_open(&model, ALL(meter_model)));
    whole_frames(&model);
    if (argc > 1) {
        strips();
        paper();
        errors(&model);
    }
    return 0;
}
