// What picolibc needs of an operating system, from the Linux that `qemu-xtensa` stands in for.

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int system_call(int number, intptr_t first, intptr_t second, intptr_t third) {
    register intptr_t a2 __asm__("a2") = number, a6 __asm__("a6") = first;
    register intptr_t a3 __asm__("a3") = second, a4 __asm__("a4") = third;
    __asm__ volatile("syscall" : "+r"(a2) : "r"(a6), "r"(a3), "r"(a4) : "memory");
    return a2;
}

enum { OPEN = 8, CLOSE = 9, READ = 12, WRITE = 13, LSEEK = 15, EXIT = 118 };
// Linux's O_WRONLY, O_CREAT and O_TRUNC.
#define TO_WRITE 01101

int open(const char *path, int flags, ...) {
    return system_call(OPEN, (intptr_t)path, (flags & O_WRONLY) ? TO_WRITE : 0, 0644);
}

int close(int file) {
    return system_call(CLOSE, file, 0, 0);
}

ssize_t read(int file, void *bytes, size_t len) {
    return system_call(READ, file, (intptr_t)bytes, (intptr_t)len);
}

ssize_t write(int file, const void *bytes, size_t len) {
    return system_call(WRITE, file, (intptr_t)bytes, (intptr_t)len);
}

off_t lseek(int file, off_t offset, int whence) {
    return system_call(LSEEK, file, offset, whence);
}

void _exit(int status) {
    for (;;) {
        system_call(EXIT, status, 0, 0);
    }
}

void abort(void) {
    _exit(EXIT_FAILURE);
}

void *sbrk(ptrdiff_t more) {
    static uint64_t heap[1024];
    static size_t used;
    used += (size_t)more;
    return used <= sizeof heap ? (char *)heap + used - more : (void *)-1;
}

static int put(char letter, FILE *file) {
    (void)file;
    return write(STDOUT_FILENO, &letter, 1) == 1 ? 0 : EOF;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &console;

extern int main(void);

void _start(void) {
    _exit(main());
}
