/* Which driver needs which rule, and how we know. */
#include "api/rules.h"

#include <string.h>

static const char cpu[] = "intel-cpu", gpu[] = "intel-gpu", pocl[] = "pocl";

/* The builds in which some bug was seen to be gone. An Intel GPU driver's version does not tell
 * which IGC it loads, so that family has none. */
enum { CPU_2025_3 = 1, CPU_2026_2 = 2, NEWER_CPUS = CPU_2025_3 | CPU_2026_2 };

static const struct {
    const char *family, *version;
    unsigned build;
} builds[] = {
    {cpu, "2026.20.1.0.12", CPU_2025_3},
    {cpu, "2026.22.10.0.01", CPU_2026_2},
};

typedef struct Need {
    const char *rule, *family;
    unsigned fixed_in;
    const char *evidence;
    const char *link;
} Need;

#define OURS(rule) "docs/rules.md#" rule
#define IGC_ISSUE(number) "https://github.com/intel/intel-graphics-compiler/issues/" #number
#define POCL_SOURCE(file) "https://github.com/pocl/pocl/blob/v7.1/lib/llvmopencl/" file

/* For a bug whose best account is our own. */
#define NEED(rule, family, fixed_in, evidence)       \
    {                                                \
        rule, family, fixed_in, evidence, OURS(rule) \
    }

static const Need needs[] = {
    NEED("non-semantic", cpu, CPU_2026_2, "refused by 2024.2.1 and 2025.3.2"),
    NEED("non-semantic", gpu, 0, "refused by IGC 1.0.12504, 1.0.17791 and 2.40"),
    NEED("non-semantic", pocl, 0, "refused by 7.1"),
    NEED("version", cpu, NEWER_CPUS, "2024.2.1 refuses 1.6"),
    NEED("version", gpu, 0, "IGC 1.0.12504 refuses 1.5 and 1.6"),
    NEED("repeated-built-in", cpu, 0, "refused by 2024.2.1 to 2026.2.0"),
    NEED("repeated-built-in", gpu, 0, "refused by IGC 1.0.17791 and 2.40"),
    NEED("repeated-built-in", pocl, 0, "refused by 7.1"),
    NEED("byval-struct", cpu, 0, "2024.2.1 to 2026.2.0 refuse to set an array argument"),
    {"byval-struct", gpu, 0, "an array is refused by IGC 1.0.12504, 1.0.17791 and 2.40",
     IGC_ISSUE(251)},
    NEED("copy-memory", cpu, NEWER_CPUS, "refused by 2024.2.1"),
    NEED("copy-memory", gpu, 0, "refused by IGC 1.0.12504"),
    NEED("copy-logical", cpu, 0, "crashes 2024.2.1; later ones ignore a change of packing"),
    NEED("copy-logical", gpu, 0, "refused by IGC 1.0.12504"),
    NEED("copy-logical", pocl, 0, "7.1 ignores a change of packing"),
    NEED("pointer-compare", cpu, 0, "crashes 2024.2.1; later ones refuse a narrow difference"),
    NEED("pointer-compare", gpu, 0,
         "refused by IGC 1.0.12504; later ones refuse a narrow difference"),
    NEED("pointer-compare", pocl, 0, "7.1 refuses a narrow difference"),
    NEED("float-remainder", cpu, 0, "refused by 2024.2.1 to 2026.2.0"),
    NEED("mixed-width", cpu, 0, "refused or wrong on 2024.2.1 to 2026.2.0"),
    NEED("mixed-width", gpu, 0, "IGC 1.0.12504 and 2.40 make ill-typed IR of such a shift"),
    NEED("mixed-width", pocl, 0, "7.1 refuses such a shift"),
    NEED("wide-arithmetic", cpu, 0, "refused by 2024.2.1 to 2026.2.0"),
    NEED("wide-arithmetic", gpu, 0, "refused by or crashes IGC 1.0.12504, 1.0.17791 and 2.40"),
    NEED("wide-arithmetic", pocl, 0, "refused by 7.1"),
    NEED("aggregates", cpu, 0, "crashes 2024.2.1 to 2026.2.0"),
    NEED("aggregates", gpu, 0, "crashes IGC 1.0.12504, 1.0.17791 and 2.40"),
    NEED("composite-construct", cpu, 0, "refused by 2024.2.1 to 2026.2.0"),
    NEED("composite-construct", gpu, 0, "IGC 2.40 makes ill-typed IR of a shorter vector"),
    NEED("composite-construct", pocl, 0, "refused by 7.1"),
    NEED("nested-insert", cpu, 0, "refused by 2024.2.1 to 2026.2.0"),
    {"nested-insert", gpu, 0, "the IR of IGC 1.0.12504, 1.0.17791 and 2.40 loses a member",
     IGC_ISSUE(378)},
    NEED("nested-insert", pocl, 0, "refused by 7.1"),
    NEED("nested-extract", cpu, 0, "crashes 2024.2.1 to 2026.2.0"),
    NEED("nested-extract", gpu, 0, "crashes IGC 1.0.12504, 1.0.17791 and 2.40"),
    NEED("nested-extract", pocl, 0, "refused by 7.1"),
    NEED("unit-array-chain", cpu, NEWER_CPUS, "crashes 2024.2.1"),
    NEED("filled-table", cpu, 0, "wrong results on 2026.2.0"),
    NEED("typed-chains", gpu, 0, "the IR of IGC 2.40 reads the wrong element"),
    NEED("byte-chains", gpu, 0, "the IR of IGC 2.40 reads the wrong element"),
    NEED("overflow-tests", gpu, 0, "crashes IGC 1.0.12504, 1.0.17791 and 2.40"),
    NEED("int16-wrap", gpu, 0, "the assembly of IGC 1.0.12504 to 2.40 reads the accumulator"),
    NEED("id-guard", cpu, 0, "wrong results on 2024.2.1 to 2026.2.0"),
    NEED("invariant-choice", cpu, 0, "wrong results on 2024.2.1 to 2026.2.0"),
    {"barrier-tail", pocl, 0, "7.1 hangs", POCL_SOURCE("BarrierTailReplication.cc")},
    {"uniform-loop", pocl, 0, "wrong results on 7.1", POCL_SOURCE("VariableUniformityAnalysis.cc")},
    {"parted-loop", pocl, 0, "wrong results on 7.1", POCL_SOURCE("VariableUniformityAnalysis.cc")},
    NEED("divergent-join", cpu, 0, "wrong results on 2024.2.1 to 2026.2.0"),
    NEED("phi-edges", cpu, NEWER_CPUS, "crash or wrong results on 2024.2.1"),
    NEED("phi-edges", gpu, 0, "crashes IGC 1.0.12504"),
    {"stale-id", pocl, 0, "wrong results on 7.1", POCL_SOURCE("ParallelRegion.cc")},
    {"barrier-load", pocl, 0, "wrong results on 7.1", POCL_SOURCE("WorkitemLoops.cc")},
    NEED("negation", cpu, 0, "wrong results on 2024.2.1 to 2026.2.0"),
};

const char *family_named(const char *name, size_t length)
{
    static const char *const families[] = {cpu, gpu, pocl};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!strncmp(families[i], name, length) && !families[i][length])
            return families[i];
    }
    return NULL;
}

const char *family_of_device(const char *vendor, uint64_t type)
{
    if (strstr(vendor, "pocl") || strstr(vendor, "PoCL"))
        return pocl;
    if (strncmp(vendor, "Intel", strlen("Intel")) != 0)
        return NULL;
    return type & SPVL_DEVICE_GPU ? gpu : type & SPVL_DEVICE_CPU ? cpu : NULL;
}

/* What follows an underscore does not tell builds apart. */
static unsigned find_build(const char *family, const char *version)
{
    size_t length = strcspn(version, "_");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        if (builds[i].family == family && !strncmp(builds[i].version, version, length) &&
            !builds[i].version[length])
            return builds[i].build;
    }
    return 0;
}

RuleSet rules_for_driver(const char *family, const char *version)
{
    unsigned build = version ? find_build(family, version) : 0;
    RuleSet rules = 0;
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (needs[i].family == family && !(needs[i].fixed_in & build))
            rules |= rule_named(needs[i].rule, strlen(needs[i].rule));
    }
    return rules;
}

static Need find_need(const char *rule, size_t index)
{
    for (size_t i = 0; rule && i < COUNT_OF(needs); i++) {
        if (!strcmp(needs[i].rule, rule) && !index--)
            return needs[i];
    }
    return (Need){0};
}

const char *spvl_rule_driver(const char *rule, size_t index)
{
    return find_need(rule, index).family;
}

const char *spvl_rule_evidence(const char *rule, size_t index)
{
    return find_need(rule, index).evidence;
}

const char *spvl_rule_link(const char *rule, size_t index)
{
    return find_need(rule, index).link;
}
