/* The walker for a rewrite that turns one instruction into a formula. */
#ifndef SPVL_LOWER_H
#define SPVL_LOWER_H

#include "ir/builder.h"
#include "transform/report.h"

/* Builds the value that replaces `inst`, or returns 0 before it builds anything. */
typedef Id Lowering(Module *m, const Inst *inst);

void finish_lowering(Module *m, const Inst *inst, Id value);

/* Offers `lowering` each instruction with the opcode, and replaces and reports those it takes.
 * Skips those that were replaced since the last commit. Inline, so that a refusal costs no call. */
static inline void lower_each(Module *m, uint32_t opcode, Lowering *lowering)
{
    FOR_EACH_OP (inst, m, opcode) {
        Edits *e = edits(m);
        if (word_count(inst) < 3 || id_get(&e->is_replaced, inst->id))
            continue;
        e->cursor = (Cursor){.offset = offset_of(m, inst), .rank = RANK_BEFORE};
        Id value = lowering(m, inst);
        if (value)
            finish_lowering(m, inst, value);
    }
}

/* The size of a type, as an integer as wide as a pointer. */
Id size_of(Module *m, Id type);

#endif
