#include "aggregates/survey.h"
#include "ir/operands.h"

Survey survey_create(Module *m)
{
    IdMap empty = id_map(m, &m->scratch);
    return (Survey){.m = m, .splits_signature = empty, .uses = empty};
}

static bool is_aggregate_value(const Module *m, Id value)
{
    return is_aggregate(m, type_of(m, value)) && op(def(m, value)) != SpvOpFunction;
}

bool works_on_parts(const Survey *s, const Inst *inst)
{
    Module *m = s->m;
    switch (op(inst)) {
    case SpvOpLoad:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpUndef:
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
        return is_aggregate(m, inst->type);
    case SpvOpCopyLogical:
        return is_aggregate(m, inst->type) &&
               (!lives_in_memory(m, inst->type) ||
                can_copy_logically(m, inst->type, type_of(m, inst->arg[0])));
    case SpvOpCompositeExtract:
        return is_aggregate_value(m, inst->arg[0]);
    case SpvOpStore:
        return is_aggregate_value(m, word(inst, STORE_OBJECT));
    case SpvOpFunctionCall:
        return id_get(&s->splits_signature, inst->arg[0]);
    case SpvOpFunctionParameter:
        return id_get(&s->splits_signature, s->function->begin->id) && is_aggregate(m, inst->type);
    case SpvOpReturnValue:
        return id_get(&s->splits_signature, s->function->begin->id) &&
               is_aggregate_value(m, word(inst, RETURN_VALUE_VALUE));
    default:
        return false;
    }
}

/* A value that arrives whole whatever we do: from a call that keeps its signature, say. */
static bool arrives_whole(const Survey *s, Id value)
{
    const Inst *inst = def(s->m, value);
    return op(inst) == SpvOpSpecConstantOp ||
           (!is_constant(s->m, value) && !works_on_parts(s, inst));
}

/* What the scalarizer itself leaves around a value that has to be whole. */
static bool is_already_minimal(const Survey *s, const Inst *inst)
{
    Module *m = s->m;
    switch (op(inst)) {
    case SpvOpUndef:
        return true;
    case SpvOpCompositeInsert:
        return arg_count(inst) == 3 && !lives_in_memory(m, inst->type);
    case SpvOpCompositeExtract:
        return arg_count(inst) == 2 && !lives_in_memory(m, type_of(m, inst->arg[0])) &&
               (arrives_whole(s, inst->arg[0]) ||
                op(def(m, inst->arg[0])) == SpvOpCompositeExtract);
    case SpvOpLoad:
        return lives_in_memory(m, inst->type) &&
               (id_get(&s->uses, inst->id) & ~(Use)USED_AGAIN) == USED_WHOLE;
    case SpvOpStore:
        return lives_in_memory(m, type_of(m, word(inst, STORE_OBJECT))) &&
               arrives_whole(s, word(inst, STORE_OBJECT));
    default:
        return false;
    }
}

static void note_uses(Survey *s, const Inst *user)
{
    for (uint32_t i = first_operand(user); i < word_count(user); i++) {
        Id value = word(user, i);
        if (!is_aggregate_value(s->m, value) || word_kind(s->m, user, i) == WORD_LITERAL)
            continue;
        Use known = id_get(&s->uses, value);
        Use use = works_on_parts(s, user) ? USED_IN_PARTS : USED_WHOLE;
        id_set(&s->uses, value, known | use | (known ? USED_AGAIN : 0));
    }
}

const Inst *survey_aggregates(Survey *s, const Function *function)
{
    s->function = function;
    FOR_EACH_INST (inst, function)
        note_uses(s, inst);
    FOR_EACH_INST (inst, function) {
        if (works_on_parts(s, inst) && !is_already_minimal(s, inst))
            return inst;
    }
    return id_get(&s->splits_signature, function->begin->id) ? function->begin : NULL;
}
