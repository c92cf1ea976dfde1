/* A block must come after those that dominate it. llvm-spirv long kept LLVM's order, which is free.
 */
#include "analysis/dominance.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

static void copy_block(Module *m, const Function *function, const Cfg *cfg, uint32_t block)
{
    const Inst *end = block + 1 < cfg->count ? cfg->items[block + 1].label : function->end;
    for (const Inst *inst = cfg->items[block].label; inst != end; inst = next_inst(inst)) {
        memcpy(insert_at(m, &edits(m)->cursor, op(inst), word_count(inst)), inst,
               word_count(inst) * sizeof(uint32_t));
        remove_inst(m, inst);
    }
}

/* Each dominator that is late moves up in front of the first block that needs it. */
static void sort_blocks(Module *m, const Function *function)
{
    Cfg *cfg = cfg_of(m, function);
    const DominatorTree *tree = dominator_tree(m, cfg, FORWARDS);
    bool *is_placed = NEW(&m->scratch, bool, cfg->count + 1), has_moved = false;
    is_placed[cfg->count] = true;
    Numbers late = {0};
    for (uint32_t block = 0; block < cfg->count; block++) {
        is_placed[block] = true;
        for (uint32_t above = tree->parent[block]; !is_placed[above]; above = tree->parent[above]) {
            is_placed[above] = has_moved = true;
            PUSH(&m->scratch, late, above);
        }
        cursor_at(m, offset_of(m, cfg->items[block].label), RANK_BEFORE);
        while (late.count)
            copy_block(m, function, cfg, POP(late));
    }
    if (has_moved)
        report_rewrite(m, function->begin);
}

/* If a branch further up leads to every block, so does a path through all of its dominators. */
static void order_blocks(Module *m)
{
    IdMap is_led_to = id_map(m, &m->scratch);
    FOR_EACH_IN_CLASS (branch, m, OP_BRANCH) {
        FOR_EACH_TARGET (target, m, branch) {
            const Inst *label = def(m, word(branch, target.at));
            if (op(label) == SpvOpLabel && label > branch)
                id_set(&is_led_to, word(branch, target.at), true);
        }
    }
    const Function *done = NULL;
    FOR_EACH_OP (label, m, SpvOpLabel) {
        const Function *function =
            id_get(&is_led_to, word(label, LABEL_RESULT)) ? NULL : find_function(m, label);
        if (function && function != done && label != function->entry)
            sort_blocks(m, done = function);
    }
}

const Rule block_order_rule = {
    NAMED("block-order"),
    .run = order_blocks,
    .summary = "put each block after its dominators",
    .explanation = "llvm-spirv 15 writes blocks before those that dominate them, which is invalid. "
                   "Those move up.",
    .effects = SPVL_REFUSAL,
    .symptom = "`appears in the binary before its dominator`, or `has not been defined`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
