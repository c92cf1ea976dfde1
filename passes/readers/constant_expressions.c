/* Readers know few of OpSpecConstantOp's operations, and Mesa's knows none on addresses. The same
 * instructions in a function are no trouble, and the driver folds them once it has specialized. */
#include "analysis/pointers.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

enum { MAX_DEPTH = 32 };

typedef struct Expressions {
    Module *m;
    Numbers all;          /* in module order */
    IdMap depths;         /* of each that can move, from 1 */
    IdMap is_needed;      /* as a constant */
    HashMap copies;       /* by function and expression */
    HashMap is_rewritten; /* by the offset of a user */
} Expressions;

static bool is_well_typed(Module *m, const Inst *plain)
{
    Chain chain;
    Id target = pointee(m, plain->type);
    return is_known_opcode(op(plain)) &&
           (!target || !read_chain(m, plain, &chain) || reached_type(m, &chain) == target);
}

/* A composite is one only if a member is. */
static void note_expression(Expressions *e, const Inst *inst)
{
    Module *m = e->m;
    const Inst *plain = as_instruction(m, inst);
    uint32_t depth = 0;
    for (uint32_t i = first_operand(plain); i < word_count(plain); i++) {
        if (word_kind(m, plain, i) == WORD_ID)
            depth = MAX(depth, id_get(&e->depths, word(plain, i)));
    }
    if ((depth || plain != inst) && depth < MAX_DEPTH && is_well_typed(m, plain)) {
        id_set(&e->depths, inst->id, depth + 1);
        PUSH(&m->scratch, e->all, inst->id);
    }
}

static Id compute(Expressions *e, const Function *function, Id id)
{
    Module *m = e->m;
    uint64_t key = pair_key(function->begin->id, id);
    if (hash_get(&e->copies, key))
        return hash_get(&e->copies, key);
    const Inst *inst = def(m, id), *plain = as_instruction(m, inst);
    Id *args = NEW(&m->scratch, Id, arg_count(plain));
    for (uint32_t i = 0; i < arg_count(plain); i++) {
        uint32_t depth = id_get(&e->depths, plain->arg[i]);
        bool moves = depth && word_kind(m, plain, first_operand(plain) + i) == WORD_ID;
        if (moves && depth >= id_get(&e->depths, id))
            malformed(m, inst, "uses a constant that comes after it");
        args[i] = moves ? compute(e, function, plain->arg[i]) : plain->arg[i];
    }
    Id copy = emit_words(m, plain == inst ? SpvOpCompositeConstruct : op(plain), inst->type, args,
                         arg_count(plain));
    hash_set(&m->scratch, &e->copies, key, copy);
    return copy;
}

/* Scopes, initializers and the like have to be constants. */
static bool takes_computed(const Module *m, const Inst *user, Id id)
{
    switch (op(user)) {
    case SpvOpPhi:
    case SpvOpStore:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpCopyMemorySized:
        return true;
    default:
        return is_a(user, OP_PURE | OP_BRANCH) || opencl_op(m, user) != NOT_OPENCL ||
               (is_pointer(m, type_of(m, id)) && is_known_opcode(op(user)) &&
                !is_a(user, OP_VARIABLE) && !is_inert(m, user));
    }
}

/* All at once, when the first of them has its turn. */
static void compute_operands(Expressions *e, const Function *function, const Inst *user)
{
    Module *m = e->m;
    if (hash_get(&e->is_rewritten, offset_of(m, user)))
        return;
    hash_set(&m->scratch, &e->is_rewritten, offset_of(m, user), true);
    cursor_at_prologue(m, function);
    for (uint32_t i = first_operand(user); i < word_count(user); i++) {
        Id id = word(user, i);
        if (id_get(&e->depths, id) && word_kind(m, user, i) == WORD_ID &&
            takes_computed(m, user, id)) {
            Id copy = compute(e, function, id);
            edit_operands(m, user)[i] = copy;
        }
    }
    report_rewrite(m, user);
}

/* Its users among the expressions have had their turn. */
static void move_expression(Expressions *e, const IdLists *users, Id id)
{
    Module *m = e->m;
    FOR_EACH_LISTED (offset, users, id) {
        const Inst *user = inst_at(m, offset);
        const Function *function = find_function(m, user);
        if (function && takes_computed(m, user, id)) {
            compute_operands(e, function, user);
        } else if (!has_typed_result(user) || !id_get(&e->depths, user->id) ||
                   id_get(&e->is_needed, user->id)) {
            id_set(&e->is_needed, id, true);
        }
    }
    if (!id_get(&e->is_needed, id)) {
        retire_inst(m, def(m, id));
        report_rewrite(m, def(m, id));
    }
}

static void note_mentions(Expressions *e, uint32_t opcode)
{
    FOR_EACH_OP (inst, e->m, opcode) {
        for (uint32_t i = DECORATE_ID_DECORATION + 1; i < word_count(inst); i++) {
            if (id_get(&e->depths, word(inst, i)))
                id_set(&e->is_needed, word(inst, i), true);
        }
    }
}

static void move_constant_expressions(Module *m)
{
    if (!has_op(m, SpvOpSpecConstantOp))
        return;
    Expressions e = {m, .depths = id_map(m, &m->scratch), .is_needed = id_map(m, &m->scratch)};
    for (const Inst *inst = linked_inst(m, first_link(m, SpvOpSpecConstantOp));
         offset_of(m, inst) < end_of_globals(m); inst = next_inst(inst)) {
        if (op(inst) == SpvOpSpecConstantOp || op(inst) == SpvOpSpecConstantComposite ||
            op(inst) == SpvOpConstantComposite)
            note_expression(&e, inst);
    }
    note_mentions(&e, SpvOpDecorateId);
    note_mentions(&e, SpvOpExecutionModeId);
    IdLists users = find_users(m, &e.depths);
    while (e.all.count)
        move_expression(&e, &users, POP(e.all));
}

const Rule constant_expressions_rule = {
    NAMED("constant-expressions"),
    .run = move_constant_expressions,
    .summary = "compute constant expressions in the functions that use them",
    .explanation = "rusticl takes no OpSpecConstantOp on an address, and IGC 1.0.12504 crashes on "
                   "some arithmetic ones. They become instructions of each function that uses "
                   "them. Specialization constants stay as they are.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`spirv_to_nir failed` on a constant address such as `&local_array[1]`; IGC crashes "
               "on an expression of specialization constants",
    .needs[INTEL_GPU] = {.evidence = "OpSMod and OpSelect crash IGC 1.0.12504"},
    .needs[RUSTICL] = {.evidence = "an address crashes 25.0, and is refused by 26.1"},
};
