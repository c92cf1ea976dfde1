/* To carry a value past a barrier, PoCL would rather compute it again than save it. It repeats
 * loads too, by which time the memory may have changed. */
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "analysis/symbols.h"
#include "ir/edits.h"
#include "ir/types.h"
#include "pocl/lifetimes.h"
#include "pocl/pins.h"
#include "pocl/survey.h"
#include "rule.h"
#include "transform/report.h"

/* What a function writes, with its callees. */
typedef struct Writes {
    Memory memory;
    bool are_several; /* when it runs */
} Writes;

/* Whether it is a variable that will become registers, or a parameter that gets only those. */
static bool is_promoted(Module *m, Id pointer, int depth)
{
    enum { MAX_DEPTH = 2, MAX_CALLS = 32 };
    const Inst *origin = def(m, pointer_origin(m, pointer));
    if (id_get(variables_in_memory(m), origin->id) == EVEN_IF_INLINED)
        return false;
    if (op(origin) != SpvOpFunctionParameter || depth == MAX_DEPTH)
        return is_private_variable(m, origin);
    const Function *function = function_of(m, origin);
    if (has_role(m, function, KERNEL | ADDRESS_TAKEN | UNSEEN_CALLERS))
        return false;
    uint32_t position = parameter_position(m, origin) + 1, calls = 0;
    FOR_EACH_LISTED (offset, callers(m), function->begin->id) {
        const Inst *call = inst_at(m, offset);
        if (++calls > MAX_CALLS || position >= arg_count(call) ||
            !is_promoted(m, call->arg[position], depth + 1))
            return false;
    }
    return true;
}

static Memory lasting_memory_behind(Module *m, Id pointer)
{
    Memory memory = memory_behind(m, pointer);
    if (memory & PRIVATE_MEMORY && is_promoted(m, pointer, 0))
        return 0;
    return built_in_of(m, pointer_origin(m, pointer)) == NO_BUILT_IN ? memory : 0;
}

static Writes writes_of_inst(Module *m, const Writes *by_function, const Inst *inst)
{
    if (op(inst) == SpvOpFunctionCall) {
        const Function *callee = function_named(m, word(inst, FUNCTION_CALL_FUNCTION));
        if (callee->entry)
            return by_function[function_index(m, callee)];
    }
    if (op(inst) == SpvOpStore || is_a(inst, OP_COPY) || op(inst) == SpvOpLifetimeStop)
        return (Writes){lasting_memory_behind(m, word(inst, STORE_POINTER)),
                        op(inst) != SpvOpStore};
    return (Writes){memory_written(m, inst), true};
}

static Writes writes_of_function(Module *m, const Writes *by_function, const Function *function)
{
    Writes all = {0};
    Cfg *cfg = cfg_of(m, function);
    const LoopTree *loops = loop_tree(m, cfg);
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            Writes more =
                is_a(inst, OP_WRITING) ? writes_of_inst(m, by_function, inst) : (Writes){0};
            if (more.memory)
                all.are_several |=
                    all.memory || more.are_several || loops->innermost[block] || loops->irreducible;
            all.memory |= more.memory;
        }
    }
    return all;
}

/* With no barrier of the kernel's own, another work-item's write would be a race. And a repeated
 * load that comes after the work-item's only write has nowhere to go. */
static Memory memory_at_risk_in_root(Module *m, const Function *function, Writes writes)
{
    const Survey *survey = survey_of(m, function);
    if (!survey->compiled.last_barrier || survey->falls_back || !is_root(m, function))
        return 0;
    if (!is_kernel(m, function))
        return ANY_MEMORY;
    return survey->written.last_barrier || writes.are_several ? writes.memory : 0;
}

typedef struct Risk {
    Memory own;        /* which may change behind a barrier in the function */
    Memory in_callers; /* behind one that may come after the function */
} Risk;

static const Risk *find_risks(Module *m)
{
    Writes *writes = NEW(&m->scratch, Writes, m->functions.count);
    Risk *risks = NEW(&m->scratch, Risk, m->functions.count);
    Numbers order = callees_first(m);
    FOR_EACH (uint32_t, index, order) {
        const Function *function = &m->functions.items[*index];
        if (survey_of(m, function)->blocks)
            writes[*index] = writes_of_function(m, writes, function);
        risks[*index].own = memory_at_risk_in_root(m, function, writes[*index]);
    }
    while (order.count) {
        uint32_t index = POP(order);
        const Function *function = &m->functions.items[index];
        if (has_role(m, function, UNSEEN_CALLERS))
            risks[index].in_callers = risks[index].own;
        FOR_EACH_LISTED (call, callers(m), function->begin->id) {
            Risk caller = risks[function_index(m, function_of(m, inst_at(m, call)))];
            risks[index].in_callers |= caller.own | caller.in_callers;
        }
    }
    return risks;
}

/* The memory that it may bring into a register. The driver makes loads of a copy to a variable. */
static Memory memory_loaded(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpLoad)
        return is_volatile_load(inst) ? 0 : lasting_memory_behind(m, word(inst, LOAD_POINTER));
    if (is_a(inst, OP_COPY) && memory_behind(m, word(inst, COPY_MEMORY_TARGET)) & PRIVATE_MEMORY)
        return lasting_memory_behind(m, word(inst, COPY_MEMORY_SOURCE));
    return reads_through_pointer(m, inst) ? lasting_memory_behind(m, inst->arg[3]) : 0;
}

static void pin_in_function(Pins *pins, Lifetimes *lifetimes, const Function *function, Risk risk)
{
    Module *m = pins->m;
    const Cfg *cfg = cfg_of(m, function);
    const Shape *blocks = survey_of(m, function)->blocks;
    bool *precedes_barrier = NEW(&m->scratch, bool, cfg->count);
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH (uint32_t, next, cfg->items[block].successors)
            precedes_barrier[block] |= blocks[*next].last_barrier != NULL;
    }
    spread_marks(m, cfg, precedes_barrier, NULL, BACKWARDS);

    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            bool may_cross =
                precedes_barrier[block] || (uintptr_t)inst < (uintptr_t)blocks[block].last_barrier;
            Memory at_risk = risk.in_callers | (may_cross ? risk.own : 0);
            if (!at_risk || !(memory_loaded(m, inst) & at_risk))
                continue;
            if (!is_used_up(lifetimes, function, inst) && pin(pins, inst))
                report_rewrite(m, inst);
        }
    }
}

/* Returns whether that may have put more loads at risk. */
static bool pin_loads(Module *m)
{
    const Risk *risks = NULL;
    Pins pins = {0};
    Lifetimes lifetimes;
    FOR_EACH_FUNCTION (function, m) {
        if (!survey_of(m, function)->blocks)
            continue;
        if (!risks) {
            risks = find_risks(m);
            pins = find_pins(m);
            lifetimes = lifetimes_create(m);
        }
        Risk risk = risks[function_index(m, function)];
        if (risk.own || risk.in_callers)
            pin_in_function(&pins, &lifetimes, function, risk);
    }
    return pins.has_indexed_private;
}

static void pin_loads_across_barriers(Module *m)
{
    enum { MAX_ROUNDS = 4 };
    for (int round = 1; pin_loads(m) && round < MAX_ROUNDS; round++)
        commit(m);
}

const Rule barrier_load_rule = {
    NAMED("barrier-load"),
    .run = pin_loads_across_barriers,
    .summary = "keep a load on its side of a barrier",
    .explanation =
        "PoCL repeats a load after a barrier rather than save its value, and so reads "
        "data that has been overwritten since. If a loaded value may be needed after "
        "a barrier, and its memory may be written, it goes through a minimum that changes nothing, "
        "and that PoCL does not repeat.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a value that was loaded before a barrier shows what was stored after it",
    .needs[POCL] = {.evidence = "wrong results on 7.1",
                    .link = POCL_SOURCE("WorkitemLoops.cc"),
                    .absent_in = POCL_BEFORE_7},
};
