/* LLVM's pointers have no types, and both of its producers lose track of them in constant
 * expressions. A byte offset into a table comes out as a chain that gives a pointer to bytes, but
 * whose base still has the table's type. Validators do not look, and readers scale the offset. */
#include "analysis/pointers.h"
#include "rule.h"
#include "transform/lower.h"

static Id constant_cast(Module *m, Id type, Id pointer)
{
    return type_of(m, pointer) == type ? pointer
                                       : EMIT(m, SpvOpSpecConstantOp, type, SpvOpBitcast, pointer);
}

/* llvm-spirv writes the one index. LLVM's backend puts a zero in front of a byte offset. */
static Id meant_index(const Module *m, const Chain *chain, Id element)
{
    uint64_t first;
    if (!chain->has_element || chain->count == 1)
        return chain->has_element ? chain->indices[0] : 0;
    bool is_byte = int_width(m, element) == 8 && !is_vector(m, element);
    return chain->count == 2 && is_byte && literal_bits(m, chain->indices[0], &first) && !first
               ? chain->indices[1]
               : 0;
}

static void repair_chain(Module *m, const Inst *inst)
{
    Chain chain;
    Id element = pointee(m, inst->type);
    if (!element || !read_chain(m, as_instruction(m, inst), &chain) || !chain.over ||
        reached_type(m, &chain) == element)
        return;
    Id index = meant_index(m, &chain, element);
    if (!index || pointer_storage(m, chain.base) != storage_class(m, inst->type)) {
        report_left(m, inst,
                    "the chain's indices do not lead to its type, and what they count is unknown");
        return;
    }
    cursor_before(m, inst);
    set_args(m, inst, WORDS(inst->arg[0], constant_cast(m, inst->type, chain.base), index));
    report_rewrite(m, inst);
}

/* A variable is no constant, but a cast of it is. */
static bool needs_cast(const Module *m, Id value, Id type)
{
    return is_pointer(m, type) && pointer_storage(m, value) == storage_class(m, type) &&
           (type_of(m, value) != type || is_a(def(m, value), OP_VARIABLE));
}

/* `is_late` holds the composites that have become specialization constants. */
static void repair_composite(Module *m, const Inst *inst, IdMap *is_late)
{
    bool has_late_member = false, has_cast = false;
    cursor_before(m, inst);
    for (uint32_t i = 0; i < arg_count(inst); i++) {
        const Inst *member = def(m, inst->arg[i]);
        has_late_member |= id_get(is_late, inst->arg[i]) || is_a(member, OP_SPEC_CONSTANT);
        Id type = member_type(m, inst->type, i);
        if (needs_cast(m, inst->arg[i], type)) {
            Id cast = EMIT(m, SpvOpSpecConstantOp, type, SpvOpBitcast, inst->arg[i]);
            ((Inst *)edit_operands(m, inst))->arg[i] = cast;
            has_cast = true;
        }
    }
    if (has_cast || (has_late_member && op(inst) == SpvOpConstantComposite)) {
        edit_operands(m, inst)[0] =
            word_count(inst) << SpvWordCountShift | SpvOpSpecConstantComposite;
        id_set(is_late, inst->id, true);
        report_rewrite(m, inst);
    }
}

static bool has_specialization(const Module *m)
{
    ClassWalk walk = walk_class(OP_SPEC_CONSTANT);
    return next_in_class(m, &walk);
}

static void repair_constant_pointers(Module *m)
{
    bool may_be_late = has_specialization(m);
    IdMap is_late = id_map(m, &m->scratch);
    FOR_EACH_OP (inst, m, SpvOpSpecConstantOp)
        repair_chain(m, inst);
    FOR_EACH_OP (inst, m, SpvOpConstantComposite) {
        Id first = member_type(m, inst->type, 0);
        if (may_be_late || is_pointer(m, first) || is_aggregate(m, first) ||
            op(def(m, inst->type)) == SpvOpTypeStruct)
            repair_composite(m, inst, &is_late);
    }
    FOR_EACH_OP (inst, m, SpvOpSpecConstantComposite)
        repair_composite(m, inst, &is_late);
}

const Rule constant_pointers_rule = {
    NAMED("constant-pointers"),
    .run = repair_constant_pointers,
    .summary = "give constant pointers into tables the types that they mean",
    .explanation = "clang writes a constant pointer into a table as a byte offset from a base that "
                   "is not a pointer to bytes, and drivers scale that offset. The base is cast "
                   "first. Tables of such pointers get the right member types and opcode.",
    .effects = SPVL_WRONG_RESULTS | SPVL_REFUSAL,
    .symptom = "a constant pointer such as `table + 1` points too far, or `OpConstantComposite "
               "must not have spec constant operands`",
    .advice = "compute the pointer in the kernel",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2023.2.0 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "constant-expressions needs the right types"},
    .needs[POCL] = {.evidence = "wrong results on 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
