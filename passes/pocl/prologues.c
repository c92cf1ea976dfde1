#include "pocl/prologues.h"
#include "analysis/dominance.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "ir/control.h"
#include "transform/built_ins.h"
#include "transform/hide.h"
#include "transform/report.h"

/* The optimizer merges neither volatile loads of different types nor the blocks that they are in.
 */
void end_trust(Module *m, const Function *function, const Inst *culprit)
{
    if (!can_read_built_in(m, SpvBuiltInLocalInvocationId)) {
        report_left(m, culprit, "the local id is not declared as three size_t");
        return;
    }
    cursor_at_prologue(m, function);
    Id local_id = extract(m, read_built_in(m, SpvBuiltInLocalInvocationId), 0);
    Id zero = resize_unsigned(m, opaque_zero(m), m->pointer_width);
    If branch = push_if(m, is_not_zero(m, binary(m, SpvOpBitwiseAnd, local_id, zero)));
    load_hidden(m, constant(m, int_type(m, 8), 0));
    push_else(m, &branch);
    load_hidden(m, constant(m, int_type(m, 32), 0));
    pop_if(m, &branch);
    report_rewrite(m, culprit);
}

/* The type of a volatile load that is all that the block does, or 0. */
static Id only_volatile_load(const Block *block)
{
    const Inst *first = next_inst(block->label);
    bool is_alone = is_volatile_load(first) && next_inst(first) == block->terminator;
    return is_alone && block->predecessors.count == 1 && block->successors.count == 1 ? first->type
                                                                                      : 0;
}

bool ends_trust(Module *m, const Cfg *cfg, const Block *block)
{
    if (block->successors.count != 2)
        return false;
    Id left = only_volatile_load(&cfg->items[block->successors.items[0]]);
    Id right = only_volatile_load(&cfg->items[block->successors.items[1]]);
    return left && right && left != right && is_visibly_divergent(m, test_of(block));
}

static Id hidden_true_anew(Module *m)
{
    return is_not_zero(m, load_hidden(m, constant(m, int_type(m, 32), 1)));
}

void steer_to_fallback(Module *m, const Function *kernel)
{
    Id word_type = int_type(m, 32), group = constant(m, word_type, SpvScopeWorkgroup);
    Id fence = constant(m, word_type,
                        SpvMemorySemanticsSequentiallyConsistentMask |
                            SpvMemorySemanticsWorkgroupMemoryMask);
    cursor_at_prologue(m, kernel);
    NewLoop loop = push_loop(m);
    break_if(m, &loop, hidden_true_anew(m));
    EMIT_STATEMENT(m, SpvOpControlBarrier, group, group, fence);
    break_if(m, &loop, hidden_true_anew(m));
    pop_loop(m, &loop);
}

/* The block starts with `first`, and then leaves its loop or not by a volatile load. */
static bool has_lasting_exit(const Module *m, const Cfg *cfg, uint32_t block, const Inst *first)
{
    const Inst *test = is_exiting(cfg, block) ? def(m, test_of(&cfg->items[block])) : UNDEFINED;
    return op(test) == SpvOpINotEqual && is_volatile_load(first) && test->arg[0] == first->id;
}

bool has_fallback_loop(Module *m, Cfg *cfg)
{
    const LoopTree *loops = loop_tree(m, cfg);
    for (uint32_t header = 0; header < cfg->count; header++) {
        const Block *block = &cfg->items[header];
        if (!is_loop_header(loops, header) || loops->innermost[header]->parent ||
            !has_lasting_exit(m, cfg, header, next_inst(block->label)) ||
            !dominates(dominator_tree(m, cfg, BACKWARDS), header, 0))
            continue;
        FOR_EACH (uint32_t, next, block->successors) {
            const Inst *first = next_inst(cfg->items[*next].label);
            if (loops->innermost[*next] == loops->innermost[header] &&
                op(first) == SpvOpControlBarrier &&
                has_lasting_exit(m, cfg, *next, next_inst(first)))
                return true;
        }
    }
    return false;
}
