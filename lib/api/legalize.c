/* The call from bytes to bytes, and its result. */
#include "api/rules.h"
#include "api/step.h"
#include "ir/features.h"
#include "ir/reader.h"
#include "transform/report.h"

#include <stdlib.h>

struct spvl_result {
    const void *bytes;
    size_t size;
    uint32_t *rewritten;
    const char *skipped;
    Report report;
    Failure failure;
};

const char *spvl_version(void)
{
    return SPVL_VERSION;
}

static const char *why_not_a_kernel(const Module *m)
{
    if (has_capability(m, SpvCapabilityShader))
        return "it is a shader module, and the rules are for OpenCL kernels";
    uint32_t addressing = word(m->memory_model, MEMORY_MODEL_ADDRESSING_MODEL);
    if (addressing != SpvAddressingModelPhysical32 && addressing != SpvAddressingModelPhysical64)
        return "like a shader it lacks physical addressing, and the rules are for OpenCL kernels";
    return NULL;
}

static void run_rules(Module *m, spvl_result *result, const Plan *plan)
{
    if (!result->bytes && result->size)
        fail(m->failure, SPVL_BAD_ARGUMENT, NO_OFFSET, "the input is a null pointer");
    read_module(m, result->bytes, result->size);
    result->skipped = why_not_a_kernel(m);

    begin_steps(m);
    for (size_t i = 0; i < RULE_COUNT && !result->skipped; i++) {
        if (plan->rewrites[i] || plan->incurable_because[i])
            run_rule(m, pipeline[i], plan->rewrites[i], plan->incurable_because[i]);
    }
    if (m->changed) {
        result->bytes = result->rewritten = m->owned_words;
        result->size = m->size * sizeof *m->words;
        m->owned_words = NULL;
    }
}

/* Apart from its caller, whose variables a jump would leave indeterminate. */
static void try_rules(Module *m, spvl_result *result, const Plan *plan)
{
    if (setjmp(result->failure.exit))
        result->report.findings.count = 0;
    else
        run_rules(m, result, plan);
}

spvl_status spvl_legalize(const void *bytes, size_t size, const spvl_options *options,
                          spvl_result **result)
{
    if (!result)
        return SPVL_BAD_ARGUMENT;
    spvl_result *made = *result = malloc(sizeof *made);
    if (!made)
        return SPVL_OUT_OF_MEMORY;
    *made = (spvl_result){.bytes = bytes, .size = size, .failure.offset = NO_OFFSET};
    made->report.arena.failure = &made->failure;

    Module module = {.failure = &made->failure, .report = &made->report};
    Plan plan = plan_of(options);
    try_rules(&module, made, &plan);
    module_free(&module);
    return made->failure.status;
}

void spvl_result_destroy(spvl_result *result)
{
    if (result) {
        arena_clear(&result->report.arena);
        free(result->rewritten);
        free(result);
    }
}

const void *spvl_result_bytes(const spvl_result *result)
{
    return result ? result->bytes : NULL;
}

size_t spvl_result_size(const spvl_result *result)
{
    return result ? result->size : 0;
}

int spvl_result_changed(const spvl_result *result)
{
    return result && result->rewritten;
}

const char *spvl_result_error(const spvl_result *result)
{
    if (!result)
        return "out of memory";
    return result->failure.status == SPVL_OK ? NULL : result->failure.message;
}

int64_t spvl_result_error_offset(const spvl_result *result)
{
    return result ? result->failure.offset : NO_OFFSET;
}

const char *spvl_result_skipped(const spvl_result *result)
{
    return result ? result->skipped : NULL;
}

size_t spvl_finding_count(const spvl_result *result)
{
    return result ? result->report.findings.count : 0;
}

static Finding finding(const spvl_result *result, size_t index)
{
    return index < spvl_finding_count(result) ? result->report.findings.items[index] : (Finding){0};
}

const char *spvl_finding_rule(const spvl_result *result, size_t index)
{
    return finding(result, index).rule;
}

const char *spvl_finding_left_because(const spvl_result *result, size_t index)
{
    return finding(result, index).left_because;
}

const char *spvl_finding_slow_because(const spvl_result *result, size_t index)
{
    return finding(result, index).slow_because;
}

const char *spvl_finding_function(const spvl_result *result, size_t index)
{
    return finding(result, index).function;
}

const char *spvl_finding_kernel(const spvl_result *result, size_t index)
{
    return finding(result, index).kernel;
}

const char *spvl_finding_file(const spvl_result *result, size_t index)
{
    return finding(result, index).file;
}

uint32_t spvl_finding_line(const spvl_result *result, size_t index)
{
    return finding(result, index).line;
}
