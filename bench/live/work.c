// The program that the tools are tried on. Its cost is in proportion to ROUNDS.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { count = 200 };

static int compare(const void* left, const void* right) {
    const uint32_t a = *(const uint32_t*)left;
    const uint32_t b = *(const uint32_t*)right;
    return (a > b) - (a < b);
}

// Read at run time, so that the code is the same whatever its value.
static volatile int rounds = ROUNDS;

uint32_t work(void) {
    uint32_t values[count];
    uint32_t state = 1;
    uint32_t sum = 0;
    for (int left = rounds; left > 0; --left) {
        for (int i = 0; i < count; ++i) values[i] = state = state * 1664525 + 1013904223;
        qsort(values, count, sizeof *values, compare);
        sum += values[count / 2];
    }
    return sum;
}

#ifndef WITHOUT_MAIN
// With a file's name, it adds a byte to it, so that runs can be counted whoever starts them.
int main(int argc, char** argv) {
    if (argc > 1 && write(open(argv[1], O_WRONLY | O_APPEND), "r", 1) != 1) return 1;
    return work() == 0;
}
#endif
