#include "intel_cpu/scalar.h"
#include "analysis/calls.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "transform/hide.h"
#include "transform/report.h"

static bool has_group_scope(const Module *m, const Inst *inst)
{
    uint32_t first = first_operand(inst);
    uint64_t scope;
    return first < word_count(inst) && word_kind(m, inst, first) != WORD_LITERAL &&
           literal_bits(m, word(inst, first), &scope) && scope == SpvScopeWorkgroup;
}

static bool works_with_any_size(const Inst *inst)
{
    return op(inst) == SpvOpControlBarrier || is_a(inst, OP_COLLECTIVE);
}

static SubGroupUse use_by_import(Module *m, const Function *import)
{
    const char *name = name_of(m, import->begin->id);
    if (!strstr(name, "sub_group") && !strstr(name, "Subgroup") && !strstr(name, "__spirv_Group"))
        return NO_SUB_GROUPS;
    return built_in_of(m, import->begin->id) == NO_BUILT_IN ? WIDE_SUB_GROUPS : ANY_SUB_GROUPS;
}

SubGroupUse sub_group_use(Module *m)
{
    SubGroupUse use = NO_SUB_GROUPS;
    for (uint32_t built_in = SpvBuiltInSubgroupSize; built_in < BUILT_INS; built_in++) {
        if (find_built_in(m, built_in))
            use = ANY_SUB_GROUPS;
    }
    FOR_EACH_OP (mode, m, SpvOpExecutionMode) {
        if (word(mode, EXECUTION_MODE_MODE) == SpvExecutionModeSubgroupSize)
            use = WIDE_SUB_GROUPS;
    }
    FOR_EACH_IN_CLASS (inst, m, OP_SYNCHRONISING) {
        if (!has_group_scope(m, inst))
            use = MAX(use, works_with_any_size(inst) ? ANY_SUB_GROUPS : WIDE_SUB_GROUPS);
    }
    FOR_EACH_FUNCTION (function, m) {
        SubGroupUse its = function->entry ? NO_SUB_GROUPS : use_by_import(m, function);
        use = MAX(use, its);
    }
    return use;
}

/* Only a volatile load keeps the optimizer from removing it. */
static bool has_endless_loop(const Cfg *cfg)
{
    for (uint32_t number = 0; number < cfg->count; number++) {
        const Block *block = &cfg->items[number];
        if (block->successors.count == 1 && block->successors.items[0] == number &&
            is_volatile_load(next_inst(block->label)))
            return true;
    }
    return false;
}

/* A kernel's body, or a function that only other modules call. */
static bool is_outermost(Module *m, const Function *function)
{
    return may_run(m, function) && !has_role(m, function, WRAPPER) &&
           (is_kernel(m, function) || !has_role(m, function, CALLED));
}

static bool is_kept_scalar(Module *m, const Function *function)
{
    return may_loop(m, function) && has_endless_loop(cfg_of(m, function));
}

static IdMap find_vectorized(Module *m)
{
    IdMap vectorized = id_map(m, &m->version_arena);
    FOR_EACH_FUNCTION (function, m) {
        if (is_outermost(m, function) && !is_kept_scalar(m, function))
            id_set(&vectorized, function->begin->id, true);
    }
    mark_callees(m, &vectorized);
    return vectorized;
}

static bool meets_vectorizer(Module *m, const Function *function)
{
    static const char key;
    if (is_outermost(m, function))
        return !is_kept_scalar(m, function);
    void **slot = cache_slot(m, &key);
    if (!*slot) {
        IdMap *vectorized = *slot = NEW(&m->version_arena, IdMap, 1);
        *vectorized = find_vectorized(m);
    }
    return id_get(*slot, function->begin->id);
}

bool stays_scalar(Module *m, const Function *function)
{
    return is_irreducible(m, function) || !meets_vectorizer(m, function);
}

/* At the kernel's returns, so that each barrier is as certain as it was, which PoCL relies on. */
static void add_endless_loops(Module *m, const Cfg *cfg)
{
    FOR_EACH (Block, block, *cfg) {
        if (!is_return(block->terminator))
            continue;
        Id endless = new_id(m), rest = new_id(m);
        cursor_before(m, block->terminator);
        EMIT_STATEMENT(m, SpvOpBranchConditional, is_not_zero(m, opaque_zero(m)), endless, rest);
        EMIT_STATEMENT(m, SpvOpLabel, endless);
        load_hidden(m, constant(m, int_type(m, 32), 0));
        EMIT_STATEMENT(m, SpvOpBranch, endless);
        EMIT_STATEMENT(m, SpvOpLabel, rest);
    }
}

/* Scalar code keeps a pointer across a barrier in a buffer. The optimizer takes what it loads from
 * there not to point into local memory, and moves reads ahead of the writes through it. PoCL would
 * quiet a NaN in a volatile half. */
static void pin_local_reads(Module *m, IdMap *scalar)
{
    mark_callees(m, scalar);
    FOR_EACH_OP (load, m, SpvOpLoad) {
        if (memory_behind(m, word(load, LOAD_POINTER)) & LOCAL_MEMORY &&
            float_width(m, load->type) != 16 && id_get(scalar, function_of(m, load)->begin->id))
            make_load_volatile(m, load);
    }
}

void keep_scalar(Module *m, CulpritFinder *find_culprit, const char *construct)
{
    Numbers culprits = {0};
    FOR_EACH_FUNCTION (function, m) {
        const Inst *culprit = may_run(m, function) ? find_culprit(m, function) : NULL;
        if (culprit && meets_vectorizer(m, function))
            PUSH(&m->scratch, culprits, offset_of(m, culprit));
    }
    if (!culprits.count)
        return;
    IdMap scalar = id_map(m, &m->scratch);
    bool needs_vectors = sub_group_use(m) == WIDE_SUB_GROUPS;
    FOR_EACH (uint32_t, offset, culprits) {
        const Inst *culprit = inst_at(m, *offset);
        if (needs_vectors) {
            report_left(m, culprit, "%s, and the sub-groups need the vectorizer", construct);
        } else {
            id_set(&scalar, function_of(m, culprit)->begin->id, true);
            report_costly(m, culprit, construct);
        }
    }
    mark_callers(m, &scalar);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&scalar, function->begin->id) && is_outermost(m, function) &&
            !is_kept_scalar(m, function))
            add_endless_loops(m, cfg_of(m, function));
    }
    pin_local_reads(m, &scalar);
}
