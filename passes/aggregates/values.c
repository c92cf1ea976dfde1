/* Gives each aggregate value its parts. Loads, phis and calls get new ids for them. Inserts,
 * extracts and copies only rearrange the parts of their operands, and so cost no code. */
#include "aggregates/scalarize.h"

#include <string.h>

typedef struct Split {
    const Function *function; /* a constant is split anew in each function */
    const Id *parts;          /* null while its operands are being split */
} Split;

static Split *find_split(Scalarizer *s, Id value)
{
    uint32_t number = id_get(&s->numbers, value);
    Split *split = number ? &s->splits.items[number - 1] : NULL;
    return split && split->function == s->function ? split : NULL;
}

static void check_type(Scalarizer *s, Id value, Id type)
{
    Module *m = s->m;
    Id actual = type_of(m, value);
    if (actual != type &&
        (!is_aggregate(m, actual) || part_count(m, actual) != part_count(m, type) ||
         lives_in_memory(m, actual) != lives_in_memory(m, type)))
        malformed(m, s->function->begin,
                  "has an aggregate operand that is undefined or of the wrong type");
}

/* The parts of an operand that was split before its user. */
static const Id *ready_parts(Scalarizer *s, const Id *value, Id type)
{
    if (!is_aggregate(s->m, type))
        return value;
    check_type(s, *value, type);
    const Split *split = find_split(s, *value);
    if (!split || !split->parts)
        malformed(s->m, def(s->m, *value), "depends on its own result");
    return split->parts;
}

Path follow_indices(Scalarizer *s, const Inst *inst, uint32_t first, Id type)
{
    Module *m = s->m;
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
static bool can_insert_in_place(Scalarizer *s, Id composite)
{
    uint32_t opcode = op(def(s->m, composite));
    return !(id_get(&s->uses, composite) & USED_AGAIN) &&
           (opcode == SpvOpCompositeInsert || opcode == SpvOpLoad || opcode == SpvOpPhi);
}

static Id variable_for(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
    if (works_on_parts(s, inst)) {
        if (op(inst) == SpvOpFunctionParameter || op(inst) == SpvOpSelect)
            return promise(m, pointer_type(m, SpvStorageClassFunction, inst->type));
        if (op(inst) == SpvOpCopyObject)
            return *ready_parts(s, &inst->arg[0], inst->type);
        if (op(inst) == SpvOpCompositeInsert && can_insert_in_place(s, inst->arg[1]))
            return *ready_parts(s, &inst->arg[1], inst->type);
    }
    Id variable = local_variable(m, s->function, inst->type);
    if (is_constant(m, inst->id) && op(inst) != SpvOpUndef) {
        cursor_at_prologue(m, s->function);
        load_parts(m, inst->type, constant_variable(m, inst->id), natural_access(m, inst->type),
                   &variable);
    }
    return variable;
}

static void join_members(Scalarizer *s, const Inst *inst, Id *leaves)
{
    if (arg_count(inst) != member_count(s->m, inst->type))
        malformed(s->m, inst, "has the wrong number of constituents");
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        Id member = member_type(s->m, inst->type, i);
        uint32_t count = part_count(s->m, member);
        memcpy(leaves, ready_parts(s, &inst->arg[i], member), count * sizeof *leaves);
        leaves += count;
    }
}

static void insert_leaves(Scalarizer *s, const Inst *inst, Id *leaves, uint32_t count)
{
    Path path = follow_indices(s, inst, 2, inst->type);
    memcpy(leaves, ready_parts(s, &inst->arg[1], inst->type), count * sizeof *leaves);
    if (path.next_arg < arg_count(inst)) {
        leaves[path.first_part] = new_id(s->m); /* the vector with one lane changed */
    } else {
        memcpy(leaves + path.first_part, ready_parts(s, &inst->arg[0], path.type),
               part_count(s->m, path.type) * sizeof *leaves);
    }
}

static const Id *find_leaves(Scalarizer *s, const Inst *inst)
{
    Module *m = s->m;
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
        join_members(s, inst, leaves);
        return leaves;
    case SpvOpCompositeInsert:
        insert_leaves(s, inst, leaves, count);
        return leaves;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        return ready_parts(s, &inst->arg[0], inst->type);
    case SpvOpCompositeExtract:
        if (lives_in_memory(m, whole))
            break;
        Path path = follow_indices(s, inst, 1, whole);
        if (!is_aggregate(m, path.type))
            malformed(m, inst, "has the wrong result type");
        check_type(s, inst->id, path.type);
        return ready_parts(s, &inst->arg[0], whole) + path.first_part;
    default:
        break;
    }

    for (uint32_t i = 0; i < count; i++)
        leaves[i] = new_id(m);
    if (!find_function(m, inst)) {
        cursor_at_prologue(m, s->function);
        take_apart(m, inst->type, inst->id, leaves);
    }
    return leaves;
}

static const Id *find_parts(Scalarizer *s, const Inst *inst)
{
    if (!lives_in_memory(s->m, inst->type))
        return find_leaves(s, inst);
    Id *variable = NEW(&s->m->scratch, Id, 1);
    *variable = variable_for(s, inst);
    return variable;
}

/* The operands whose parts make up those of `inst`. */
static uint32_t rearranged_args(Scalarizer *s, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        return lives_in_memory(s->m, inst->type) ? 0 : arg_count(inst);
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
static void split_with_operands(Scalarizer *s, Id value)
{
    Module *m = s->m;
    PUSH(&m->scratch, s->unsplit, value);
    while (s->unsplit.count) {
        const Inst *inst = def(m, s->unsplit.items[s->unsplit.count - 1]);
        Split *split = find_split(s, inst->id);
        if (split) {
            if (!split->parts)
                split->parts = find_parts(s, inst);
            s->unsplit.count--;
            continue;
        }
        PUSH(&m->scratch, s->splits, (Split){.function = s->function});
        id_set(&s->numbers, inst->id, s->splits.count);
        for (uint32_t i = rearranged_args(s, inst); i--;) {
            if (is_aggregate(m, type_of(m, inst->arg[i])) && !find_split(s, inst->arg[i]))
                PUSH(&m->scratch, s->unsplit, inst->arg[i]);
        }
    }
}

const Id *parts_of(Scalarizer *s, const Id *value, Id type)
{
    if (is_aggregate(s->m, type) && !find_split(s, *value)) {
        check_type(s, *value, type);
        Cursor saved = edits(s->m)->cursor;
        split_with_operands(s, *value);
        edits(s->m)->cursor = saved;
    }
    return ready_parts(s, value, type);
}
