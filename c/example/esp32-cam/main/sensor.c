// From the OV2640's JPEG to a frame, with the driver's own converter. Decoding a larger JPEG at a
// quarter of its size averages away its noise and its artefacts.

#include "board.h"
#include "esp_camera.h"
#include "img_converters.h"

#define WIDTH (640 / 4)
#define HEIGHT (480 / 4)
// The sensor's exposure and white balance settle over its first frames.
#define SETTLING_FRAMES 15

static const camera_config_t CONFIG = {
    .pin_pwdn = 32, .pin_reset = -1, .pin_xclk = 0, .pin_sccb_sda = 26, .pin_sccb_scl = 27,
    .pin_d0 = 5, .pin_d1 = 18, .pin_d2 = 19, .pin_d3 = 21,
    .pin_d4 = 36, .pin_d5 = 39, .pin_d6 = 34, .pin_d7 = 35,
    .pin_vsync = 25, .pin_href = 23, .pin_pclk = 22,
    .xclk_freq_hz = 20000000,
    .ledc_timer = LEDC_TIMER_0,
    .ledc_channel = LEDC_CHANNEL_0,
    .pixel_format = PIXFORMAT_JPEG,
    .frame_size = FRAMESIZE_VGA,
    .jpeg_quality = 10,
    .fb_count = 1,
    .fb_location = CAMERA_FB_IN_PSRAM,
    .grab_mode = CAMERA_GRAB_WHEN_EMPTY,
};

static uint16_t pixels[WIDTH * HEIGHT];

// The converter does not know how large `pixels` is, so the JPEG's size is checked first.
static bool convert(const camera_fb_t *jpeg) {
    return jpeg->width == 4 * WIDTH && jpeg->height == 4 * HEIGHT &&
           jpg2rgb565(jpeg->buf, jpeg->len, (uint8_t *)pixels, JPEG_IMAGE_SCALE_1_4);
}

esp_err_t sensor_capture(tpca_frame *frame) {
    const esp_err_t error = esp_camera_init(&CONFIG);
    if (error != ESP_OK) {
        return error;
    }
    bool is_converted = false;
    for (int number = 0; number < 2 * SETTLING_FRAMES && !is_converted; number++) {
        camera_fb_t *const jpeg = esp_camera_fb_get();
        if (jpeg != NULL) {
            is_converted = number >= SETTLING_FRAMES && convert(jpeg);
            esp_camera_fb_return(jpeg);
        }
    }
    esp_camera_deinit();
    // The converter writes the low byte first, unlike the sensor in its own RGB565 mode.
    *frame = (tpca_frame){(const uint8_t *)pixels, sizeof pixels, TPCA_RGB565_LE, WIDTH, HEIGHT, 0};
    return is_converted ? ESP_OK : ESP_FAIL;
}
