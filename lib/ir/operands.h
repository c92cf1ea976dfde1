/* Which words of an instruction are ids. */
#ifndef SPVL_OPERANDS_H
#define SPVL_OPERANDS_H

#include "ir/module.h"

typedef enum { WORD_LITERAL, WORD_ID, WORD_UNREADABLE } WordKind;

/* For the words after the leading ids. */
WordKind later_word_kind(const Module *m, const Inst *inst, uint32_t index);

static inline WordKind word_kind(const Module *m, const Inst *inst, uint32_t index)
{
    return index <= opcode_info(op(inst))->leading_ids ? WORD_ID : later_word_kind(m, inst, index);
}

/* The first word after the result. */
static inline uint32_t first_operand(const Inst *inst)
{
    return opcode_info(op(inst))->result_at + 1U;
}

/* The words from one case of an OpSwitch to the next: its literal and its label. */
uint32_t switch_stride(const Module *m, const Inst *inst);

/* Some of an instruction's words, evenly spaced. */
typedef struct Span {
    uint32_t at, end, stride;
} Span;

#define FOR_EACH_IN_SPAN(item, span) \
    for (Span item = (span); (item).at < (item).end; (item).at += (item).stride)

/* The words that name the blocks that it may branch to. */
static inline Span targets_of(const Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpBranch:
        return (Span){BRANCH_TARGET_LABEL, BRANCH_TARGET_LABEL + 1, 1};
    case SpvOpBranchConditional:
        return (Span){BRANCH_CONDITIONAL_TRUE_LABEL, BRANCH_CONDITIONAL_FALSE_LABEL + 1, 1};
    case SpvOpSwitch:
        return (Span){SWITCH_DEFAULT, word_count(inst), switch_stride(m, inst)};
    default:
        return (Span){0};
    }
}

#define FOR_EACH_TARGET(target, m, inst) FOR_EACH_IN_SPAN (target, targets_of(m, inst))

/* The offset of the first function, or of the module's end. */
static inline uint32_t end_of_globals(const Module *m)
{
    return m->functions.count ? offset_of(m, m->functions.items[0].begin) : m->size;
}

/* Whether an instruction that we cannot read may use `id`, or a forward declaration does. Such an
 * id has to stay defined. */
bool has_unreadable_mention(Module *m, Id id);

/* For each id that is set in `watched`, or for every id if that is null: the offset of the user,
 * for each operand that may be it. Names, decorations and entry points are no users. */
IdLists find_users(Module *m, const IdMap *watched);

/* Calls `visit` for each word of `function` that may be a use of an id set in `watched`. */
typedef void UseVisitor(void *context, const Inst *user, uint32_t index);
void visit_uses(const Module *m, const Function *function, const IdMap *watched, UseVisitor *visit,
                void *context);

#endif
