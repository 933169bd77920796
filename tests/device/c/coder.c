// Codes the frame in `frame.raw` with the model in `model.tpcm`, in each way that the model allows,
// and saves each result for the test to compare with the host's. `shape.raw` has four numbers of 16
// bits: the frame's width, height and format, and whether to forbid unaligned access to it.

#include <string.h>

#include "machine.h"

#define FRAME_BYTES (1 << 18)

static struct {
    uint8_t pixels[FRAME_BYTES], picture[FRAME_BYTES];
} sdram __attribute__((aligned(2 * FRAME_BYTES)));
static uint8_t model_bytes[1 << 19] __attribute__((aligned(4)));
static uint8_t scratch[1 << 14], stream[1 << 16], blocks[1 << 16], air[1 << 17];
static uint8_t packed[FRAME_BYTES];
static size_t row_bytes;
static tpca_frame frame;
static tpca_frame_mut canvas;
static const tpca_packet_options options = {.size = 51, .counter = 7, .repair = 2};

static tpca_assembler assembler;

// Returns the packet at `*at` in the air, and moves on. The second packet is lost.
static const uint8_t *receive(size_t *at, size_t *len) {
    if (*at == 0) {
        OK(tpca_assembler_begin(&assembler, ALL(blocks)));
    } else if (*at == 1u + air[0]) {
        *at += 1u + air[*at];
    }
    const uint8_t *const packet = air + *at + 1;
    *len = air[*at];
    *at += 1 + *len;
    assert(*len > 0);
    return packet;
}

// Saves the picture without the gaps between its rows, and clears it.
static void save_picture(const char *name) {
    const volatile uint8_t *const picture = sdram.picture;
    for (size_t i = 0; i < row_bytes * canvas.height; i++) {
        packed[i] = picture[i / row_bytes * canvas.stride + i % row_bytes];
    }
    save(name, packed, row_bytes * canvas.height);
    memset(sdram.picture, 0, canvas.len);
}

// Saves the packets one after another, each after a byte with its length.
static void send(tpca_packets *packets) {
    size_t used = 0, len;
    do {
        OK(tpca_packets_next(packets, air + used + 1, options.size, &len));
        air[used] = (uint8_t)len;
        used += 1 + len;
    } while (len > 0);
    save("packets", air, used - 1);
}

static void paste(void *context, uint16_t x, uint16_t y, const tpca_frame *block) {
    const size_t row = block->len / block->height, pixel = row / block->width;
    for (size_t i = 0; i < block->len; i++) {
        ((uint8_t *)context)[(y + i / row) * canvas.stride + x * pixel + i % row] = block->pixels[i];
    }
}

static void strips(tpca_strips *encoder, const char *name) {
    size_t len, total = 0;
    for (size_t y = 0; y < frame.height; y += 8, total += len) {
        tpca_frame strip = frame;
        strip.pixels += y * frame.stride;
        strip.len -= y * frame.stride;
        strip.height = (uint16_t)(frame.height - y < 8 ? frame.height - y : 8);
        OK(tpca_strips_push(encoder, &strip, stream + total, sizeof stream - total, &len));
    }
    save(name, stream, total);
}

// Remembers the frame, if the model can, and then encodes it against itself within a tighter bound.
static void remember(const tpca_model *model, tpca_size size) {
    static uint8_t ram[2 * (FRAME_BYTES + 256)] = {0};
    const tpca_memory_options memory = {.size = size, .pictures = 1, .interval = 9, .refresh = 99};
    tpca_storage storage = {.bytes = ram, .len = tpca_storage_bytes(&memory, 1)};
    tpca_camera camera;
    tpca_encoded encoded;
    size_t len;
    const tpca_status opened = tpca_camera_open(&camera, model, &memory, &storage);
    if (opened == TPCA_ERROR_MODEL_WITHOUT_MEMORY) {
        return;
    }
    OK(opened);
    for (uint16_t now = 0; now < 20; now += 10) {
        start_measuring();
        OK(tpca_camera_encode(&camera, &frame, 330 + now, now, ALL(scratch), ALL(stream), &len,
                              &encoded));
        stop_measuring("remember");
        assert(encoded.is_offered && encoded.fidelity == TPCA_AS_ASKED);
        OK(tpca_camera_delivered(&camera));
        assert(tpca_camera_pictures(&camera) == 1);
    }
    save("remembered", stream, len);
    OK(tpca_camera_forget(&camera));
    assert(tpca_camera_pictures(&camera) == 0);
}

static void codec(const tpca_model *model) {
    static int32_t features[256];
    tpca_packets packets;
    tpca_report report;
    tpca_size size;
    size_t len, count;

    start_measuring();
    OK(tpca_encode(model, &frame, TPCA_DEFAULT_QUALITY, ALL(scratch), ALL(stream), &len));
    stop_measuring("encode");
    save("stream", stream, len);

    start_measuring();
    OK(tpca_decode(model, stream, len, ALL(scratch), &canvas, &report));
    stop_measuring("decode");
    save_picture("picture");
    assert(report.quality == TPCA_DEFAULT_QUALITY);

    OK(tpca_decode_with(model, stream, len, ALL(scratch), canvas.format, paste, sdram.picture, 0));
    save_picture("tiles");

    start_measuring();
    OK(tpca_packets_begin(&packets, model, stream, len, &options, ALL(scratch), ALL(blocks), NULL));
    stop_measuring("cut");
    send(&packets);

    memset(stream, 0, len);
    len = 0;
    start_measuring();
    for (size_t at = 0; len == 0;) {
        const uint8_t *const packet = receive(&at, &count);
        OK(tpca_assemble(&assembler, model, packet, count, ALL(scratch), ALL(stream), &len));
    }
    stop_measuring("assemble");
    save("assembled", stream, len);

    OK(tpca_stream_size(model, stream, len, &size));
    assert(size.width == frame.width && size.height == frame.height);
    start_measuring();
    OK(tpca_encode_to_fit(model, &frame, ALL(scratch), stream, 2 * len, &len));
    stop_measuring("fit");
    save("fitted", stream, len);
    if (tpca_features(model, &frame, ALL(features), &count) == TPCA_OK) {
        save("features", features, count * sizeof *features);
    }

    start_measuring();
    OK(tpca_encode_within(model, &frame, 330, ALL(scratch), ALL(stream), &len));
    stop_measuring("within");
    save("bounded", stream, len);
    remember(model, size);

    tpca_strips encoder;
    if (tpca_strips_begin(&encoder, model, size, TPCA_DEFAULT_QUALITY, ALL(scratch)) == TPCA_OK) {
        strips(&encoder, "strips");
        OK(tpca_strips_begin_within(&encoder, model, size, 330, ALL(scratch)));
        strips(&encoder, "bounded-strips");
    }
}

static void paper(const tpca_paper_model *model) {
    static float room[1 << 14], features[1 << 12];
    tpca_packets packets;
    size_t len;

    start_measuring();
    OK(tpca_paper_encode(model, &frame, ALL(room), ALL(stream), &len));
    stop_measuring("encode");
    save("stream", stream, len);

    start_measuring();
    OK(tpca_paper_decode(model, stream, len, ALL(room), &canvas));
    stop_measuring("decode");
    save_picture("picture");

    OK(tpca_paper_packets_begin(&packets, model, stream, len, &options));
    send(&packets);

    memset(stream, 0, len);
    len = 0;
    for (size_t at = 0, count; len == 0;) {
        const uint8_t *const packet = receive(&at, &count);
        OK(tpca_paper_assemble(&assembler, model, packet, count, ALL(stream), &len));
    }
    save("assembled", stream, len);

    OK(tpca_paper_features(model, &frame, ALL(room), ALL(features), &len));
    save("features", features, len * sizeof *features);
    OK(tpca_paper_reconstruct(model, features, len, &canvas));
    save_picture("reconstruction");
}

int main(void) {
    uint16_t shape[4];
    load("shape.raw", shape, sizeof shape);
    row_bytes = load("frame.raw", ALL(packed)) / shape[1];
    const size_t stride = (row_bytes + 3) / 4 * 4, len = stride * shape[1];
    for (size_t y = 0; y < shape[1]; y++) {
        memcpy(sdram.pixels + y * stride, packed + y * row_bytes, row_bytes);
    }
    const tpca_format format = (tpca_format)shape[2];
    frame = (tpca_frame){sdram.pixels, len, format, shape[0], shape[1], stride};
    canvas = (tpca_frame_mut){sdram.picture, len, format, shape[0], shape[1], stride};

    tpca_model model;
    tpca_paper_model paper_model;
    const size_t model_len = load("model.tpcm", ALL(model_bytes));
    if (shape[3] != 0) {
        forbid_unaligned_access(&sdram, sizeof sdram);
    }
    if (tpca_paper_open(&paper_model, model_bytes, model_len) == TPCA_OK) {
        paper(&paper_model);
    } else {
        OK(tpca_open(&model, model_bytes, model_len));
        codec(&model);
    }
    return 0;
}
