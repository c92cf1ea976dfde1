/* Older readers lack OpCopyMemory, but all know the sized form. */
#include "rule.h"
#include "transform/lower.h"

static void lower_copy_memory(Module *m)
{
    FOR_EACH_OP (copy, m, SpvOpCopyMemory) {
        Id to = word(copy, COPY_MEMORY_TARGET), from = word(copy, COPY_MEMORY_SOURCE);
        Id type = pointee(m, type_of(m, to));
        if (!type)
            type = pointee(m, type_of(m, from));
        if (!type)
            malformed(m, copy, "has no typed pointer");

        cursor_before(m, copy);
        emit_copy(m, type, to, from, words_of(copy) + COPY_MEMORY_MEMORY_ACCESS,
                  word_count(copy) - COPY_MEMORY_MEMORY_ACCESS);
        remove_inst(m, copy);
        report_rewrite(m, copy);
    }
}

const Rule copy_memory_rule = {
    NAMED("copy-memory"),
    .run = lower_copy_memory,
    .summary = "turn OpCopyMemory into OpCopyMemorySized",
    .explanation =
        "Older readers lack OpCopyMemory. The sized form does the same and is known to all.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Symbols not found` or `Cannot find symbol`, with `__spirv_CopyMemory`",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0"},
};
