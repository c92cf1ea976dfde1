/* Where a branch decides which barrier comes next, PoCL runs a group's first work-item on its own
 * to find out. It resets the local id for that, but not the global id. So compute one from the
 * other. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/layout.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/report.h"

/* Whether the straight code from a block on reaches a barrier before it stores anything. */
static bool is_bare_barrier(Module *m, const Cfg *cfg, uint32_t number)
{
    for (const Block *block = &cfg->items[number];;) {
        FOR_EACH_IN_BLOCK (inst, block) {
            Memory written = op(inst) == SpvOpStore ? memory_written(m, inst) : 0;
            if (written == LOCAL_MEMORY || written == GLOBAL_MEMORY)
                return false;
            if (may_wait(m, inst))
                return true;
        }
        if (block->successors.count != 1)
            return false;
        block = &cfg->items[block->successors.items[0]];
        if (block->predecessors.count != 1 || block == &cfg->items[number])
            return false;
    }
}

/* PoCL needs no trial run if it has put a barrier of its own in front of the branch. It does that
 * for the exit of a loop, and for an `if` unless an arm starts with a bare barrier. The optimizer
 * may turn the first iterations of a loop into such arms. */
static bool has_bare_arm(Module *m, const Function *function)
{
    Cfg *cfg = cfg_of(m, function);
    const LoopTree *loops = loop_tree(m, cfg);
    for (uint32_t arm = 1; arm < cfg->count; arm++) {
        BlockList sources = cfg->items[arm].predecessors;
        bool is_arm = sources.count == 1 && forks(&cfg->items[sources.items[0]]) &&
                      loop_contains(loops, loops->innermost[sources.items[0]], arm);
        if ((is_arm || is_loop_header(loops, arm)) && is_bare_barrier(m, cfg, arm))
            return true;
    }
    return false;
}

static IdMap find_functions_with_bare_arms(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if (function->entry && id_get(waiting_functions(m), function->begin->id) &&
            has_bare_arm(m, function))
            id_set(&marked, function->begin->id, true);
    }
    mark_callers(m, &marked);
    return marked;
}

/* Up to the first barrier the id is right. After it, any branch can lead to different copies of
 * what follows, which counts as a choice of barrier too. The optimizer makes such a branch of a
 * test that it takes out of a loop. */
static IdMap find_functions_at_risk(Module *m)
{
    IdMap marked = id_map(m, &m->scratch), with_bare_arms = find_functions_with_bare_arms(m);
    FOR_EACH_FUNCTION (function, m) {
        if (!id_get(waiting_functions(m), function->begin->id))
            continue;
        const Survey *survey = survey_of(m, function);
        bool branches_on = survey->written.is_conditional && survey->written.ending == AFTER_BRANCH;
        if (!branches_on && !survey->written.is_skipped_in_loop &&
            !id_get(&with_bare_arms, function->begin->id))
            continue;
        Shape shape = survey->compiled;
        if (shape.is_conditional && (shape.has_several || shape.ending == AFTER_BRANCH) &&
            !survey->falls_back && is_root(m, function))
            id_set(&marked, function->begin->id, true);
    }
    mark_callees(m, &marked);
    return marked;
}

enum { GROUP, GROUP_SIZE, GROUPS, GLOBAL_SIZE, OFFSET, LOCAL_ID, PARTS };

static const SpvBuiltIn built_ins[PARTS] = {SpvBuiltInWorkgroupId,   SpvBuiltInWorkgroupSize,
                                            SpvBuiltInNumWorkgroups, SpvBuiltInGlobalSize,
                                            SpvBuiltInGlobalOffset,  SpvBuiltInLocalInvocationId};

static bool can_compute_ids(Module *m)
{
    bool can = can_read_built_in(m, SpvBuiltInGlobalInvocationId);
    for (int i = 0; i < PARTS; i++)
        can = can && can_read_built_in(m, built_ins[i]);
    return can;
}

/* The last group may be smaller than the others. EnqueuedWorkgroupSize would spare that case, but
 * Intel's CPU runtime lacks it unless the source is OpenCL C 2.0. */
static Id compute_ids(Module *m)
{
    Id part[PARTS];
    for (int i = 0; i < PARTS; i++)
        part[i] = read_built_in(m, built_ins[i]);
    Id is_last = compare(m, SpvOpIEqual, binary_with(m, SpvOpIAdd, part[GROUP], 1), part[GROUPS]);
    Id from_end = binary(m, SpvOpISub, part[GLOBAL_SIZE], part[GROUP_SIZE]);
    Id from_start = binary(m, SpvOpIMul, part[GROUP], part[GROUP_SIZE]);
    Id first = binary(m, SpvOpIAdd, choose(m, is_last, from_end, from_start), part[OFFSET]);
    return binary(m, SpvOpIAdd, first, part[LOCAL_ID]);
}

enum { DIMENSIONS = 3, UNKNOWN_OFFSET = 1 << 16 };

/* How many bytes into its variable a pointer points. */
static uint64_t offset_in_variable(Module *m, Id pointer)
{
    enum { MAX_STEPS = 8 };
    uint64_t offset = 0, index;
    for (int step = 0; step < MAX_STEPS; step++) {
        const Inst *inst = def(m, pointer);
        Chain chain;
        if (is_a(inst, OP_VARIABLE))
            return offset;
        if (!is_a(inst, OP_PURE))
            break;
        if (!read_chain(m, inst, &chain))
            chain = (Chain){.base = inst->arg[0]}; /* a cast */
        Id type = chain.over;
        for (uint32_t i = 0; i < chain.count; i++) {
            type = step_type(m, &chain, i, type);
            if (!literal_bits(m, chain.indices[i], &index) || is_aggregate(m, chain.over) ||
                !layout_of(m, type).is_known)
                return UNKNOWN_OFFSET;
            offset += index * layout_of(m, type).size;
        }
        pointer = chain.base;
    }
    return UNKNOWN_OFFSET;
}

/* The first one that a load or a call reads, or DIMENSIONS if that is not known. */
static uint64_t find_dimension(Module *m, const Inst *read)
{
    uint64_t dimension, size = m->pointer_width / 8;
    if (op(read) == SpvOpFunctionCall)
        return arg_count(read) == 2 && literal_bits(m, read->arg[1], &dimension) ? dimension
                                                                                 : DIMENSIONS;
    uint64_t offset = offset_in_variable(m, word(read, LOAD_POINTER));
    return offset % size ? DIMENSIONS : offset / size;
}

static void replace_id(Module *m, const Inst *read, uint32_t built_in)
{
    uint64_t dimension = find_dimension(m, read);
    bool reads_all = lane_count(m, read->type) == DIMENSIONS && !dimension;
    bool reads_one = !is_vector(m, read->type) && dimension < DIMENSIONS;
    if (built_in == SpvBuiltInGlobalLinearId) {
        report_left(m, read, "the linear id is not computed anew");
    } else if (!can_compute_ids(m)) {
        report_left(m, read, "an id or a size is not declared as three size_t");
    } else if (int_width(m, read->type) != m->pointer_width || !(reads_all || reads_one)) {
        report_left(m, read, "it is not known which dimension of the id is read");
    } else {
        cursor_before(m, read);
        Id ids = compute_ids(m);
        replace_inst(
            m, read,
            bitcast(m, read->type, reads_all ? ids : extract(m, ids, (uint32_t)dimension)));
        report_rewrite(m, read);
    }
}

static void compute_global_ids(Module *m)
{
    static const uint32_t reads[] = {SpvOpLoad, SpvOpFunctionCall};
    IdMap at_risk = find_functions_at_risk(m);
    for (size_t i = 0; i < COUNT_OF(reads) && !is_empty_map(&at_risk); i++) {
        FOR_EACH_OP (read, m, reads[i]) {
            uint32_t built_in = built_in_read_by(m, read);
            if ((built_in == SpvBuiltInGlobalInvocationId ||
                 built_in == SpvBuiltInGlobalLinearId) &&
                id_get(&at_risk, function_of(m, read)->begin->id))
                replace_id(m, read, built_in);
        }
    }
}

const Rule stale_id_rule = {
    NAMED("stale-id"),
    .run = compute_global_ids,
    .summary = "compute the global id from the local one",
    .explanation = "Between a barrier or loop and a conditional one, PoCL gives a group's first "
                   "work-item the global id of the next group's. The id is computed from the "
                   "group's id, its size, the offset and the local id.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "after a barrier, a group's first work-item has the next group's global id",
    .advice = "compute the id from the group id, the local size and the local id",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("ImplicitConditionalBarriers.cc"),
                    .absent_in = POCL_BEFORE_7},
};
