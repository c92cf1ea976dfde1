/* Intel's CPU runtime makes each work-item a sub-group of its own where its vectorizer gives up,
 * which no shape foretells. A broadcast then gives zero, and an exclusive scan its operand. */
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/report.h"

static uint64_t infinity(uint32_t width)
{
    return width == 16 ? 0x7c00 : width == 32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
}

/* False if the instruction is no scan. */
static bool find_identity(uint32_t opcode, uint32_t width, uint64_t *bits)
{
    uint64_t sign = sign_bit(width);
    switch (opcode) {
    case SpvOpGroupIAdd:
    case SpvOpGroupFAdd:
    case SpvOpGroupUMax:
    case SpvOpGroupNonUniformIAdd:
    case SpvOpGroupNonUniformFAdd:
    case SpvOpGroupNonUniformUMax:
    case SpvOpGroupNonUniformBitwiseOr:
    case SpvOpGroupNonUniformBitwiseXor:
    case SpvOpGroupNonUniformLogicalOr:
    case SpvOpGroupNonUniformLogicalXor:
        *bits = 0;
        return true;
    case SpvOpGroupNonUniformIMul:
    case SpvOpGroupNonUniformLogicalAnd:
        *bits = 1;
        return true;
    case SpvOpGroupNonUniformFMul:
        *bits = infinity(width) & infinity(width) >> 1;
        return true;
    case SpvOpGroupUMin:
    case SpvOpGroupNonUniformUMin:
    case SpvOpGroupNonUniformBitwiseAnd:
        *bits = low_bits(width);
        return true;
    case SpvOpGroupSMin:
    case SpvOpGroupNonUniformSMin:
        *bits = sign - 1;
        return true;
    case SpvOpGroupSMax:
    case SpvOpGroupNonUniformSMax:
        *bits = sign;
        return true;
    case SpvOpGroupFMin:
    case SpvOpGroupNonUniformFMin:
        *bits = infinity(width);
        return true;
    case SpvOpGroupFMax:
    case SpvOpGroupNonUniformFMax:
        *bits = sign | infinity(width);
        return true;
    default:
        return false;
    }
}

static bool is_broadcast(const Inst *inst)
{
    return op(inst) == SpvOpGroupBroadcast || op(inst) == SpvOpGroupNonUniformBroadcast;
}

static bool is_exclusive_scan(const Inst *inst)
{
    uint64_t bits;
    return find_identity(op(inst), 32, &bits) &&
           word(inst, GROUP_I_ADD_OPERATION) == SpvGroupOperationExclusiveScan;
}

/* What the instruction gives in a sub-group of one, or 0 for a type that OpenCL lacks. */
static Id lone_result(Module *m, const Inst *inst)
{
    if (is_broadcast(inst))
        return word(inst, GROUP_BROADCAST_VALUE);
    uint64_t bits = 0;
    if (is_bool(m, inst->type)) {
        find_identity(op(inst), 1, &bits);
        Id type = shaped_like(m, inst->type, int_type(m, 32));
        return compare(m, SpvOpINotEqual, constant(m, type, bits), constant(m, type, 0));
    }
    if (!is_opencl_number(m, inst->type))
        return 0;
    find_identity(op(inst), number_width(m, inst->type), &bits);
    return constant(m, inst->type, bits);
}

/* Code that tests for a sub-group of one is taken to provide for it. */
static IdMap find_guarded_functions(Module *m)
{
    IdMap guarded = id_map(m, &m->scratch);
    FOR_EACH_OP (test, m, SpvOpIEqual) {
        uint64_t size;
        if (built_in_read_by(m, def(m, test->arg[0])) == SpvBuiltInSubgroupMaxSize &&
            literal_bits(m, test->arg[1], &size) && size == 1)
            id_set(&guarded, function_of(m, test)->begin->id, true);
    }
    return guarded;
}

static void guard(Module *m, const Inst *inst)
{
    cursor_before(m, inst);
    Id alone = can_read_built_in(m, SpvBuiltInSubgroupMaxSize) ? lone_result(m, inst) : 0;
    if (!alone) {
        report_left(m, inst, "its type, or that of SubgroupMaxSize, is not one of OpenCL's");
        return;
    }
    Id size = read_built_in(m, SpvBuiltInSubgroupMaxSize);
    Id is_alone = compare(m, SpvOpIEqual, size, constant(m, type_of(m, size), 1));
    is_alone = splat(m, inst->type, is_alone);
    Id together = emit_words(m, op(inst), inst->type, inst->arg, arg_count(inst));
    replace_inst(m, inst, choose(m, is_alone, alone, together));
    report_rewrite(m, inst);
}

static void guard_collectives(Module *m)
{
    Numbers found = {0};
    FOR_EACH_IN_CLASS (inst, m, OP_SYNCHRONISING) {
        uint64_t scope;
        if ((is_broadcast(inst) || is_exclusive_scan(inst)) &&
            literal_bits(m, word(inst, GROUP_BROADCAST_EXECUTION), &scope) &&
            scope == SpvScopeSubgroup)
            PUSH(&m->scratch, found, offset_of(m, inst));
    }
    if (!found.count)
        return;
    IdMap guarded = find_guarded_functions(m);
    FOR_EACH (uint32_t, offset, found) {
        const Inst *inst = inst_at(m, *offset);
        if (!id_get(&guarded, function_of(m, inst)->begin->id))
            guard(m, inst);
    }
}

const Rule lone_sub_groups_rule = {
    NAMED("lone-sub-groups"),
    .run = guard_collectives,
    .summary = "mend broadcasts and scans in a sub-group of one",
    .explanation = "Where Intel's CPU runtime fails to vectorize a kernel, a sub-group has one "
                   "work-item, and a broadcast or an exclusive scan in it is wrong. Each gets a "
                   "test for that size, which the driver folds.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a sub-group's broadcast or exclusive scan is wrong, perhaps after the warning "
               "`loop not vectorized`",
    .advice = "use OpenCL's own number types in sub-group functions",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
