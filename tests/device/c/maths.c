// A program with needs of its own from the C library, whose routines tpca must not replace.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tpca.h"

int main(void) {
    const char *message = tpca_status_message(TPCA_OK);
    printf("%d\n", (int)floor(100 * sqrt((double)strlen(message))));
    return 0;
}
