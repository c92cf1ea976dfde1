/* The optimizer merges the loads or stores that end the sides of a branch. If they are of different
 * private variables, that makes the phi of private-phis. */
#include "analysis/effects.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

typedef struct Tail {
    uint64_t variables; /* a digest of those that it accesses in memory, or 0 if there are none */
    const Block *block;
    bool is_kept_apart;
} Tail;

static Id variable_in_memory(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpLoad && op(inst) != SpvOpStore)
        return 0;
    Id origin = pointer_origin(m, word(inst, op(inst) == SpvOpLoad ? LOAD_POINTER : STORE_POINTER));
    bool stays = is_volatile_load(inst) || is_volatile_store(inst) ||
                 id_get(variables_in_memory(m), origin) == EVEN_IF_INLINED;
    return stays && is_private_variable(m, def(m, origin)) ? origin : 0;
}

/* A side that ends so is merged with no other. */
static bool ends_with_constant_load(Module *m, const Block *block)
{
    const Inst *last = previous_inst(m, block->terminator);
    return is_volatile_load(last) &&
           pointer_storage(m, word(last, LOAD_POINTER)) == SpvStorageClassUniformConstant;
}

static Tail own_tail(Module *m, const Block *block)
{
    Tail tail = {.block = block};
    FOR_EACH_IN_BLOCK (inst, block) {
        Id variable = variable_in_memory(m, inst);
        if (variable)
            tail.variables = scramble(tail.variables + variable) | 1;
    }
    tail.is_kept_apart = tail.variables && ends_with_constant_load(m, block);
    return tail;
}

/* The tail that stands for all that jump to a join. It is kept apart if they could be merged into
 * one that picks its variables. */
static Tail join_tails(Module *m, const Block *join, const Tail *tails)
{
    Tail first = {0};
    bool picks_variables = false;
    FOR_EACH (uint32_t, source, join->predecessors) {
        Tail tail = tails[*source];
        if (tail.is_kept_apart)
            return tail;
        first = first.variables ? first : tail;
        picks_variables |= tail.variables && tail.variables != first.variables;
    }
    if (picks_variables) {
        cursor_before(m, first.block->terminator);
        load_hidden(m, constant(m, int_type(m, 32), 0));
        report_rewrite(m, first.block->terminator);
        first.is_kept_apart = true;
    }
    return first;
}

static void keep_tails_apart(Module *m, const Cfg *cfg)
{
    Tail *tails = NEW(&m->scratch, Tail, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        if (op(cfg->items[block].terminator) == SpvOpBranch)
            tails[block] = own_tail(m, &cfg->items[block]);
    }
    for (uint32_t block = 0; block < cfg->count; block++) {
        Tail joined = join_tails(m, &cfg->items[block], tails);
        if (!tails[block].variables && op(cfg->items[block].terminator) == SpvOpBranch)
            tails[block] = joined;
    }
}

static void keep_private_tails_apart(Module *m)
{
    IdMap near_barriers = functions_near_barriers(m);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&near_barriers, function->begin->id) && function->entry)
            keep_tails_apart(m, cfg_of(m, function));
    }
}

const Rule private_tails_rule = {
    NAMED("private-tails"),
    .run = keep_private_tails_apart,
    .summary = "keep apart the private accesses that end the sides of a branch",
    .explanation =
        "In a kernel with barriers, Intel's CPU runtime merges such accesses, and can "
        "then give work-items each other's variables. One side gets a volatile load at its end.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "work-items share a private variable that one side of an `if` reads after a barrier",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
