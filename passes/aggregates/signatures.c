/* A function whose signature is split takes parts, and returns an aggregate through a pointer. */
#include "aggregates/scalarize.h"

/* Parameters are split in order while they fit. Later ones go by pointer, like large ones. */
typedef struct Parameters {
    const Id *types;
    uint32_t count;
    int room;
} Parameters;

static Parameters parameters_of(const Module *m, const Inst *function)
{
    const Inst *type = def(m, function->arg[1]);
    uint32_t count = word_count(type) - 3;
    return (Parameters){words_of(type) + 3, count, MAX_PARAMETERS - 1 - (int)count};
}

static bool spills(Module *m, Parameters *parameters, Id type)
{
    int more = (int)part_count(m, type) - 1;
    if (more > 0 && more > parameters->room)
        return true;
    parameters->room -= more;
    return false;
}

void rewrite_call(Scalarizer *s, const Inst *call)
{
    Module *m = s->m;
    Parameters parameters = parameters_of(m, def(m, call->arg[0]));
    if (arg_count(call) != 1 + parameters.count || call->type != def(m, call->arg[0])->type)
        malformed(m, call, "does not match the signature of its function");

    Id args[1 + MAX_PARAMETERS + 1] = {call->arg[0]};
    uint32_t count = 1;
    for (uint32_t i = 0; i < parameters.count; i++) {
        Id type = parameters.types[i];
        if (spills(m, &parameters, type)) {
            args[count] = local_variable(m, s->function, type);
            store_value(s, args[count++], natural_access(m, type), &call->arg[1 + i], type);
            continue;
        }
        const Id *parts = parts_of(s, &call->arg[1 + i], type);
        for (uint32_t part = 0; part < part_count(m, type); part++)
            args[count++] = parts[part];
    }

    if (!is_aggregate(m, call->type)) {
        emit_words_as(m, call->id, SpvOpFunctionCall, call->type, args, count);
        return;
    }
    const Id *parts = result_parts(s, call);
    bool is_large = lives_in_memory(m, call->type);
    Id result = args[count++] = is_large ? parts[0] : local_variable(m, s->function, call->type);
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
static uint32_t split_parameter(Scalarizer *s, const Inst *parameter, Parameters *parameters,
                                Id *types)
{
    Module *m = s->m;
    const Id *parts = parts_of(s, &parameter->id, parameter->type);
    cursor_before(m, parameter);
    if (spills(m, parameters, parameter->type)) {
        Id pointer = declare_pointer_parameter(m, parameter->type, types);
        cursor_at_prologue(m, s->function);
        load_parts(m, parameter->type, pointer, natural_access(m, parameter->type), parts);
        return 1;
    }
    uint32_t count = part_types(m, parameter->type, types);
    for (uint32_t i = 0; is_aggregate(m, parameter->type) && i < count; i++)
        emit_words_as(m, parts[i], SpvOpFunctionParameter, types[i], NULL, 0);
    return count;
}

void rewrite_signature(Scalarizer *s)
{
    Module *m = s->m;
    const Inst *begin = s->function->begin, *last = begin;
    Parameters parameters = parameters_of(m, begin);
    Id types[1 + MAX_PARAMETERS + 1] = {begin->type};
    uint32_t count = 1, position = 0;
    FOR_EACH_INST (inst, s->function) {
        if (op(inst) != SpvOpFunctionParameter)
            continue;
        if (position == parameters.count || inst->type != parameters.types[position++])
            malformed(m, inst, "does not match the signature of its function");
        count += split_parameter(s, inst, &parameters, types + count);
        last = inst;
    }
    if (is_aggregate(m, begin->type)) {
        types[0] = void_type(m);
        cursor_after(m, last);
        s->result_pointer = declare_pointer_parameter(m, begin->type, &types[count++]);
    }

    Id type = function_type(m, types, count);
    Inst *header = (Inst *)edit_operands(m, begin);
    header->type = types[0];
    /* It now reads or writes its caller's memory. */
    header->arg[0] &= ~(uint32_t)(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
    header->arg[1] = type;
}
