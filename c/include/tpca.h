// tpca: image compression for microcontrollers that learns its scene.
//
// Nothing here allocates, keeps global state or panics. An open model is only read, so threads
// and interrupts may share it, each with a scratch buffer of its own.
//
// A pointer is valid for the length that goes with it. NULL is refused with TPCA_ERROR_ARGUMENT,
// except for an empty buffer and where a function says so. The buffers of one call must not
// overlap, and need no alignment beyond their type's. A frame whose address and stride are multiples
// of 4 is only accessed at aligned addresses, so it may be in SDRAM that faults on any other.
//
// A struct that holds only `opaque` must start zeroed: make it static, or initialise it with {0}.
// It is then refused until it has been opened or begun.
//
// Names and status numbers follow semantic versioning. The structs that hold only `opaque` may grow,
// so compile with the header of the library that you link.

#ifndef TPCA_H
#define TPCA_H

// Generated from the library's source by scripts/record; do not edit.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The size of the longest answer.
#define TPCA_ANSWER_BYTES 9

// The quality that `tpca encode` uses by default.
#define TPCA_DEFAULT_QUALITY 55

// The usual bound on every tile: 31 dB. A bound is in tenths of a dB, from 200 to 450.
#define TPCA_DEFAULT_WORST_TILE 310

// What a function returns. It is 32 bits wide, whatever the compiler's size of an enum.
enum tpca_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Success.
  TPCA_OK = 0,
  // A pointer is NULL, a format is unknown, a model is not open, or features are too few.
  TPCA_ERROR_ARGUMENT = 1,
  // A side of the picture is 0, or over 8192.
  TPCA_ERROR_DIMENSIONS = 2,
  // The stride is less than a row.
  TPCA_ERROR_STRIDE = 3,
  // The pixel buffer is too short for the frame.
  TPCA_ERROR_FRAME_TOO_SHORT = 4,
  // Pictures cannot be written as YUV or Bayer.
  TPCA_ERROR_OUTPUT_FORMAT = 5,
  // The frame or strip is not of the size that the model, the stream or the memory has.
  TPCA_ERROR_FRAME_SIZE = 6,
  // The quality is over 100.
  TPCA_ERROR_QUALITY = 7,
  // The scratch buffer is too small.
  TPCA_ERROR_SCRATCH_TOO_SMALL = 8,
  // The output buffer is too small. `*len` is set to a size that would do.
  TPCA_ERROR_OUTPUT_TOO_SMALL = 9,
  // The bytes do not begin as a model does.
  TPCA_ERROR_NOT_A_MODEL = 10,
  // The model is for another version of tpca.
  TPCA_ERROR_VERSION = 11,
  // The model is damaged or cut short.
  TPCA_ERROR_DAMAGED_MODEL = 12,
  // A paper model was opened as a codec model, or the reverse.
  TPCA_ERROR_MODEL_KIND = 13,
  // The model needs a part that the library was built without.
  TPCA_ERROR_UNSUPPORTED_MODEL = 14,
  // The model needs whole frames.
  TPCA_ERROR_NOT_A_STRIP_MODEL = 15,
  // The stream is damaged or cut short, or was made with another model.
  TPCA_ERROR_DAMAGED_STREAM = 16,
  // The packet would be too small to carry anything.
  TPCA_ERROR_PACKET_TOO_SMALL = 17,
  // The picture takes more packets than can be numbered.
  TPCA_ERROR_TOO_MANY_PACKETS = 18,
  // The packet is damaged, or was made with another model.
  TPCA_ERROR_DAMAGED_PACKET = 19,
  // The picture is too large for the assembler's buffer.
  TPCA_ERROR_ASSEMBLER_FULL = 20,
  // The model cannot use remembered pictures, or `TPCA_PARTS` lacks 256.
  TPCA_ERROR_MODEL_WITHOUT_MEMORY = 21,
  // The number of pictures to remember is not 1 to 8.
  TPCA_ERROR_MEMORY_PICTURES = 22,
  // The stream needs the camera's earlier pictures.
  TPCA_ERROR_MEMORY_MISSING = 23,
  // The memory's storage has less than `tpca_storage_bytes`.
  TPCA_ERROR_STORAGE_TOO_SMALL = 24,
  // The memory's storage could not be erased or written.
  TPCA_ERROR_STORAGE_FAILED = 25,
  // The frame has 16-bit samples, and the model has no range for them.
  TPCA_ERROR_NO_RANGE = 26,
  // The bound on each tile is not 200 to 450 tenths of a dB.
  TPCA_ERROR_WORST_TILE = 27,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tpca_status tpca_status;
#else
typedef int32_t tpca_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How true a picture is. It is 32 bits wide.
enum tpca_fidelity
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Every tile is within the bound that was asked for.
  TPCA_AS_ASKED = 0,
  // Every tile is within 28 dB.
  TPCA_FLOOR = 1,
  // The picture is coarse. It was not predicted, so it shows nothing that is not there.
  TPCA_BLURRED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tpca_fidelity tpca_fidelity;
#else
typedef int32_t tpca_fidelity;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Packets that are waiting for the rest of their picture.
typedef struct tpca_assembler {
  size_t opaque[8];
} tpca_assembler;

// An open codec model.
typedef struct tpca_model {
  size_t opaque[48];
} tpca_model;

// An open paper model.
typedef struct tpca_paper_model {
  size_t opaque[20];
} tpca_paper_model;

// The size of a picture.
typedef struct tpca_size {
  // Pixels across.
  uint16_t width;
  // Pixels down.
  uint16_t height;
  // Whether it has three channels and not one.
  bool colour;
} tpca_size;

// What a camera remembers, and when. Times are in seconds.
typedef struct tpca_memory_options {
  // The size of the camera's frames: `tpca_model_size`, if the model has one.
  struct tpca_size size;
  // How many pictures to keep, from 1 to 8. More than 4 save little.
  uint8_t pictures;
  // The most answers to ask for in a day: 10 suits LoRaWAN. If it is 0, there are no answers, and
  // you call `tpca_camera_delivered` instead.
  uint16_t downlinks_a_day;
  // With answers: after this many unanswered offers, pictures use no memory until one is answered.
  uint8_t patience;
  // Without answers: the time between remembered pictures.
  uint32_t interval;
  // Without answers: the time between pictures that use no memory. After a remembered picture is
  // lost, none decodes until then.
  uint32_t refresh;
} tpca_memory_options;

// A model, and the pictures that the receiver is known to have.
typedef struct tpca_camera {
  uint64_t opaque[36];
} tpca_camera;

// Erases whole pages of flash to 0xff, and returns whether that succeeded.
typedef bool (*tpca_erase)(void *context, uint32_t offset, uint32_t len);

// Writes 64 erased bytes of flash, and returns whether that succeeded. `offset` is a multiple of
// 64, and `bytes` is aligned to 8.
typedef bool (*tpca_write)(void *context, uint32_t offset, const uint8_t *bytes, uint32_t len);

// Where a camera keeps its whole state: RAM, or memory-mapped NOR flash. It may hold anything at
// first. For RAM, set only `bytes` and `len`. The callbacks' offsets count from `bytes`, which has to
// show their result when they return, so they flush any cache.
typedef struct tpca_storage {
  // The RAM, or the address at which a page of the flash is mapped.
  uint8_t *bytes;
  // At least `tpca_storage_bytes`. Flash lasts longer if it is given more.
  size_t len;
  // The unit in which the flash is erased.
  size_t page_bytes;
  // Erases the flash.
  tpca_erase erase;
  // Writes the flash.
  tpca_write write;
  // What the callbacks are given.
  void *context;
} tpca_storage;

// The layout of pixels in memory: one of `TPCA_GREY` to `TPCA_GREY16_BE`.
typedef uint8_t tpca_format;

// Pixels to read. For a window of a larger frame, point at its corner and give the frame's stride.
typedef struct tpca_frame {
  // The first pixel. For YUV, the first of a pair.
  const uint8_t *pixels;
  // The bytes that the buffer has from there on.
  size_t len;
  // The layout of a pixel.
  tpca_format format;
  // Pixels across.
  uint16_t width;
  // Pixels down.
  uint16_t height;
  // The bytes from one row to the next, or 0 if there is no gap.
  size_t stride;
} tpca_frame;

// What `tpca_camera_encode` made of a frame. Its stream can be sent in every case.
typedef struct tpca_encoded {
  // How true the picture is.
  tpca_fidelity fidelity;
  // Whether it is offered to be remembered, and so is worth some repair packets.
  bool is_offered;
  // Whether it would have been offered, but the storage could not be written.
  bool storage_failed;
} tpca_encoded;

// A picture that is being sent.
typedef struct tpca_packets {
  size_t opaque[32];
} tpca_packets;

// How to send a picture.
typedef struct tpca_packet_options {
  // The payload that the radio allows now: 11 or more.
  size_t size;
  // The picture's number. It may wrap, or restart after a reset.
  uint8_t counter;
  // How many packets to add against loss. Each makes up for any one that is lost.
  uint16_t repair;
  // Whether `repair` is a percentage of the picture's own packets, and not a count.
  bool repair_is_percent;
} tpca_packet_options;

// Pixels to write. The fields are those of `tpca_frame`.
typedef struct tpca_frame_mut {
  uint8_t *pixels;
  size_t len;
  tpca_format format;
  uint16_t width;
  uint16_t height;
  size_t stride;
} tpca_frame_mut;

// What the decoder learned of a stream.
typedef struct tpca_report {
  // The quality that it was encoded at.
  uint8_t quality;
  // How well the model still fits, from 0 to 100. If it stays under 50, train again. It is -1
  // for the built-in model.
  int8_t fit;
} tpca_report;

// Takes a rectangle of decoded pixels, whose top left corner is at (`x`, `y`). Its rows follow one
// another without a gap, and last until this returns.
typedef void (*tpca_draw)(void *context, uint16_t x, uint16_t y, const struct tpca_frame *pixels);

// A picture that is being encoded in strips.
typedef struct tpca_strips {
  size_t opaque[32];
} tpca_strips;

// One byte.
#define TPCA_GREY 1

// RGB565 with the high byte first, as the OV2640 and most SPI displays have it.
#define TPCA_RGB565_BE 2

// RGB565 as a little-endian `uint16_t`.
#define TPCA_RGB565_LE 3

// Red, green, blue.
#define TPCA_RGB888 4

// Blue, green, red.
#define TPCA_BGR888 5

// Y U Y V for each two pixels, in full-range BT.601. Input only.
#define TPCA_YUYV 6

// U Y V Y for each two pixels, in full-range BT.601. Input only.
#define TPCA_UYVY 7

// As `TPCA_YUYV`, in limited range: black is 16 and white 235. Input only.
#define TPCA_YUYV_LIMITED 8

// As `TPCA_UYVY`, in limited range. Input only.
#define TPCA_UYVY_LIMITED 9

// The rows of Y, then half as many of U V, in full range. Input only, and never a window.
#define TPCA_NV12 10

// As `TPCA_NV12`, in limited range.
#define TPCA_NV12_LIMITED 11

// 8-bit Bayer, with R G above G B. Input only.
#define TPCA_BAYER_RGGB 12

// 8-bit Bayer, with G R above B G. Input only.
#define TPCA_BAYER_GRBG 13

// 8-bit Bayer, with G B above R G. Input only.
#define TPCA_BAYER_GBRG 14

// 8-bit Bayer, with B G above G R. Input only.
#define TPCA_BAYER_BGGR 15

// A little-endian 16-bit count, for a model that was trained with a range.
#define TPCA_GREY16_LE 16

// A big-endian 16-bit count, as a FLIR Lepton sends it.
#define TPCA_GREY16_BE 17

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Starts with no packets. They are kept in `buffer`, which must last as long as `assembler` is used.
// Three times the bytes of a picture's packets is enough.
tpca_status tpca_assembler_begin(struct tpca_assembler *assembler,
                                 uint8_t *buffer,
                                 size_t buffer_len);

// Takes a packet. If that makes a picture whole, this writes its stream and sets `*len` to its
// length, and otherwise to 0. Packets may come in any order, twice, damaged or mixed with another
// picture's, and repair packets make up for lost ones. A stream that is one packet is written each
// time that it arrives. A picture that uses a camera's memory is refused.
tpca_status tpca_assemble(struct tpca_assembler *assembler,
                          const struct tpca_model *model,
                          const uint8_t *packet,
                          size_t packet_len,
                          uint8_t *scratch,
                          size_t scratch_len,
                          uint8_t *out,
                          size_t capacity,
                          size_t *len);

// As `tpca_assemble`, for a paper model.
tpca_status tpca_paper_assemble(struct tpca_assembler *assembler,
                                const struct tpca_paper_model *model,
                                const uint8_t *packet,
                                size_t packet_len,
                                uint8_t *out,
                                size_t capacity,
                                size_t *len);

// The least storage that will do, or 0 if `options` is NULL. `page_bytes` is 1 for RAM.
size_t tpca_storage_bytes(const struct tpca_memory_options *options, size_t page_bytes);

// Takes up the memory that `storage` holds, or an empty one if it holds none that is sound. Call it
// again after each deep sleep. `model` and `storage` must stay where they are while `camera` is used.
tpca_status tpca_camera_open(struct tpca_camera *camera,
                             const struct tpca_model *model,
                             const struct tpca_memory_options *options,
                             struct tpca_storage *storage);

// How many pictures are remembered, or 0 if the camera is not open.
size_t tpca_camera_pictures(const struct tpca_camera *camera);

// As `tpca_encode_or_blur`, against the memory. If it is time to offer a picture, this also stores
// it. `now` is in seconds, on any clock that runs while the camera sleeps. `encoded` may be NULL.
tpca_status tpca_camera_encode(struct tpca_camera *camera,
                               const struct tpca_frame *frame,
                               uint16_t worst_tile,
                               uint32_t now,
                               uint8_t *scratch,
                               size_t scratch_len,
                               uint8_t *out,
                               size_t capacity,
                               size_t *len,
                               struct tpca_encoded *encoded);

// As `tpca_packets_begin`, for the camera's latest stream. Call it before you pass on the next
// answer, which may then come between the packets.
tpca_status tpca_camera_packets_begin(struct tpca_packets *packets,
                                      const struct tpca_camera *camera,
                                      const uint8_t *stream,
                                      size_t stream_len,
                                      const struct tpca_packet_options *options,
                                      uint8_t *scratch,
                                      size_t scratch_len,
                                      uint8_t *blocks,
                                      size_t blocks_len,
                                      size_t *needed);

// Acts on a downlink. It may be late, repeated, empty or meant for something else.
tpca_status tpca_camera_answer(struct tpca_camera *camera,
                               const uint8_t *downlink,
                               size_t downlink_len);

// On a link with no answers, takes the picture on offer to have arrived. Call it after each picture.
tpca_status tpca_camera_delivered(struct tpca_camera *camera);

// Empties the memory, so that the next picture needs none.
tpca_status tpca_camera_forget(struct tpca_camera *camera);

// Checks the model that `bytes` begins with: an exported array, or a flash partition. The bytes
// are not copied, and must last as long as `model` is used.
tpca_status tpca_open(struct tpca_model *model, const uint8_t *bytes, size_t bytes_len);

// Opens the built-in model for a camera that has no trained one yet. It takes frames of any size.
tpca_status tpca_open_day_one(struct tpca_model *model);

// The size of the model's frames. It is all zeros if the model takes any size, or is not open.
struct tpca_size tpca_model_size(const struct tpca_model *model);

// The scratch that any call needs for a picture of this size, or 0 if the model is not open.
size_t tpca_scratch_bytes(const struct tpca_model *model, struct tpca_size size);

// A length that no stream of a picture of this size exceeds, or 0 if the model is not open.
size_t tpca_max_stream_bytes(const struct tpca_model *model, struct tpca_size size);

// Encodes a frame at a quality from 0 to 100, and sets `*len` to the stream's length.
tpca_status tpca_encode(const struct tpca_model *model,
                        const struct tpca_frame *frame,
                        uint8_t quality,
                        uint8_t *scratch,
                        size_t scratch_len,
                        uint8_t *out,
                        size_t capacity,
                        size_t *len);

// As `tpca_encode`, so that no 8x8 tile has a PSNR under `worst_tile` tenths of a dB.
tpca_status tpca_encode_within(const struct tpca_model *model,
                               const struct tpca_frame *frame,
                               uint16_t worst_tile,
                               uint8_t *scratch,
                               size_t scratch_len,
                               uint8_t *out,
                               size_t capacity,
                               size_t *len);

// As `tpca_encode_within` if that fits `capacity`, and otherwise within 28 dB. A frame that is too
// large even for that comes out plainly blurred, and never stale. `fidelity` may be NULL.
tpca_status tpca_encode_or_blur(const struct tpca_model *model,
                                const struct tpca_frame *frame,
                                uint16_t worst_tile,
                                uint8_t *scratch,
                                size_t scratch_len,
                                uint8_t *out,
                                size_t capacity,
                                size_t *len,
                                tpca_fidelity *fidelity);

// Encodes a frame at the finest quality that fits `capacity`, which takes several times as long as
// `tpca_encode`. A change in the scene is never dropped to fit: that is an error instead.
tpca_status tpca_encode_to_fit(const struct tpca_model *model,
                               const struct tpca_frame *frame,
                               uint8_t *scratch,
                               size_t scratch_len,
                               uint8_t *out,
                               size_t capacity,
                               size_t *len);

// Writes a frame's features, and sets `*len` to their number.
tpca_status tpca_features(const struct tpca_model *model,
                          const struct tpca_frame *frame,
                          int32_t *out,
                          size_t capacity,
                          size_t *len);

// Checks a stream, and sets `*size` to its picture's size. `size` may be NULL.
tpca_status tpca_stream_size(const struct tpca_model *model,
                             const uint8_t *stream,
                             size_t stream_len,
                             struct tpca_size *size);

// Decodes a stream into `picture`, which is untouched on an error. `report` may be NULL.
tpca_status tpca_decode(const struct tpca_model *model,
                        const uint8_t *stream,
                        size_t stream_len,
                        uint8_t *scratch,
                        size_t scratch_len,
                        const struct tpca_frame_mut *picture,
                        struct tpca_report *report);

// Decodes a stream with no frame buffer. `draw` is given each pixel once, in rectangles of at most
// 8x8, and is never called on an error. `context` and `report` may be NULL.
tpca_status tpca_decode_with(const struct tpca_model *model,
                             const uint8_t *stream,
                             size_t stream_len,
                             uint8_t *scratch,
                             size_t scratch_len,
                             tpca_format format,
                             tpca_draw draw,
                             void *context,
                             struct tpca_report *report);

// As `tpca_encode_to_fit`, but it is the stream's packets, repair and all, that take no more than
// `capacity`. Blocks of that size are then enough for `tpca_packets_begin`.
tpca_status tpca_encode_to_fit_packets(const struct tpca_model *model,
                                       const struct tpca_frame *frame,
                                       const struct tpca_packet_options *options,
                                       uint8_t *scratch,
                                       size_t scratch_len,
                                       uint8_t *out,
                                       size_t capacity,
                                       size_t *len);

// Prepares a stream for the radio. `stream` and `blocks`, which holds the picture while it is
// sent, must last until the last packet. If `blocks` is too small, `*needed` is set to a size that
// would do; `needed` may be NULL.
tpca_status tpca_packets_begin(struct tpca_packets *packets,
                               const struct tpca_model *model,
                               const uint8_t *stream,
                               size_t stream_len,
                               const struct tpca_packet_options *options,
                               uint8_t *scratch,
                               size_t scratch_len,
                               uint8_t *blocks,
                               size_t blocks_len,
                               size_t *needed);

// As `tpca_packets_begin`, for the stream of a paper model.
tpca_status tpca_paper_packets_begin(struct tpca_packets *packets,
                                     const struct tpca_paper_model *model,
                                     const uint8_t *stream,
                                     size_t stream_len,
                                     const struct tpca_packet_options *options);

// Writes the next packet, of at most the `capacity` that the radio allows now, and sets `*len` to
// its length. After the last packet, `*len` is 0.
//
// A `capacity` under 11 gives `TPCA_ERROR_PACKET_TOO_SMALL`, and loses nothing: send an empty
// message, which makes room on LoRaWAN, and call again.
tpca_status tpca_packets_next(struct tpca_packets *packets,
                              uint8_t *out,
                              size_t capacity,
                              size_t *len);

// As `tpca_open`, for a model that was trained with `--method paper`.
tpca_status tpca_paper_open(struct tpca_paper_model *model, const uint8_t *bytes, size_t bytes_len);

// The floats of scratch that any call needs, or 0 if the model is not open.
size_t tpca_paper_scratch_len(const struct tpca_paper_model *model);

// Writes a frame's features, and sets `*len` to their number.
tpca_status tpca_paper_features(const struct tpca_paper_model *model,
                                const struct tpca_frame *frame,
                                float *scratch,
                                size_t scratch_len,
                                float *out,
                                size_t capacity,
                                size_t *len);

// Draws the picture that `features` stand for.
tpca_status tpca_paper_reconstruct(const struct tpca_paper_model *model,
                                   const float *features,
                                   size_t features_len,
                                   const struct tpca_frame_mut *picture);

// Writes a frame's features as a stream, and sets `*len` to its length.
tpca_status tpca_paper_encode(const struct tpca_paper_model *model,
                              const struct tpca_frame *frame,
                              float *scratch,
                              size_t scratch_len,
                              uint8_t *out,
                              size_t capacity,
                              size_t *len);

// Decodes a stream into `picture`.
tpca_status tpca_paper_decode(const struct tpca_paper_model *model,
                              const uint8_t *stream,
                              size_t stream_len,
                              float *scratch,
                              size_t scratch_len,
                              const struct tpca_frame_mut *picture);

// What a `tpca_status` means, as a constant string.
const char *tpca_status_message(int32_t status);

// Starts a picture of the whole size `size`. The model is the built-in one, or was trained with
// `--strips`. `model` and `scratch` must stay where they are until the last strip.
tpca_status tpca_strips_begin(struct tpca_strips *strips,
                              const struct tpca_model *model,
                              struct tpca_size size,
                              uint8_t quality,
                              uint8_t *scratch,
                              size_t scratch_len);

// As `tpca_strips_begin`, with the bound of `tpca_encode_within`.
tpca_status tpca_strips_begin_within(struct tpca_strips *strips,
                                     const struct tpca_model *model,
                                     struct tpca_size size,
                                     uint16_t worst_tile,
                                     uint8_t *scratch,
                                     size_t scratch_len);

// Encodes the next eight rows, or fewer at the bottom, and sets `*len` to the number of bytes that
// are ready. Together they are the stream of `tpca_encode`. After an error, push the strip again.
tpca_status tpca_strips_push(struct tpca_strips *strips,
                             const struct tpca_frame *strip,
                             uint8_t *out,
                             size_t capacity,
                             size_t *len);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TPCA_H */
