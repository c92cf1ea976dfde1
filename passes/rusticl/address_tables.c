/* rusticl takes no address in an initializer. So the table holds nulls instead, and each load from
 * it chooses among the addresses by where in the table it reads. */
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

enum { MAX_ADDRESSES = 256, MAX_DEPTH = 16 };

typedef struct Slot {
    uint64_t offset;
    Id address;
} Slot;

typedef struct Tables {
    Module *m;
    IdMap holds_address; /* by constant: an address, or a composite with one in it */
    IdLists users;
    IdMap seen_for;     /* by user: the last table that led to it */
    VECTOR(Slot) slots; /* of the table at hand */
    Numbers loads;
} Tables;

static bool is_composite(const Inst *inst)
{
    return op(inst) == SpvOpSpecConstantComposite || op(inst) == SpvOpConstantComposite;
}

static void find_addresses(Tables *t)
{
    Module *m = t->m;
    for (const Inst *inst = m->memory_model; offset_of(m, inst) < end_of_globals(m);
         inst = next_inst(inst)) {
        bool holds = is_a(inst, OP_VARIABLE);
        if (op(inst) == SpvOpSpecConstantOp || is_composite(inst)) {
            for (uint32_t i = first_operand(inst); i < word_count(inst); i++)
                holds |=
                    id_get(&t->holds_address, word(inst, i)) && word_kind(m, inst, i) == WORD_ID;
        }
        if (holds)
            id_set(&t->holds_address, inst->id, true);
    }
}

static bool list_slots(Tables *t, Id value, uint64_t offset, uint32_t depth)
{
    Module *m = t->m;
    const Inst *inst = def(m, value);
    if (!id_get(&t->holds_address, value))
        return true;
    if (is_pointer(m, inst->type)) {
        PUSH(&m->scratch, t->slots, (Slot){offset, value});
        return t->slots.count <= MAX_ADDRESSES;
    }
    Layout layout = layout_of(m, inst->type);
    if (!is_composite(inst) || !is_aggregate(m, inst->type) || !layout.is_known ||
        depth == MAX_DEPTH || arg_count(inst) != member_count(m, inst->type))
        return false;
    bool is_struct = op(def(m, inst->type)) == SpvOpTypeStruct;
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        uint64_t start = is_struct ? layout.offsets[i] : layout.size / arg_count(inst) * i;
        if (!list_slots(t, inst->arg[i], offset + start, depth + 1))
            return false;
    }
    return true;
}

static bool may_be_address(const Module *m, Id type)
{
    return is_pointer(m, type) || (int_width(m, type) == m->pointer_width && !is_vector(m, type));
}

/* False if a pointer into the table is used for anything but loads of single members. */
static bool list_loads(Tables *t, Id table)
{
    Module *m = t->m;
    Numbers pointers = {0};
    PUSH(&m->scratch, pointers, table);
    while (pointers.count) {
        Id pointer = POP(pointers);
        FOR_EACH_LISTED (offset, &t->users, pointer) {
            const Inst *user = inst_at(m, offset);
            if (!has_typed_result(user))
                return false;
            if (id_get(&t->seen_for, user->id) == table)
                continue;
            id_set(&t->seen_for, user->id, table);
            if (op(user) != SpvOpLoad && pointer_origin(m, user->id) == table)
                PUSH(&m->scratch, pointers, user->id);
            else if (op(user) == SpvOpLoad && may_be_address(m, user->type))
                PUSH(&m->scratch, t->loads, user->id);
            else if (op(user) != SpvOpLoad || !is_opencl_number(m, user->type) ||
                     int_width(m, user->type) == m->pointer_width)
                return false;
        }
    }
    return true;
}

static Id without_addresses(Tables *t, Id value)
{
    Module *m = t->m;
    const Inst *inst = def(m, value);
    if (!id_get(&t->holds_address, value))
        return value;
    if (!is_composite(inst))
        return emit_words(m, SpvOpConstantNull, inst->type, NULL, 0);
    Id *members = NEW(&m->scratch, Id, arg_count(inst));
    for (uint32_t i = 0; i < arg_count(inst); i++)
        members[i] = without_addresses(t, inst->arg[i]);
    return emit_words(m, SpvOpSpecConstantComposite, inst->type, members, arg_count(inst));
}

static Id address_of(Module *m, Id pointer)
{
    return EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), pointer);
}

static void choose_address(Tables *t, Id table, const Inst *load)
{
    Module *m = t->m;
    cursor_before(m, load);
    Id start = address_of(m, table);
    Id offset = binary(m, SpvOpISub, address_of(m, word(load, LOAD_POINTER)), start);
    Id value = emit_words(m, SpvOpLoad, load->type, load->arg, arg_count(load));
    if (is_pointer(m, load->type))
        value = address_of(m, value);
    FOR_EACH (Slot, slot, t->slots) {
        Id is_here = compare(m, SpvOpIEqual, offset, constant(m, type_of(m, offset), slot->offset));
        value =
            choose(m, is_here, bitcast(m, type_of(m, value), address_of(m, slot->address)), value);
    }
    finish_lowering(m, load,
                    is_pointer(m, load->type) ? EMIT(m, SpvOpConvertUToPtr, load->type, value)
                                              : value);
}

static void empty_table(Tables *t, const Inst *table)
{
    Module *m = t->m;
    t->slots.count = t->loads.count = 0;
    if (!list_slots(t, initializer_of(table), 0, 0)) {
        report_left(m, table, "the table has over %d addresses, or one that is no pointer",
                    MAX_ADDRESSES);
    } else if (!list_loads(t, table->id)) {
        report_left(m, table, "the table is used for more than loads of single members");
    } else {
        FOR_EACH (Id, load, t->loads)
            choose_address(t, table->id, def(m, *load));
        cursor_before(m, table);
        Id emptied = without_addresses(t, initializer_of(table));
        edit_operands(m, table)[word_count(table) - 1] = emptied;
        report_rewrite(m, table);
    }
}

static bool may_hold_address(const Module *m, const Inst *variable)
{
    const Inst *value = def(m, initializer_of(variable));
    return !is_private_variable(m, variable) &&
           (op(value) == SpvOpSpecConstantOp || op(value) == SpvOpSpecConstantComposite ||
            is_a(value, OP_VARIABLE));
}

static void empty_address_tables(Module *m)
{
    Tables t = {m, .holds_address = id_map(m, &m->scratch), .seen_for = id_map(m, &m->scratch)};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (!may_hold_address(m, variable))
            continue;
        if (is_empty_map(&t.holds_address)) {
            find_addresses(&t);
            t.users = find_users(m, NULL);
        }
        if (id_get(&t.holds_address, initializer_of(variable)))
            empty_table(&t, variable);
    }
}

const Rule address_tables_rule = {
    NAMED("address-tables"),
    .run = empty_address_tables,
    .summary = "take the addresses out of initializers",
    .explanation = "rusticl takes no address in an initializer, as in a table of strings. The "
                   "table gets nulls, and each load from it chooses the address in code.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`spirv_to_nir failed` on a constant table of pointers or strings",
    .advice = "keep offsets in the table in place of pointers",
    .loses = "the contents of such a table for other modules",
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
