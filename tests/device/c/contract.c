// Asserts what the header and exported models promise: sizes, errors, and calls that overlap.

#include <string.h>

#include "any.h"
#include "digits.h"
#include "machine.h"
#include "meter.h"

static uint8_t pixels[METER_WIDTH * METER_HEIGHT], picture[sizeof pixels];
static uint8_t scratch[METER_SCRATCH_BYTES], stream[METER_MAX_STREAM_BYTES];
static const tpca_frame frame = {ALL(pixels), TPCA_GREY, METER_WIDTH, METER_HEIGHT, 0};
static const tpca_frame_mut canvas = {ALL(picture), TPCA_GREY, METER_WIDTH, METER_HEIGHT, 0};
static const tpca_size size = {METER_WIDTH, METER_HEIGHT, false};

static void sizes(const tpca_model *model) {
    assert(tpca_scratch_bytes(model, tpca_model_size(model)) == METER_SCRATCH_BYTES);
    assert(tpca_max_stream_bytes(model, size) == METER_MAX_STREAM_BYTES);

    tpca_model any;
    OK(tpca_open(&any, ALL(any_model)));
    for (uint16_t width = 1; width <= 8192; width++) {
        const tpca_size grey = {width, 8192, false}, colour = {width, 8192, true};
        assert(tpca_scratch_bytes(&any, grey) <= (size_t)ANY_GREY_SCRATCH_BYTES(width));
        assert(tpca_scratch_bytes(&any, colour) <= (size_t)ANY_COLOUR_SCRATCH_BYTES(width));
    }

    tpca_paper_model paper;
    OK(tpca_paper_open(&paper, ALL(digits_model)));
    assert(tpca_paper_scratch_len(&paper) == DIGITS_SCRATCH_LEN);
}

// Encodes in the middle of a decode, as another task might, and checks the results of both.
static void interrupt(void *model, uint16_t x, uint16_t y, const tpca_frame *block) {
    static uint8_t own_scratch[sizeof scratch], own_stream[sizeof stream];
    size_t len;
    if (x == y) {
        OK(tpca_encode(model, &frame, 50, ALL(own_scratch), ALL(own_stream), &len));
        assert(memcmp(own_stream, stream, len) == 0);
    }
    assert(memcmp(block->pixels, picture + y * METER_WIDTH + x, block->width) == 0);
}

static void overlapping_calls(tpca_model *model) {
    size_t len;
    OK(tpca_encode(model, &frame, 50, ALL(scratch), ALL(stream), &len));
    OK(tpca_decode(model, stream, len, ALL(scratch), &canvas, NULL));
    OK(tpca_decode_with(model, stream, len, ALL(scratch), TPCA_GREY, interrupt, model, NULL));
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
    assert(tpca_encode_within(model, &frame, 31, ALL(scratch), ALL(stream), &len) ==
           TPCA_ERROR_WORST_TILE);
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

static bool refuse(void *context, uint32_t offset, uint32_t len) {
    (void)context, (void)offset, (void)len;
    return false;
}

static bool ignore(void *context, uint32_t offset, const uint8_t *bytes, uint32_t len) {
    (void)bytes;
    return !refuse(context, offset, len);
}

// Flash that fails costs the memory, and not the picture. So does a buffer that is too small.
static void failures_that_still_deliver(const tpca_model *model) {
    static const uint8_t flash[5 * 4096] = {0};
    tpca_memory_options memory = {.size = size, .pictures = 9, .downlinks_a_day = 10};
    tpca_storage storage = {(uint8_t *)flash, sizeof flash, 1024, refuse, NULL, NULL};
    tpca_camera camera;
    assert(tpca_camera_open(&camera, model, &memory, &storage) == TPCA_ERROR_ARGUMENT);
    storage.write = ignore;
    assert(tpca_camera_open(&camera, model, &memory, &storage) == TPCA_ERROR_MEMORY_PICTURES);
    memory.pictures = 2;
    assert(tpca_camera_open(&camera, model, &memory, &storage) == TPCA_ERROR_STORAGE_TOO_SMALL);
    assert(tpca_camera_answer(&camera, NULL, 0) == TPCA_ERROR_ARGUMENT);
    memory.pictures = 1;
    OK(tpca_camera_open(&camera, model, &memory, &storage));

    size_t len;
    tpca_encoded encoded;
    OK(tpca_camera_encode(&camera, &frame, 310, 0, ALL(scratch), ALL(stream), &len, &encoded));
    assert(encoded.storage_failed && !encoded.is_offered);

    tpca_fidelity fidelity;
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i] = (uint8_t)(i * i * 2654435761u >> 24);
    }
    OK(tpca_encode_or_blur(model, &frame, 310, ALL(scratch), stream, 500, &len, &fidelity));
    assert(fidelity == TPCA_BLURRED);
    OK(tpca_decode(model, stream, len, ALL(scratch), &canvas, NULL));
}

int main(void) {
    tpca_model model;
    load("frames.raw", ALL(pixels));
    OK(tpca_open(&model, ALL(meter_model)));
    sizes(&model);
    overlapping_calls(&model);
    errors(&model);
    failures_that_still_deliver(&model);
    return 0;
}
