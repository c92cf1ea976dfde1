#include "aggregates/signatures.h"

/* Parameters are split in order while they fit. Later ones go by pointer, like large ones. */
typedef struct Parameters {
    const Id *types;
    uint32_t count;
    int room;
} Parameters;

static Parameters parameters_of(const Module *m, const Inst *function)
{
    const Inst *type = def(m, word(function, FUNCTION_FUNCTION_TYPE));
    uint32_t count = word_count(type) - TYPE_FUNCTION_PARAMETER_0_TYPE;
    return (Parameters){words_of(type) + TYPE_FUNCTION_PARAMETER_0_TYPE, count,
                        MAX_PARAMETERS - 1 - (int)count};
}

static bool spills(Module *m, Parameters *parameters, Id type)
{
    int more = (int)part_count(m, type) - 1;
    if (more > 0 && more > parameters->room)
        return true;
    parameters->room -= more;
    return false;
}

void rewrite_call(Values *v, const Inst *call)
{
    Module *m = v->m;
    Parameters parameters = parameters_of(m, def(m, call->arg[0]));
    if (arg_count(call) != 1 + parameters.count || call->type != def(m, call->arg[0])->type)
        malformed(m, call, "does not match the signature of its function");

    Id args[1 + MAX_PARAMETERS + 1] = {call->arg[0]};
    uint32_t count = 1;
    for (uint32_t i = 0; i < parameters.count; i++) {
        Id type = parameters.types[i];
        if (spills(m, &parameters, type)) {
            args[count] = local_variable(m, v->survey->function, type);
            store_value(v, args[count++], natural_access(m, type), &call->arg[1 + i], type);
            continue;
        }
        const Id *parts = parts_of(v, &call->arg[1 + i], type);
        for (uint32_t part = 0; part < part_count(m, type); part++)
            args[count++] = parts[part];
    }

    if (!is_aggregate(m, call->type)) {
        emit_words_as(m, call->id, SpvOpFunctionCall, call->type, args, count);
        return;
    }
    const Id *parts = result_parts(v, call);
    bool is_large = lives_in_memory(m, call->type);
    Id result = args[count++] =
        is_large ? parts[0] : local_variable(m, v->survey->function, call->type);
    emit_words(m, SpvOpFunctionCall, void_type(m), args, count);
    if (!is_large)
        load_parts(m, call->type, result, natural_access(m, call->type), parts);
}

static Id declare_pointer_parameter(Module *m, Id pointee_type, Id *type)
{
    *type = pointer_type(m, SpvStorageClassFunction, pointee_type);
    return emit_words(m, SpvOpFunctionParameter, *type, NULL, 0);
}

/* Returns how many parameters it became, and writes their types. */
static uint32_t split_parameter(Values *v, const Inst *parameter, Parameters *parameters, Id *types)
{
    Module *m = v->m;
    const Id *parts = parts_of(v, &parameter->id, parameter->type);
    cursor_before(m, parameter);
    if (spills(m, parameters, parameter->type)) {
        Id pointer = declare_pointer_parameter(m, parameter->type, types);
        cursor_at_prologue(m, v->survey->function);
        load_parts(m, parameter->type, pointer, natural_access(m, parameter->type), parts);
        return 1;
    }
    uint32_t count = part_types(m, parameter->type, types);
    for (uint32_t i = 0; is_aggregate(m, parameter->type) && i < count; i++)
        emit_words_as(m, parts[i], SpvOpFunctionParameter, types[i], NULL, 0);
    return count;
}

Id rewrite_signature(Values *v)
{
    Module *m = v->m;
    const Inst *begin = v->survey->function->begin, *last = begin;
    Parameters parameters = parameters_of(m, begin);
    Id types[1 + MAX_PARAMETERS + 1] = {begin->type};
    uint32_t count = 1, position = 0;
    FOR_EACH_INST (inst, v->survey->function) {
        if (op(inst) != SpvOpFunctionParameter)
            continue;
        if (position == parameters.count || inst->type != parameters.types[position++])
            malformed(m, inst, "does not match the signature of its function");
        count += split_parameter(v, inst, &parameters, types + count);
        last = inst;
    }
    Id result_pointer = 0;
    if (is_aggregate(m, begin->type)) {
        types[0] = void_type(m);
        cursor_after(m, last);
        result_pointer = declare_pointer_parameter(m, begin->type, &types[count++]);
    }

    Id type = function_type(m, types, count);
    uint32_t *header = edit_operands(m, begin);
    header[FUNCTION_RESULT_TYPE] = types[0];
    /* It now reads or writes its caller's memory. */
    header[FUNCTION_FUNCTION_CONTROL] &=
        ~(uint32_t)(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
    header[FUNCTION_FUNCTION_TYPE] = type;
    return result_pointer;
}
