// What the test programs need of the machine that they run on. Files are the host's.

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#include "tpca.h"

#define OK(call) assert((call) == TPCA_OK)
#define ALL(array) array, sizeof array / sizeof *array

// Reads a file, and returns its length.
size_t load(const char *name, void *bytes, size_t capacity);
void save(const char *name, const void *bytes, size_t len);

// Between these two, instructions are counted, except on Xtensa, and the stack is watched. Both
// figures are saved under `name`, as two words.
void start_measuring(void);
void stop_measuring(const char *name);

// On a Cortex-M, from now on an unaligned access to these bytes ends the program, as in an
// STM32H7's SDRAM. `len` is a power of two, to which they are aligned.
void forbid_unaligned_access(const void *bytes, size_t len);
