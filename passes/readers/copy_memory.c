/* Older readers lack OpCopyMemory, but all know the sized form. */
#include "rule.h"
#include "transform/lower.h"

static void lower_copy_memory(Module *m)
{
    FOR_EACH_OP (copy, m, SpvOpCopyMemory) {
        Id type = pointee(m, type_of(m, word(copy, 1)));
        if (!type)
            type = pointee(m, type_of(m, word(copy, 2)));
        if (!type)
            malformed(m, copy, "has no typed pointer");

        cursor_before(m, copy);
        Id size = size_of(m, type);
        uint32_t *sized =
            insert_at(m, &edits(m)->cursor, SpvOpCopyMemorySized, word_count(copy) + 1);
        for (uint32_t i = 1; i < word_count(copy); i++)
            sized[i < 3 ? i : i + 1] = word(copy, i);
        sized[3] = size;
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
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0"},
};
