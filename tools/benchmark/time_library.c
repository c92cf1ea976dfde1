/* time-library [--alone|--target=NAME] MODULE: a line of JSON with the median time of our call, of
 * the peer and of a bare walk, and our peak heap. */
#include "heap.h"
#include "launch.h"
#include "peer.h"
#include "support.h"

#include <spv_legalize.h>
#include <string.h>

typedef bool Job(const uint32_t *words, size_t count);

static spvl_options *options;

static bool legalize(const uint32_t *words, size_t count)
{
    spvl_result *result;
    CHECK(spvl_legalize(words, count * 4, options, &result) == SPVL_OK);
    bool is_copy = spvl_result_bytes(result) != words;
    spvl_result_destroy(result);
    return is_copy;
}

static bool walk(const uint32_t *words, size_t count)
{
    size_t at = 5;
    while (at < count)
        at += words[at] >> 16;
    return at == count;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(Job *volatile job, Blob module)
{
    enum { MAX_RUNS = 301, MIN_RUNS = 5 };
    const double enough_seconds = 0.05;
    double times[MAX_RUNS], total = 0;
    size_t runs = 0;
    for (; runs < MAX_RUNS && (runs < MIN_RUNS || total < enough_seconds); runs++) {
        double start = seconds_now();
        job((const uint32_t *)module.bytes, module.size / 4);
        total += times[runs] = seconds_now() - start;
    }
    qsort(times, runs, sizeof *times, compare_times);
    return times[runs / 2];
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    Blob module = read_blob(argv[argc - 1]);
    const char *target = strchr(argv[1], '=');
    bool is_alone = !strcmp(argv[1], "--alone");
    options = spvl_options_create();
    CHECK(argc == 2 || is_alone ||
          (target && spvl_options_add_target(options, target + 1) == SPVL_OK));
    heap = (Heap){.is_watched = true};
    bool is_changed = legalize((const uint32_t *)module.bytes, module.size / 4);
    heap.is_watched = false;
    printf("{\"size\": %zu, \"changed\": %d, \"heap\": %zu", module.size, is_changed, heap.peak);
    printf(", \"ours\": %g", median_seconds(legalize, module));
    printf(", \"floor\": %g", median_seconds(walk, module));
    if (!is_alone && load_and_save((const uint32_t *)module.bytes, module.size / 4))
        printf(", \"peer\": %g", median_seconds(load_and_save, module));
    puts("}");
    spvl_options_destroy(options);
    free(module.bytes);
    return 0;
}
