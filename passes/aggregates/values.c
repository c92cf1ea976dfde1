#include "aggregates/values.h"

#include <string.h>

typedef struct Split {
    const Function *function; /* a constant is split anew in each function */
    const Id *parts;          /* null while its operands are being split */
} Split;

Values values_create(const Survey *survey)
{
    Module *m = survey->m;
    return (Values){.m = m, .survey = survey, .numbers = id_map(m, &m->scratch)};
}

static Split *find_split(Values *v, Id value)
{
    uint32_t number = id_get(&v->numbers, value);
    Split *split = number ? &v->splits.items[number - 1] : NULL;
    return split && split->function == v->survey->function ? split : NULL;
}

static void check_type(Values *v, Id value, Id type)
{
    Module *m = v->m;
    Id actual = type_of(m, value);
    if (actual != type &&
        (!is_aggregate(m, actual) || part_count(m, actual) != part_count(m, type) ||
         lives_in_memory(m, actual) != lives_in_memory(m, type)))
        malformed(m, v->survey->function->begin,
                  "has an aggregate operand that is undefined or of the wrong type");
}

/* The parts of an operand that was split before its user. */
static const Id *ready_parts(Values *v, const Id *value, Id type)
{
    if (!is_aggregate(v->m, type))
        return value;
    check_type(v, *value, type);
    const Split *split = find_split(v, *value);
    if (!split || !split->parts)
        malformed(v->m, def(v->m, *value), "depends on its own result");
    return split->parts;
}

Path follow_indices(Module *m, const Inst *inst, uint32_t first, Id type)
{
    bool is_small = !lives_in_memory(m, type);
    Path path = {.type = type, .next_arg = first};
    for (; path.next_arg < arg_count(inst) && is_aggregate(m, path.type); path.next_arg++) {
        uint32_t index = inst->arg[path.next_arg];
        if (!member_type(m, path.type, index) || (is_small && index >= member_count(m, path.type)))
            malformed(m, inst, "has an index out of range");
        if (is_small)
            path.first_part += first_part_of_member(m, path.type, index);
        path.type = member_type(m, path.type, index);
    }
    return path;
}

/* Inserts into a value that nothing else reads reuse its variable, so a chain of them is cheap. */
static bool can_insert_in_place(Values *v, Id composite)
{
    uint32_t opcode = op(def(v->m, composite));
    return !(id_get(&v->survey->uses, composite) & USED_AGAIN) &&
           (opcode == SpvOpCompositeInsert || opcode == SpvOpLoad || opcode == SpvOpPhi);
}

static Id variable_for(Values *v, const Inst *inst)
{
    Module *m = v->m;
    if (works_on_parts(v->survey, inst)) {
        if (op(inst) == SpvOpFunctionParameter || op(inst) == SpvOpSelect)
            return promise(m, pointer_type(m, SpvStorageClassFunction, inst->type));
        if (op(inst) == SpvOpCopyObject)
            return *ready_parts(v, &inst->arg[0], inst->type);
        if (op(inst) == SpvOpCompositeInsert && can_insert_in_place(v, inst->arg[1]))
            return *ready_parts(v, &inst->arg[1], inst->type);
    }
    Id variable = local_variable(m, v->survey->function, inst->type);
    if (is_constant(m, inst->id) && op(inst) != SpvOpUndef) {
        cursor_at_prologue(m, v->survey->function);
        load_parts(m, inst->type, constant_variable(m, inst->id), natural_access(m, inst->type),
                   &variable);
    }
    return variable;
}

static void join_members(Values *v, const Inst *inst, Id *leaves)
{
    if (arg_count(inst) != member_count(v->m, inst->type))
        malformed(v->m, inst, "has the wrong number of constituents");
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        Id member = member_type(v->m, inst->type, i);
        uint32_t count = part_count(v->m, member);
        memcpy(leaves, ready_parts(v, &inst->arg[i], member), count * sizeof *leaves);
        leaves += count;
    }
}

static void insert_leaves(Values *v, const Inst *inst, Id *leaves, uint32_t count)
{
    Path path = follow_indices(v->m, inst, 2, inst->type);
    memcpy(leaves, ready_parts(v, &inst->arg[1], inst->type), count * sizeof *leaves);
    if (path.next_arg < arg_count(inst)) {
        leaves[path.first_part] = new_id(v->m); /* the vector with one lane changed */
    } else {
        memcpy(leaves + path.first_part, ready_parts(v, &inst->arg[0], path.type),
               part_count(v->m, path.type) * sizeof *leaves);
    }
}

static const Id *find_leaves(Values *v, const Inst *inst)
{
    Module *m = v->m;
    uint32_t count = part_count(m, inst->type);
    Id *leaves = NEW(&m->scratch, Id, count);
    Id whole = op(inst) == SpvOpCompositeExtract ? type_of(m, inst->arg[0]) : 0;
    switch (op(inst)) {
    case SpvOpUndef:
    case SpvOpConstantNull:
        part_types(m, inst->type, leaves);
        for (uint32_t i = 0; i < count; i++)
            leaves[i] = op(inst) == SpvOpUndef ? undef(m, leaves[i]) : null_constant(m, leaves[i]);
        return leaves;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        join_members(v, inst, leaves);
        return leaves;
    case SpvOpCompositeInsert:
        insert_leaves(v, inst, leaves, count);
        return leaves;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        return ready_parts(v, &inst->arg[0], inst->type);
    case SpvOpCompositeExtract:
        if (lives_in_memory(m, whole))
            break;
        Path path = follow_indices(m, inst, 1, whole);
        if (!is_aggregate(m, path.type))
            malformed(m, inst, "has the wrong result type");
        check_type(v, inst->id, path.type);
        return ready_parts(v, &inst->arg[0], whole) + path.first_part;
    default:
        break;
    }

    for (uint32_t i = 0; i < count; i++)
        leaves[i] = new_id(m);
    if (!find_function(m, inst)) {
        cursor_at_prologue(m, v->survey->function);
        take_apart(m, inst->type, inst->id, leaves);
    }
    return leaves;
}

static const Id *find_parts(Values *v, const Inst *inst)
{
    if (!lives_in_memory(v->m, inst->type))
        return find_leaves(v, inst);
    Id *variable = NEW(&v->m->scratch, Id, 1);
    *variable = variable_for(v, inst);
    return variable;
}

/* The operands whose parts make up those of `inst`. */
static uint32_t rearranged_args(Values *v, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        return lives_in_memory(v->m, inst->type) ? 0 : arg_count(inst);
    case SpvOpCompositeInsert:
        return 2;
    case SpvOpCompositeExtract:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        return 1;
    default:
        return 0;
    }
}

/* Depth first on an explicit stack, since a chain of inserts can be as long as the module. */
static void split_with_operands(Values *v, Id value)
{
    Module *m = v->m;
    PUSH(&m->scratch, v->unsplit, value);
    while (v->unsplit.count) {
        const Inst *inst = def(m, v->unsplit.items[v->unsplit.count - 1]);
        Split *split = find_split(v, inst->id);
        if (split) {
            if (!split->parts)
                split->parts = find_parts(v, inst);
            v->unsplit.count--;
            continue;
        }
        PUSH(&m->scratch, v->splits, (Split){.function = v->survey->function});
        id_set(&v->numbers, inst->id, v->splits.count);
        for (uint32_t i = rearranged_args(v, inst); i--;) {
            if (is_aggregate(m, type_of(m, inst->arg[i])) && !find_split(v, inst->arg[i]))
                PUSH(&m->scratch, v->unsplit, inst->arg[i]);
        }
    }
}

const Id *parts_of(Values *v, const Id *value, Id type)
{
    if (is_aggregate(v->m, type) && !find_split(v, *value)) {
        check_type(v, *value, type);
        Cursor saved = edits(v->m)->cursor;
        split_with_operands(v, *value);
        edits(v->m)->cursor = saved;
    }
    return ready_parts(v, value, type);
}
