/* Which words of an instruction in a function body are ids. */
#ifndef SPVL_OPERANDS_H
#define SPVL_OPERANDS_H

#include "ir/module.h"

typedef enum { WORD_LITERAL, WORD_ID, WORD_UNREADABLE } WordKind;

WordKind word_kind(const Module *m, const Inst *inst, uint32_t index);

/* The first word after the result. */
static inline uint32_t first_operand(const Inst *inst)
{
    return opcode_info(op(inst))->result_at + 1U;
}

/* The words from one case of an OpSwitch to the next: its literal and its label. */
uint32_t switch_stride(const Module *m, const Inst *inst);

/* The words of an instruction that name the blocks it may branch to. */
typedef struct Targets {
    uint32_t at, end, stride;
} Targets;

static inline Targets targets_of(const Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpBranch:
        return (Targets){1, 2, 1};
    case SpvOpBranchConditional:
        return (Targets){2, 4, 1};
    case SpvOpSwitch:
        return (Targets){2, word_count(inst), switch_stride(m, inst)};
    default:
        return (Targets){0};
    }
}

#define FOR_EACH_TARGET(target, m, inst)                                   \
    for (Targets target = targets_of(m, inst); (target).at < (target).end; \
         (target).at += (target).stride)

/* Whether an instruction that we cannot read may use `id`. Such an id has to stay defined. */
bool has_unreadable_mention(Module *m, Id id);

/* Calls `visit` for each word of `function` that may be a use of an id set in `watched`. */
typedef void UseVisitor(void *context, const Inst *user, uint32_t index);
void visit_uses(const Module *m, const Function *function, const IdMap *watched, UseVisitor *visit,
                void *context);

#endif
