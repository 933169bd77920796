// A camera node that sends, listens and remembers, on any board.

#ifndef NODE_H
#define NODE_H

#include "tpca.h"

// What the node has when it wakes. Nothing in RAM need have survived its sleep.
typedef struct {
    // The flash that holds a model file. While it is blank, the node uses the day-one model.
    const uint8_t *model;
    size_t model_len;
    tpca_storage storage;
    // The seconds on a clock that runs during sleep, and the number of this picture.
    uint32_t now;
    uint8_t counter;
} node_state;

// Sends one frame, and remembers it if the receiver says so.
tpca_status node_report(node_state *state, const tpca_frame *frame);

// The board provides these. `radio_payload` is the most that the next message may carry.
// `radio_listen` waits for a downlink, and returns its length, or 0 if there is none.
size_t radio_payload(void);
void radio_send(const uint8_t *message, size_t len);
size_t radio_listen(uint8_t downlink[TPCA_ANSWER_BYTES]);

#endif
