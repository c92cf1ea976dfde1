/* Poison may be any value, so OpUndef can stand for it. A freeze must give all of its users the
 * same value, even where the driver's optimizer knows its operand to be undefined. A copy does not,
 * so it serves only for an operand that is sure to be defined. Any other goes through volatile
 * memory. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "features/declarations.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

static const Feature poison_freeze = {{CAPABILITY_POISON_FREEZE}, {"SPV_KHR_poison_freeze"}};

typedef enum { DEFINED, AS_ITS_OPERANDS, MAYBE_UNDEFINED } Definedness;

static bool is_from_host(Module *m, const Inst *inst)
{
    if (op(inst) != SpvOpFunctionParameter)
        return false;
    const Function *function = function_of(m, inst);
    return is_kernel(m, function) && !has_role(m, function, CALLED);
}

/* From other memory, the optimizer may forward a store, or see that there was none. */
static bool is_opaque_load(Module *m, const IdMap *unwritten, const Inst *load)
{
    Id origin = pointer_origin(m, load->arg[0]);
    return is_volatile_load(load) || built_in_of(m, origin) != NO_BUILT_IN ||
           (id_get(unwritten, origin) && is_from_host(m, def(m, origin)));
}

/* `unwritten` has the parameters that are marked NoWrite. */
static Definedness definedness(Module *m, const IdMap *unwritten, const Inst *inst)
{
    uint64_t amount;
    switch (op(inst)) {
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpSpecConstant:
    case SpvOpLabel:
    case OP_FREEZE:
        return DEFINED;
    case SpvOpFunctionParameter:
        return is_from_host(m, inst) ? DEFINED : MAYBE_UNDEFINED;
    case SpvOpLoad:
        return is_opaque_load(m, unwritten, inst) ? DEFINED : MAYBE_UNDEFINED;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return literal_bits(m, inst->arg[1], &amount) && amount < int_width(m, inst->type)
                   ? AS_ITS_OPERANDS
                   : MAYBE_UNDEFINED;
    case SpvOpConstantComposite:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpSNegate:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpNot:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return AS_ITS_OPERANDS;
    default:
        return is_a(inst, OP_INT_COMPARISON | OP_LOGICAL) ? AS_ITS_OPERANDS : MAYBE_UNDEFINED;
    }
}

#define FOR_EACH_OPERAND(index, m, inst)                                              \
    for (uint32_t index = first_operand(inst); (index) < word_count(inst); (index)++) \
        if (word_kind(m, inst, index) == WORD_ID)

static Id operand(const Module *m, const Inst *inst, uint32_t index)
{
    if (!is_defined(m, optional_word(inst, index)))
        malformed(m, inst, "lacks an operand, or has one that nothing defines");
    return word(inst, index);
}

static void visit(Module *m, IdMap *seen, Numbers *work, Id id)
{
    if (!id_get(seen, id)) {
        id_set(seen, id, true);
        PUSH(&m->scratch, *work, id);
    }
}

/* Among all that the freezes depend on. */
static IdMap find_maybe_undefined(Module *m, const IdMap *unwritten)
{
    IdMap seen = id_map(m, &m->scratch), found = seen;
    IdLists users = {.heads = seen};
    Numbers work = {0}, spreading = {0};
    FOR_EACH_OP (freeze, m, OP_FREEZE)
        visit(m, &seen, &work, operand(m, freeze, FREEZE_KHR_VALUE));
    while (work.count) {
        Id id = POP(work);
        const Inst *inst = def(m, id);
        Definedness kind = definedness(m, unwritten, inst);
        if (kind == MAYBE_UNDEFINED)
            visit(m, &found, &spreading, id);
        if (kind != AS_ITS_OPERANDS)
            continue;
        FOR_EACH_OPERAND (i, m, inst) {
            visit(m, &seen, &work, operand(m, inst, i));
            list_add(&users, word(inst, i), id);
        }
    }
    while (spreading.count) {
        Id id = POP(spreading);
        FOR_EACH_LISTED (user, &users, id)
            visit(m, &found, &spreading, user);
    }
    return found;
}

/* With NoSignedWrap or NoUnsignedWrap, an overflow would be poison again. */
static void let_wrap(Module *m, const IdMap *unwritten, IdMap *seen, Id value)
{
    Numbers work = {0};
    visit(m, seen, &work, value);
    while (work.count) {
        const Inst *inst = def(m, POP(work));
        if (definedness(m, unwritten, inst) != AS_ITS_OPERANDS)
            continue;
        if (is_a(inst, OP_ARITHMETIC))
            transfer_annotations(m, inst->id, MOVE_NAMES, inst->id);
        FOR_EACH_OPERAND (i, m, inst)
            visit(m, seen, &work, word(inst, i));
    }
}

/* Optimizers drop the store of an undefined value, and PoCL 7.1 crashes on a variable with none. */
static Id through_memory(Module *m, const Inst *freeze)
{
    Id variable = local_variable(m, function_of(m, freeze), freeze->type);
    EMIT_STATEMENT(m, SpvOpStore, variable, null_constant(m, freeze->type),
                   SpvMemoryAccessVolatileMask);
    EMIT_STATEMENT(m, SpvOpStore, variable, freeze->arg[0]);
    return EMIT(m, SpvOpLoad, freeze->type, variable, SpvMemoryAccessVolatileMask);
}

static void lower_freezes(Module *m)
{
    IdMap unwritten = find_decorated(m, &m->scratch, SpvDecorationFuncParamAttr,
                                     SpvFunctionParameterAttributeNoWrite);
    IdMap maybe_undefined = find_maybe_undefined(m, &unwritten), wrapping = id_map(m, &m->scratch);
    FOR_EACH_OP (freeze, m, OP_FREEZE) {
        Id value = freeze->arg[0];
        if (type_of(m, value) != freeze->type)
            malformed(m, freeze, "does not take and give one type");
        cursor_before(m, freeze);
        if (op(def(m, value)) == OP_POISON || op(def(m, value)) == SpvOpUndef)
            value = null_constant(m, freeze->type);
        else if (id_get(&maybe_undefined, value))
            value = through_memory(m, freeze);
        else
            let_wrap(m, &unwritten, &wrapping, value);
        finish_lowering(m, freeze, value);
    }
}

static void lower_poison(Module *m)
{
    if (has_op(m, OP_FREEZE))
        lower_freezes(m);
    FOR_EACH_OP (poison, m, OP_POISON) {
        edit_inst(m, poison, 3)[0] = 3 << SpvWordCountShift | SpvOpUndef;
        report_rewrite(m, poison);
    }
    FOR_EACH_OP (mode, m, SpvOpExecutionMode) {
        if (word(mode, EXECUTION_MODE_MODE) == EXECUTION_MODE_ARITHMETIC_POISON) {
            remove_inst(m, mode);
            report_rewrite(m, mode);
        }
    }
    drop_feature(m, &poison_freeze);
}

const Rule poison_rule = {
    NAMED_FEATURE("poison"),
    .run = lower_poison,
    .summary = "write poison and freeze without their extension",
    .explanation = "No driver reads SPV_KHR_poison_freeze. Poison becomes OpUndef. A freeze "
                   "becomes its operand where that is sure to be defined, and else a store "
                   "and a volatile load.",
    .effects = SPVL_REFUSAL,
    .symptom = "`unknown extension 'SPV_KHR_poison_freeze'`, or `unsupported capability 5156`",
    .needless_with = "SPV_KHR_poison_freeze",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
