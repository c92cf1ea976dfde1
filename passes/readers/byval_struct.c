/* Intel's drivers pass only structs by value. A struct of one member has that member's size and
 * alignment, so the host sets the argument as before. */
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/lower.h"

typedef struct Wrapping {
    Module *m;
    IdMap by_value;
    IdMap structs; /* by member type */
} Wrapping;

static bool needs_wrapping(const Wrapping *w, const Inst *inst)
{
    if (op(inst) != SpvOpFunctionParameter || !id_get(&w->by_value, inst->id))
        return false;
    Id type = pointee(w->m, inst->type);
    return is_defined(w->m, type) && op(def(w->m, type)) != SpvOpTypeStruct;
}

/* The new parameter inherits the decorations, and the old id becomes a cast of it. */
static Id wrap_parameter(Wrapping *w, const Function *kernel, const Inst *parameter)
{
    Module *m = w->m;
    Id member = pointee(m, parameter->type);
    if (!id_get(&w->structs, member))
        id_set(&w->structs, member, new_struct_type(m, member));
    Id type = pointer_type(m, storage_class(m, parameter->type), id_get(&w->structs, member));

    cursor_before(m, parameter);
    Id wrapped = emit_words(m, SpvOpFunctionParameter, type, NULL, 0);
    remove_inst(m, parameter);
    transfer_annotations(m, parameter->id, MOVE_ALL, wrapped);
    cursor_at_prologue(m, kernel);
    EMIT_AS(m, parameter->id, SpvOpBitcast, parameter->type, wrapped);
    report_rewrite(m, parameter);
    return type;
}

static void update_calls(Module *m, Id kernel, const Numbers *types)
{
    FOR_EACH_LISTED (offset, callers(m), kernel) {
        const Inst *call = inst_at(m, offset);
        Inst *copy = (Inst *)edit_operands(m, call);
        cursor_before(m, call);
        for (uint32_t i = 1; i < MIN(types->count, arg_count(call)); i++)
            copy->arg[i] = bitcast(m, types->items[i], call->arg[i]);
    }
}

static void wrap_kernel(Wrapping *w, const Function *kernel)
{
    Module *m = w->m;
    Numbers types = {0};
    PUSH(&m->scratch, types, kernel->begin->type);
    FOR_EACH_INST (inst, kernel) {
        if (op(inst) == SpvOpFunctionParameter)
            PUSH(&m->scratch, types,
                 needs_wrapping(w, inst) ? wrap_parameter(w, kernel, inst) : inst->type);
    }
    Id type = function_type(m, types.items, types.count);
    edit_operands(m, kernel->begin)[FUNCTION_FUNCTION_TYPE] = type;
    update_calls(m, kernel->begin->id, &types);
}

static void wrap_byval_arguments(Module *m)
{
    if (!has_op(m, SpvOpEntryPoint))
        return;
    Wrapping w = {m,
                  find_decorated(m, &m->scratch, SpvDecorationFuncParamAttr,
                                 SpvFunctionParameterAttributeByVal),
                  id_map(m, &m->scratch)};
    if (is_empty_map(&w.by_value))
        return;
    const Function *done = NULL;
    FOR_EACH_OP (parameter, m, SpvOpFunctionParameter) {
        const Function *function = needs_wrapping(&w, parameter) ? function_of(m, parameter) : done;
        if (function != done && is_kernel(m, function))
            wrap_kernel(&w, function);
        done = function;
    }
}

const Rule byval_struct_rule = {
    NAMED("byval-struct"),
    .run = wrap_byval_arguments,
    .summary = "wrap a by-value kernel argument in a struct",
    .explanation =
        "Intel's drivers pass a ByVal kernel argument only if it is a struct. Any other type is "
        "put in a struct of one member, which has the same size and alignment for the host.",
    .effects = SPVL_REFUSAL,
    .symptom = "`CL_INVALID_KERNEL_ARGS` (-52) at the launch, or `Array type is not allowed as a "
               "kernel argument`",
    .needs[INTEL_CPU] = {.evidence = "2024.2.1 to 2026.2.0 refuse to set an array argument"},
    .needs[INTEL_GPU] = {.evidence = "an array is refused by IGC 1.0.12504, 1.0.17791 and 2.40",
                         .link = IGC_ISSUE(251)},
};
