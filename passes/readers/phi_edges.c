/* A SPIR-V phi lists a predecessor once however many edges come from it. LLVM wants one entry for
 * each edge, and older readers do not add them. A block in between leaves a single edge. */
#include "ir/operands.h"
#include "rule.h"
#include "transform/detours.h"
#include "transform/lower.h"

static bool has_phi(Module *m, Id target)
{
    const Inst *label = def(m, target);
    return op(label) == SpvOpLabel && find_function(m, label) && next_phi(m, label);
}

/* IGC 2 lowers a switch after it has turned variables into phis. If it merges a case with the
 * default, it keeps the entries of both. */
static bool default_may_get_phi(Module *m, const Inst *branch)
{
    const Cfg *cfg = cfg_of(m, function_of(m, branch));
    uint32_t block = block_of(cfg, def(m, word(branch, SWITCH_DEFAULT)));
    const BlockList *sources = &cfg->items[block].predecessors;
    return sources->count && sources->items[0] != sources->items[sources->count - 1];
}

/* `last_source` holds, by target, the offset of the last branch that was seen to name it. */
static void split_branch(Detours *detours, const Inst *branch, IdMap *last_source)
{
    Module *m = detours->m;
    const Block *source = NULL;
    FOR_EACH_TARGET (edge, m, branch) {
        Id target = word(branch, edge.at);
        if (!is_defined(m, target))
            continue;
        bool is_default = op(branch) == SpvOpSwitch && target == word(branch, SWITCH_DEFAULT);
        if (id_get(last_source, target) == offset_of(m, branch) &&
            (has_phi(m, target) || (is_default && default_may_get_phi(m, branch)))) {
            const Cfg *cfg = cfg_of(m, function_of(m, branch));
            source = &cfg->items[block_of(cfg, branch)];
            if (source->terminator != branch)
                malformed(m, branch, "is not at the end of a block");
            if (!find_detour(detours, source, target)) {
                begin_detour(detours, source, target);
                EMIT_STATEMENT(m, SpvOpBranch, target);
            }
        }
        id_set(last_source, target, offset_of(m, branch));
    }
    if (source) {
        take_detours(detours, source);
        report_rewrite(m, branch);
    }
}

static void split_repeated_edges(Module *m)
{
    Detours detours = detours_create(m);
    IdMap last_source = id_map(m, &m->scratch);
    FOR_EACH_OP (branch, m, SpvOpBranchConditional) {
        if (word(branch, BRANCH_CONDITIONAL_TRUE_LABEL) ==
            word(branch, BRANCH_CONDITIONAL_FALSE_LABEL))
            split_branch(&detours, branch, &last_source);
    }
    FOR_EACH_OP (branch, m, SpvOpSwitch)
        split_branch(&detours, branch, &last_source);
    repair_phis(&detours);
}

const Rule phi_edges_rule = {
    NAMED("phi-edges"),
    .run = split_repeated_edges,
    .summary = "leave one edge from a block into a phi",
    .explanation = "Older readers crash or pick the wrong value when a switch or branch has "
                   "several edges to a block with a phi. The edges go through a new block.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "a crash in `NewLeafBlock`, `PHINode should have one entry for each predecessor`, "
               "or the wrong value after a switch",
    .needs[INTEL_CPU] = {.evidence = "crash or wrong results on 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 refuse a phi that repeats a predecessor"},
};
