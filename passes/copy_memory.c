/* Older readers lack OpCopyMemory, but all know the sized form. */
#include "passes.h"
#include "transform/lower.h"

void lower_copy_memory(Module *m)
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
