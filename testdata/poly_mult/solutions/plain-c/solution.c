/* poly_mult under both protocols, using nothing but docs/leaderboards.md and libc:
 * solution cases|lines POINT_DIRECTORY */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char manifest[4096];
static size_t N, L;

static FILE *open_or_die(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) { perror(path); exit(1); }
    return file;
}

/* after returns the first digits that follow a key of the manifest. */
static char *after(const char *key) {
    char *at = strstr(manifest, key);
    return at + strcspn(at, "0123456789");
}

static uint64_t *read_samples(const char *path, size_t count) {
    uint64_t *data = malloc(count * N * L * 8);
    FILE *file = open_or_die(path, "rb");
    if (fread(data, 8, count * N * L, file) != count * N * L) exit(1);
    fclose(file);
    return data;
}

static void write_samples(const char *path, const uint64_t *data, size_t count) {
    FILE *file = open_or_die(path, "wb");
    fwrite(data, 8, count * N * L, file);
    fclose(file);
}

static void multiply(const uint64_t *a, const uint64_t *b, uint64_t *c) {
    memset(c, 0, N * L * 8);
    for (size_t row = 0; row < L; row++, a += N, b += N, c += N)
        for (size_t i = 0; i < N; i++) {
            for (size_t j = 0; j < N - i; j++) c[i + j] += a[i] * b[j];
            for (size_t j = N - i; j < N; j++) c[i + j - N] -= a[i] * b[j];
        }
}

static void report(const double *seconds, int done) {
    FILE *file = open_or_die("out/results.json", "w");
    fputs("{\"cases\":[", file);
    for (int i = 0; i < done; i++)
        fprintf(file, "%s{\"i\":%d,\"seconds\":%.9f,\"status\":\"ok\"}", i ? "," : "", i, seconds[i]);
    fputs("]}", file);
    fclose(file);
}

static void answer_cases(void) {
    int cases = atoi(after("\"cases\""));
    double *seconds = calloc(cases, sizeof *seconds);
    uint64_t *c = malloc(N * L * 8);
    report(seconds, 0);
    for (int i = 0; i < cases; i++) {
        char path[64];
        struct timespec start, end;
        snprintf(path, sizeof path, "cases/%06d/a.bin", i);
        uint64_t *a = read_samples(path, 1);
        snprintf(path, sizeof path, "cases/%06d/b.bin", i);
        uint64_t *b = read_samples(path, 1);
        clock_gettime(CLOCK_MONOTONIC, &start);
        multiply(a, b, c);
        clock_gettime(CLOCK_MONOTONIC, &end);
        seconds[i] = (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
        snprintf(path, sizeof path, "out/%06d", i);
        mkdir(path, 0777);
        write_samples(strcat(path, "/c.bin"), c, 1);
        report(seconds, i + 1);
        free(a);
        free(b);
    }
}

static void serve(void) {
    char line[128], verb[16], *rest;
    size_t count_a = strtoul(after("\"counts\""), &rest, 10), count_b = strtoul(rest + 1, NULL, 10), size = N * L;
    uint64_t *a = NULL, *b = NULL, *results[2] = {NULL, NULL};
    unsigned long handle, result;
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%15s %lu %lu", verb, &handle, &result) >= 2) {
        if (!strcmp(verb, "load")) {
            a = read_samples("in/a.bin", count_a);
            b = read_samples("in/b.bin", count_b);
        } else if (!strcmp(verb, "operate")) { /* handles count up, and at most two results are alive */
            uint64_t *c = results[result % 2] = malloc(count_a * count_b * size * 8);
            for (size_t i = 0; i < count_a; i++)
                for (size_t j = 0; j < count_b; j++) multiply(a + i * size, b + j * size, c + (i * count_b + j) * size);
        } else if (!strcmp(verb, "store")) {
            write_samples("out/c.bin", results[handle % 2], count_a * count_b);
        } else if (handle == 1) {
            free(a);
            free(b);
        } else {
            free(results[handle % 2]);
        }
        puts("ok");
        fflush(stdout);
    }
}

int main(int argc, char **argv) {
    if (argc != 3 || chdir(argv[2])) return 2;
    if (!fread(manifest, 1, sizeof manifest - 1, open_or_die("manifest.json", "r"))) return 1;
    N = atol(after("\"N\""));
    L = atol(after("\"L\""));
    if (!strcmp(argv[1], "lines")) serve(); else answer_cases();
    return 0;
}
