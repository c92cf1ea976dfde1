/* The walker for a rewrite that turns one instruction into a formula. */
#ifndef SPVL_LOWER_H
#define SPVL_LOWER_H

#include "ir/builder.h"
#include "transform/report.h"

/* Builds the value that replaces `inst`, or returns 0 before it builds anything. */
typedef Id Lowering(Module *m, const Inst *inst);

void finish_lowering(Module *m, const Inst *inst, Id value);

/* Offers `lowering` an instruction, and replaces and reports it if that takes it. Skips one that
 * was replaced since the last commit. Inline, so that a refusal costs no call. */
static inline void lower_one(Module *m, const Inst *inst, Lowering *lowering)
{
    Edits *e = edits(m);
    if (word_count(inst) < 3 || id_get(&e->is_replaced, inst->id))
        return;
    e->cursor = (Cursor){.offset = offset_of(m, inst), .rank = RANK_BEFORE};
    Id value = lowering(m, inst);
    if (value)
        finish_lowering(m, inst, value);
}

static inline void lower_each(Module *m, uint32_t opcode, Lowering *lowering)
{
    FOR_EACH_OP (inst, m, opcode)
        lower_one(m, inst, lowering);
}

/* The size of a type, as an integer as wide as a pointer. */
Id size_of(Module *m, Id type);

/* Copies an object with OpCopyMemorySized and these memory operands, unless it is empty. */
void emit_copy(Module *m, Id type, Id to, Id from, const uint32_t *operands, uint32_t count);

/* For a lowering that leaves `inst` as it is. Returns 0. */
Id decline(Module *m, const Inst *inst, const char *reason);

#define EXPLICIT_LAYOUT \
    "the module has an Offset or ArrayStride that differs from OpenCL C's layout"

#endif
