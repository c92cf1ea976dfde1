/* PoCL's built-in functions take `noundef` arguments. So where an undefined value could reach one,
 * LLVM concludes that the path is never taken, and drops the guard that leads around it. A zero is
 * as good a value as any. */
#include "analysis/calls.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "pocl/unset_variables.h"
#include "rule.h"
#include "transform/lower.h"

typedef struct Operand {
    const Inst *user;
    uint32_t index;
} Operand;

typedef VECTOR(Operand) Operands;

static void mark_function(Module *m, IdMap *functions, const Inst *inst)
{
    const Function *function = find_function(m, inst);
    if (function)
        id_set(functions, function->begin->id, true);
}

/* Those from which a value may get to a built-in function. To follow the values themselves takes
 * longer, and spares hardly a module. */
static IdMap find_exposed_functions(Module *m)
{
    static const uint32_t opcodes[] = {SpvOpDot,
                                       SpvOpAny,
                                       SpvOpAll,
                                       SpvOpIsNan,
                                       SpvOpIsInf,
                                       SpvOpIsFinite,
                                       SpvOpIsNormal,
                                       SpvOpSignBitSet,
                                       SpvOpBitCount,
                                       SpvOpSatConvertSToU,
                                       SpvOpSatConvertUToS,
                                       SpvOpImageWrite,
                                       SpvOpImageRead,
                                       SpvOpImageSampleExplicitLod};
    IdMap functions = id_map(m, &m->scratch);
    FOR_EACH_OP (inst, m, SpvOpExtInst) {
        if (opencl_op(m, inst) != NOT_OPENCL)
            mark_function(m, &functions, inst);
    }
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (!function_named(m, call->arg[0])->entry && built_in_of(m, call->arg[0]) == NO_BUILT_IN)
            mark_function(m, &functions, call);
    }
    FOR_EACH_IN_CLASS (inst, m, OP_SYNCHRONISING) {
        if (op(inst) != SpvOpControlBarrier)
            mark_function(m, &functions, inst);
    }
    FOR_EACH_IN_CLASS (inst, m, OP_ATOMIC)
        mark_function(m, &functions, inst);
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        FOR_EACH_OP (inst, m, opcodes[i])
            mark_function(m, &functions, inst);
    }
    /* A conversion that saturates or rounds is a call too. */
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
        uint32_t decoration = word(inst, DECORATE_DECORATION);
        if (decoration == SpvDecorationSaturatedConversion ||
            decoration == SpvDecorationFPRoundingMode)
            mark_function(m, &functions, def(m, word(inst, DECORATE_TARGET)));
    }
    mark_callers(m, &functions);
    mark_callees(m, &functions);
    return functions;
}

static bool is_undefined_number(Module *m, Id value)
{
    const Inst *inst = def(m, value);
    return op(inst) == SpvOpUndef && !is_pointer(m, inst->type) &&
           (is_bool(m, inst->type) || !layout_of(m, inst->type).is_opaque);
}

/* Those that pass an OpUndef on whole. Vectors are also built on one, lane by
 * lane, and that does no harm. */
static Operands find_undefined_operands(Module *m)
{
    static const struct {
        uint32_t opcode, first, stride;
    } uses[] = {{SpvOpPhi, PHI_VARIABLE, 2},
                {SpvOpSelect, SELECT_OBJECT_1, 1},
                {SpvOpStore, STORE_OBJECT, MAX_INST_WORDS},
                {SpvOpReturnValue, RETURN_VALUE_VALUE, 1},
                {SpvOpFunctionCall, FUNCTION_CALL_FUNCTION + 1, 1},
                {SpvOpExtInst, EXT_INST_OPERAND_1, 1}};
    Operands found = {0};
    for (size_t i = 0; i < COUNT_OF(uses) && has_op(m, SpvOpUndef); i++) {
        FOR_EACH_OP (inst, m, uses[i].opcode) {
            for (uint32_t at = uses[i].first; at < word_count(inst); at += uses[i].stride) {
                if (is_undefined_number(m, word(inst, at)) && !is_inert(m, inst) &&
                    word_kind(m, inst, at) == WORD_ID)
                    PUSH(&m->scratch, found, (Operand){inst, at});
            }
        }
    }
    return found;
}

/* In the form that `aggregates` and `filled-table` leave, since they have run. */
static void fill(Module *m, const Inst *variable)
{
    cursor_at_prologue(m, function_of(m, variable));
    if (edits(m)->cursor.offset <= offset_of(m, variable)) /* see late-variables */
        cursor_after(m, variable);
    Id type = variable_type(m, variable), typed = cast_pointer(m, variable->id, type);
    if (layout_of(m, type).has_array)
        EMIT_STATEMENT(m, SpvOpLifetimeStart, typed, 0);
    if (is_aggregate(m, type))
        emit_copy(m, type, typed, constant_variable(m, null_constant(m, type)), NULL, 0);
    else
        EMIT_STATEMENT(m, SpvOpStore, typed, null_constant(m, type));
}

static void define_arguments(Module *m)
{
    Operands operands = find_undefined_operands(m);
    Numbers variables = find_unset_variables(m);
    if (!operands.count && !variables.count)
        return;
    IdMap exposed = find_exposed_functions(m), is_filled = id_map(m, &m->scratch);
    FOR_EACH (Operand, operand, operands) {
        if (id_get(&exposed, function_of(m, operand->user)->begin->id)) {
            Id zero = null_constant(m, type_of(m, word(operand->user, operand->index)));
            edit_operands(m, operand->user)[operand->index] = zero;
            report_rewrite(m, operand->user);
        }
    }
    FOR_EACH (Id, variable, variables) {
        if (id_get(&exposed, function_of(m, def(m, *variable))->begin->id)) {
            fill(m, def(m, *variable));
            id_set(&is_filled, *variable, true);
            report_rewrite(m, def(m, *variable));
        }
    }
    /* The old start of a lifetime would make the variable undefined again. */
    FOR_EACH_IN_CLASS (marker, m, OP_LIFETIME) {
        if (id_get(&is_filled, pointer_origin(m, word(marker, LIFETIME_START_POINTER))))
            remove_inst(m, marker);
    }
}

const Rule undefined_arguments_rule = {
    NAMED("undefined-arguments"),
    .run = define_arguments,
    .summary = "give built-in functions zeros in place of undefined values",
    .explanation = "PoCL takes it that no undefined value reaches a built-in function, and drops a "
                   "guard that would let one through, even if the result is never used. Such an "
                   "OpUndef becomes zero, and such a variable starts as zero.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH,
    .symptom = "work-items pass a bounds check and corrupt the heap, as in clFFT",
    .needs[POCL] = {.evidence = "5.0 to 7.1 write out of bounds"},
};
