// Uses the headers that version 1 exported, with buffers of the sizes that they state. It decodes
// each model's stored stream, prints `KIND HEX` of the pixels, and encodes those again.

#include <stdio.h>

#include "built-in/any.h"
#include "filter-and-bases/street.h"
#include "machine.h"
#include "paper/paper.h"
#include "pixels/digits.h"

static uint8_t stream[STREET_MAX_STREAM_BYTES], pixels[STREET_WIDTH * STREET_HEIGHT * 3];

static size_t read_stream(const char *kind) {
    char path[64];
    snprintf(path, sizeof path, "%s/usual.tpca", kind);
    return load(path, ALL(stream));
}

static void print_pixels(const char *kind, size_t len) {
    printf("%s ", kind);
    for (size_t i = 0; i < len; i++) {
        printf("%02x", pixels[i]);
    }
    printf("\n");
}

static void codec(const char *kind, const uint8_t *bytes, size_t bytes_len, uint8_t *scratch,
                  size_t scratch_len) {
    tpca_model model;
    tpca_size size;
    size_t len = read_stream(kind);
    OK(tpca_open(&model, bytes, bytes_len));
    OK(tpca_stream_size(&model, stream, len, &size));

    const uint8_t format = size.colour ? TPCA_RGB888 : TPCA_GREY;
    const tpca_frame_mut picture = {ALL(pixels), format, size.width, size.height, 0};
    OK(tpca_decode(&model, stream, len, scratch, scratch_len, &picture, NULL));
    print_pixels(kind, (size_t)size.width * size.height * (size.colour ? 3 : 1));

    const tpca_frame frame = {ALL(pixels), format, size.width, size.height, 0};
    OK(tpca_encode(&model, &frame, TPCA_DEFAULT_QUALITY, scratch, scratch_len, ALL(stream), &len));
}

static void paper(void) {
    static float scratch[PAPER_SCRATCH_LEN];
    const tpca_frame_mut picture = {ALL(pixels), TPCA_GREY, PAPER_WIDTH, PAPER_HEIGHT, 0};
    tpca_paper_model model;
    const size_t len = read_stream("paper");
    OK(tpca_paper_open(&model, ALL(paper_model)));
    OK(tpca_paper_decode(&model, stream, len, ALL(scratch), &picture));
    print_pixels("paper", PAPER_WIDTH * PAPER_HEIGHT);
}

int main(void) {
    static uint8_t any[ANY_GREY_SCRATCH_BYTES(53)];
    static uint8_t street[STREET_SCRATCH_BYTES], digits[DIGITS_SCRATCH_BYTES];
    codec("built-in", ALL(any_model), ALL(any));
    codec("filter-and-bases", ALL(street_model), ALL(street));
    codec("pixels", ALL(digits_model), ALL(digits));
    paper();
    return 0;
}
