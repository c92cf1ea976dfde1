/* Where a branch decides which barrier comes next, PoCL runs a group's first work-item on its own
 * to find out. It resets the local id for that, but not the global id. So compute one from the
 * other. */
#include "analysis/calls.h"
#include "analysis/lockstep.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/report.h"

/* Up to the first division the id is right. After it, a branch can lead to different copies of what
 * follows, which counts as a choice of barrier too. */
static IdMap find_functions_at_risk(Module *m)
{
    const uint32_t bad = CONDITIONAL_DIVISION | SEQUEL;
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if ((lockstep_of(m, function).contents & bad) == bad)
            id_set(&marked, function->begin->id, true);
    }
    mark_callees(m, &marked);
    return marked;
}

/* Repeats on `variable` the casts and chains that lead to `pointer` from the global id. */
static Id same_part_of(Module *m, Id pointer, Id variable)
{
    const Inst *step = def(m, pointer);
    if (op(step) == SpvOpVariable)
        return variable;
    Id *args =
        memcpy(NEW(&m->scratch, Id, arg_count(step)), step->arg, arg_count(step) * sizeof(Id));
    args[0] = same_part_of(m, args[0], variable);
    return emit_words(m, op(step), step->type, args, arg_count(step));
}

static bool can_repeat(const Module *m, Id pointer)
{
    enum { MAX_STEPS = 4 };
    for (int i = 0; i < MAX_STEPS && op(def(m, pointer)) < VENDOR_OPS; i++) {
        if (op(def(m, pointer)) == SpvOpVariable)
            return true;
        pointer = def(m, pointer)->arg[0];
    }
    return false;
}

enum { GROUP, GROUP_SIZE, GROUPS, GLOBAL_SIZE, OFFSET, LOCAL_ID, PARTS };

static const SpvBuiltIn built_ins[PARTS] = {SpvBuiltInWorkgroupId,   SpvBuiltInWorkgroupSize,
                                            SpvBuiltInNumWorkgroups, SpvBuiltInGlobalSize,
                                            SpvBuiltInGlobalOffset,  SpvBuiltInLocalInvocationId};

static bool can_compute(Module *m, const Inst *load)
{
    bool can = int_width(m, load->type) == m->pointer_width && can_repeat(m, load->arg[0]) &&
               can_read_built_in(m, SpvBuiltInGlobalInvocationId);
    for (int i = 0; i < PARTS; i++)
        can = can && can_read_built_in(m, built_ins[i]);
    return can;
}

/* The last group may be smaller than the others. EnqueuedWorkgroupSize would spare that case, but
 * Intel's CPU runtime lacks it unless the source is OpenCL C 2.0. */
static Id compute_id(Module *m, const Inst *load)
{
    Id part[PARTS];
    for (int i = 0; i < PARTS; i++)
        part[i] = EMIT(m, SpvOpLoad, load->type,
                       same_part_of(m, load->arg[0], size_built_in(m, built_ins[i])));
    Id is_last = compare(m, SpvOpIEqual, binary_with(m, SpvOpIAdd, part[GROUP], 1), part[GROUPS]);
    Id from_end = binary(m, SpvOpISub, part[GLOBAL_SIZE], part[GROUP_SIZE]);
    Id from_start = binary(m, SpvOpIMul, part[GROUP], part[GROUP_SIZE]);
    Id first = binary(m, SpvOpIAdd, choose(m, is_last, from_end, from_start), part[OFFSET]);
    return binary(m, SpvOpIAdd, first, part[LOCAL_ID]);
}

static void replace_id(Module *m, const Inst *load)
{
    if (!can_compute(m, load)) {
        report_left(m, load, "an id is not read as size_t from an input of three");
        return;
    }
    cursor_before(m, load);
    replace_inst(m, load, compute_id(m, load));
    report_rewrite(m, load);
}

static void compute_global_ids(Module *m)
{
    IdMap at_risk = find_functions_at_risk(m);
    if (is_empty_map(&at_risk))
        return;
    FOR_EACH_OP (load, m, SpvOpLoad) {
        if (pointer_storage(m, load->arg[0]) == SpvStorageClassInput &&
            built_in_of(m, pointer_origin(m, load->arg[0])) == SpvBuiltInGlobalInvocationId &&
            id_get(&at_risk, function_of(m, load)->begin->id))
            replace_id(m, load);
    }
}

const Rule stale_id_rule = {
    NAMED("stale-id"),
    .run = compute_global_ids,
    .summary = "compute the global id from the local one",
    .explanation = "Between a barrier or loop and a conditional one, PoCL gives a group's first "
                   "work-item the global id of the next group's. The id is computed from the "
                   "group's id, its size, the offset and the local id.",
    .needs[POCL] = {.evidence = "wrong results on 7.1", .link = POCL_SOURCE("ParallelRegion.cc")},
};
