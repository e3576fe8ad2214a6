// Programs that are bound by one thing each. The cost is in proportion to the rounds.
// usage: bound compute|sort|cache|memory|disk|threads ROUNDS [KIB]
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long rounds;
static volatile uint64_t sink;

static void* compute(void* unused) {
    uint64_t state = 1;
    for (long step = 0; step < rounds * 100000; ++step)
        state = (state ^ state >> 7) * 6364136223846793005U + 1;
    sink = state;
    return unused;
}

static int by_value(const void* a, const void* b) {
    return *(const int*)a - *(const int*)b;
}

static void sort(void) {
    enum { count = 10000 };
    static int numbers[count];
    for (long round = 0; round < rounds; ++round) {
        for (int i = 0; i < count; ++i) numbers[i] = (int)(random() % count);
        qsort(numbers, count, sizeof *numbers, by_value);
    }
}

// Follows a chain through every cache line, in an order that no prefetcher guesses.
static void chase(size_t bytes) {
    const size_t lines = bytes / 64;
    size_t* next = malloc(bytes);
    for (size_t line = 0; line < lines; ++line) next[8 * line] = line;
    for (size_t line = lines - 1; line > 0; --line) {
        const size_t other = (size_t)random() % line;
        const size_t kept = next[8 * line];
        next[8 * line] = next[8 * other];
        next[8 * other] = kept;
    }
    size_t at = 0;
    for (long step = 0; step < rounds * 10000; ++step) at = next[8 * at];
    sink = at;
    free(next);
}

static void stream(size_t bytes) {
    enum { piece = 1 << 22 };
    char* memory = malloc(bytes);
    for (long round = 0; round < rounds; ++round) {
        memset(memory + round * piece % bytes, (int)round, piece);
        sink = (uint64_t)memory[sink % piece];
    }
    free(memory);
}

static int write_and_sync(void) {
    static char block[1 << 16];
    char name[] = "bound-XXXXXX";
    const int file = mkstemp(name);
    unlink(name);
    for (long round = 0; round < rounds; ++round) {
        if (pwrite(file, block, sizeof block, 0) < 0 || fdatasync(file) != 0) return 1;
    }
    return 0;
}

int main(int argc, char** argv) {
    if (argc < 3) return 2;
    rounds = atol(argv[2]);
    const size_t bytes = argc > 3 ? 1024 * (size_t)atol(argv[3]) : 0;
    if (strcmp(argv[1], "disk") == 0) return write_and_sync();
    if (strcmp(argv[1], "sort") == 0) sort();
    if (strcmp(argv[1], "cache") == 0) chase(bytes);
    if (strcmp(argv[1], "memory") == 0) stream(bytes);
    if (strcmp(argv[1], "compute") == 0) compute(NULL);
    if (strcmp(argv[1], "threads") == 0) {
        pthread_t other;
        pthread_create(&other, NULL, compute, NULL);
        compute(NULL);
        pthread_join(other, NULL);
    }
    return 0;
}
