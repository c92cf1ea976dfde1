/* api-test CHECK MODULE...: the library's promises to the program around it. */
#include "api/step.h"
#include "heap.h"
#include "support.h"

#include <pthread.h>
#include <spv_legalize.h>
#include <string.h>

/* Switches off the checks of a checked build: a validator would not survive a failed allocation. */
bool spvl_is_valid(const uint32_t *words, size_t count, bool explains)
{
    (void)words, (void)count, (void)explains;
    return false;
}

static spvl_result *legalize(Blob module, const spvl_options *options)
{
    spvl_result *result;
    CHECK(spvl_legalize(module.bytes, module.size, options, &result) == SPVL_OK);
    return result;
}

static void check_same_output(const spvl_result *a, const spvl_result *b)
{
    CHECK(spvl_result_size(a) == spvl_result_size(b) &&
          spvl_finding_count(a) == spvl_finding_count(b));
    CHECK(!memcmp(spvl_result_bytes(a), spvl_result_bytes(b), spvl_result_size(a)));
}

/* Fails the first allocation, then the second, until the call no longer gets that far. */
static void check_allocation_failures(Blob module)
{
    spvl_status status = SPVL_OUT_OF_MEMORY;
    for (size_t failing = 1; status != SPVL_OK; failing++) {
        heap = (Heap){.is_watched = true, .fails_at = failing};
        spvl_result *result;
        status = spvl_legalize(module.bytes, module.size, NULL, &result);
        CHECK(status == (heap.calls >= failing ? SPVL_OUT_OF_MEMORY : SPVL_OK));
        if (status != SPVL_OK) {
            CHECK(!strcmp(spvl_result_error(result), "out of memory") &&
                  !spvl_finding_count(result));
            CHECK(!result || spvl_result_bytes(result) == module.bytes);
        }
        spvl_result_destroy(result);
        CHECK(heap.calls && heap.bytes == 0);
    }
    heap.is_watched = false;
}

typedef struct Work {
    Blob module;
    const spvl_options *options;
    const spvl_result *expected;
} Work;

static void *repeat(void *context)
{
    const Work *work = context;
    spvl_result *result = legalize(work->module, work->options);
    check_same_output(result, work->expected);
    spvl_result_destroy(result);
    return NULL;
}

/* Eight threads on shared options, each with a stack of 128 KiB. */
static void check_threads(Blob module)
{
    enum { THREADS = 8 };
    spvl_options *options = spvl_options_create();
    spvl_result *expected = legalize(module, options);
    Work work = {module, options, expected};
    pthread_t threads[THREADS];
    pthread_attr_t small;
    CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
    for (int i = 0; i < THREADS; i++)
        CHECK(!pthread_create(&threads[i], &small, repeat, &work));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    spvl_result_destroy(expected);
    spvl_options_destroy(options);
}

static void check_unaligned(Blob module)
{
    spvl_result *expected = legalize(module, NULL);
    Blob shifted = {memmove(module.bytes + 1, module.bytes, module.size), module.size};
    spvl_result *result = legalize(shifted, NULL);
    CHECK(spvl_result_changed(result));
    check_same_output(result, expected);
    spvl_result_destroy(result);
    spvl_result_destroy(expected);
}

static void check_arguments(Blob module)
{
    spvl_result *result;
    CHECK(spvl_legalize(NULL, 4, NULL, &result) == SPVL_BAD_ARGUMENT && spvl_result_error(result));
    spvl_result_destroy(result);
    CHECK(spvl_legalize(module.bytes, module.size, NULL, NULL) == SPVL_BAD_ARGUMENT);
    CHECK(spvl_legalize(module.bytes, 22, NULL, &result) == SPVL_MALFORMED);
    CHECK(spvl_result_error_offset(result) == 5 && spvl_result_bytes(result) == module.bytes);
    spvl_result_destroy(result);
    CHECK(spvl_legalize("; text\n Op", 10, NULL, &result) == SPVL_MALFORMED);
    CHECK(strstr(spvl_result_error(result), "assembly text"));
    spvl_result_destroy(result);

    spvl_options *options = spvl_options_create();
    CHECK(spvl_options_disable(options, "all") == SPVL_OK);
    CHECK(spvl_options_enable(options, "negation,nonsense") == SPVL_BAD_ARGUMENT);
    CHECK(!spvl_options_is_enabled(options, "negation"));
    result = legalize(module, options);
    CHECK(!spvl_result_changed(result) && spvl_result_bytes(result) == module.bytes);
    CHECK(!spvl_finding_rule(result, 0) && !spvl_rule_name(spvl_rule_count()) &&
          !spvl_rule_summary("x"));
    spvl_result_destroy(result);
    spvl_options_destroy(options);
}

static uint64_t device_key(const char *vendor, uint64_t type, const char *version)
{
    spvl_options *options = spvl_options_create();
    spvl_options_add_device(options, vendor, type, version);
    uint64_t key = spvl_options_cache_key(options);
    spvl_options_destroy(options);
    return key;
}

static uint64_t option_key(spvl_status set(spvl_options *, const char *), const char *text)
{
    spvl_options *options = spvl_options_create();
    CHECK(set(options, text) == SPVL_OK);
    uint64_t key = spvl_options_cache_key(options);
    spvl_options_destroy(options);
    return key;
}

static void check_devices(Blob module)
{
    (void)module;
    const char *intel = "Intel(R) Corporation";
    uint64_t cpu = option_key(spvl_options_add_target, "intel-cpu"),
             none = option_key(spvl_options_disable, "all");
    CHECK(cpu != none && cpu != spvl_options_cache_key(NULL));
    CHECK(device_key(intel, SPVL_DEVICE_CPU, "2024.18.7.0.110") == cpu);
    CHECK(device_key(intel, SPVL_DEVICE_CPU, "2026.22.10.0.01_160000") != cpu);
    CHECK(device_key(intel, SPVL_DEVICE_CPU | 1, "2031.1") == cpu);
    CHECK(device_key(intel, SPVL_DEVICE_CPU, NULL) == cpu);
    CHECK(device_key(intel, SPVL_DEVICE_GPU, "32.0.101.7085 (25.18)") ==
          option_key(spvl_options_add_target, "intel-gpu"));
    CHECK(device_key("The pocl project", SPVL_DEVICE_CPU, "7.10") ==
          option_key(spvl_options_add_target, "pocl"));
    CHECK(device_key("NVIDIA Corporation", SPVL_DEVICE_GPU, "580") == none);
    CHECK(device_key("Mesa", SPVL_DEVICE_GPU, "22.3") == none); /* Clover */
    CHECK(device_key("Mesa/X.org", SPVL_DEVICE_GPU, "25.1") ==
          option_key(spvl_options_add_target, "rusticl"));
}

/* PoCL's Level Zero device hands the module on to IGC. */
static void check_pocl_gpu(Blob module)
{
    (void)module;
    spvl_options *device = spvl_options_create(), *both = spvl_options_create();
    CHECK(!strcmp(spvl_options_add_device(device, "PoCL Project", SPVL_DEVICE_GPU, "7.1"), "pocl"));
    CHECK(!spvl_options_add_target(both, "pocl:7.1") &&
          !spvl_options_add_target(both, "intel-gpu"));
    CHECK(spvl_options_cache_key(device) == spvl_options_cache_key(both));
    CHECK(spvl_options_cache_key(device) != device_key("PoCL Project", SPVL_DEVICE_CPU, "7.1"));
    CHECK(spvl_options_is_enabled(device, "int16-wrap"));
    spvl_options_destroy(device);
    spvl_options_destroy(both);
}

static bool device_needs(const char *rule, const char *vendor, const char *version,
                         const char *extensions)
{
    spvl_options *options = spvl_options_create();
    spvl_options_add_device_with_extensions(options, vendor, SPVL_DEVICE_CPU, version, extensions);
    bool is_enabled = spvl_options_is_enabled(options, rule);
    spvl_options_destroy(options);
    return is_enabled;
}

static void check_extensions(Blob module)
{
    (void)module;
    const char *intel = "Intel(R) Corporation", *pocl = "The pocl project";
    CHECK(!strcmp(spvl_rule_needless_with("bit-fields"), "cl_khr_extended_bit_ops"));
    CHECK(device_needs("bit-fields", intel, "2031.1", NULL));
    CHECK(device_needs("bit-fields", intel, "2031.1", "cl_khr_extended_bit_ops2 cl_khr_extended"));
    CHECK(!device_needs("bit-fields", intel, "2031.1", " cl_khr_fp64  cl_khr_extended_bit_ops "));
    CHECK(device_needs("bfloat16", intel, "2031.1", "SPV_KHR_bfloat16"));
    CHECK(!device_needs("bfloat16", intel, "2031.1",
                        "SPV_INTEL_bfloat16_arithmetic SPV_KHR_bfloat16"));
    CHECK(device_needs("float-atomics", pocl, "6.0", "cl_ext_float_atomics"));
    CHECK(!device_needs("float-atomics", pocl, "8.0", "cl_ext_float_atomics"));
}

static void check_losses(Blob module)
{
    (void)module;
    for (size_t i = 0; i < spvl_rule_count(); i++)
        CHECK(spvl_options_is_enabled(NULL, spvl_rule_name(i)) ==
              !spvl_rule_loses(spvl_rule_name(i)));
    CHECK(spvl_rule_loses("debug-info") && !spvl_rule_loses("negation") && !spvl_rule_loses("x"));
    CHECK(device_needs("debug-info", "Mesa/X.org", "26.1.6-1", NULL));
    CHECK(!device_needs("debug-info", "The pocl project", "7.1+debian", NULL));
    CHECK(device_needs("signed-modulo", "Mesa/X.org", "25.0.7-2+deb13u1", NULL));
    CHECK(device_needs("signed-modulo", "Mesa/X.org", "26.10.0", NULL));
    CHECK(!device_needs("signed-modulo", "Mesa/X.org", "26.1.6-1", NULL));
}

static void check_unknown_rule(Blob module)
{
    (void)module;
    char long_name[1000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    spvl_options *options = spvl_options_create();
    CHECK(spvl_options_enable(options, long_name) == SPVL_BAD_ARGUMENT);
    const char *at = strstr(spvl_options_error(options), "are all");
    CHECK(at);
    at += strlen("are all");
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        CHECK(starts_with(at, ", ") && starts_with(at + 2, spvl_rule_name(i)));
        at += 2 + strlen(spvl_rule_name(i));
    }
    CHECK(!*at);
    spvl_options_destroy(options);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(Blob);
    } checks[] = {{"allocations", check_allocation_failures},
                  {"threads", check_threads},
                  {"unaligned", check_unaligned},
                  {"arguments", check_arguments},
                  {"devices", check_devices},
                  {"pocl-gpu", check_pocl_gpu},
                  {"extensions", check_extensions},
                  {"losses", check_losses},
                  {"unknown-rule", check_unknown_rule}};
    size_t chosen = 0;
    CHECK(argc > 2);
    while (strcmp(checks[chosen].name, argv[1]) != 0)
        CHECK(++chosen < sizeof checks / sizeof *checks);
    for (int i = 2; i < argc; i++) {
        Blob module = read_blob(argv[i]);
        checks[chosen].check(module);
        free(module.bytes);
    }
    return 0;
}
