/* PoCL's built-in functions take `noundef` arguments. So where an undefined value could reach one,
 * LLVM concludes that the path is never taken, and drops the guard that leads around it. A zero is
 * as good a value as any. */
#include "analysis/dominance.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "rule.h"
#include "transform/lower.h"

enum { MAX_PROMOTED_SIZE = 128 }; /* a larger variable is taken to stay in memory */

/* All that the arguments of built-in functions are computed from. */
typedef struct Slice {
    Module *m;
    IdMap is_in; /* by node */
    Numbers work;
    IdMap writes; /* by variable: the offset of the first write of all of it, or NEVER_WRITTEN */
} Slice;

enum { NEVER_WRITTEN = MAX_MODULE_WORDS };

static bool may_be_promoted(Module *m, const Inst *inst)
{
    if (!is_private_variable(m, inst) || initializer_of(inst))
        return false;
    Layout layout = layout_of(m, variable_type(m, inst));
    return layout.is_known && layout.size && layout.size <= MAX_PROMOTED_SIZE;
}

static void add_node(Slice *s, Node node)
{
    if (!id_get(&s->is_in, node))
        PUSH(&s->m->scratch, s->work, node);
    id_set(&s->is_in, node, true);
}

static bool is_number(const Module *m, Id type)
{
    return int_width(m, type) || float_width(m, type) || is_bool(m, type) || is_aggregate(m, type);
}

static bool is_undefined_number(Module *m, Id value)
{
    return op(def(m, value)) == SpvOpUndef && is_number(m, type_of(m, value)) &&
           !layout_of(m, type_of(m, value)).is_opaque;
}

static void define_operand(Module *m, const Inst *user, uint32_t index)
{
    if (is_undefined_number(m, word(user, index))) {
        Id zero = null_constant(m, type_of(m, word(user, index)));
        edit_operands(m, user)[index] = zero;
        report_rewrite(m, user);
    }
}

static void add_operands(Slice *s, const Inst *inst)
{
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (is_number(s->m, type_of(s->m, word(inst, i))) && word_kind(s->m, inst, i) == WORD_ID) {
            add_node(s, id_node(s->m, word(inst, i)));
            define_operand(s->m, inst, i);
        }
    }
}

static void add_built_in_calls(Slice *s)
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
    Module *m = s->m;
    FOR_EACH_OP (inst, m, SpvOpExtInst) {
        if (opencl_op(m, inst) != NOT_OPENCL)
            add_operands(s, inst);
    }
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (!function_named(m, call->arg[0])->entry)
            add_operands(s, call);
    }
    FOR_EACH_IN_CLASS (inst, m, OP_SYNCHRONISING) {
        if (find_function(m, inst))
            add_operands(s, inst);
    }
    FOR_EACH_IN_CLASS (inst, m, OP_ATOMIC)
        add_operands(s, inst);
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        FOR_EACH_OP (inst, m, opcodes[i])
            add_operands(s, inst);
    }
}

static void follow_sources(Slice *s)
{
    Module *m = s->m;
    for (Numbers sources = {0}; s->work.count; sources.count = 0) {
        Node node = POP(s->work);
        const Inst *inst = node_inst(m, node);
        if (op(inst) == SpvOpPhi || is_a(inst, OP_ARITHMETIC))
            add_operands(s, inst);
        else if (may_be_promoted(m, inst))
            id_set(&s->writes, inst->id, NEVER_WRITTEN);
        find_sources(m, node, &sources);
        FOR_EACH (Node, source, sources)
            add_node(s, *source);
    }
}

/* ---- Undefined values that go through memory and calls ---- */

static void define_passed_values(Slice *s)
{
    Module *m = s->m;
    FOR_EACH_OP (store, m, SpvOpStore) {
        if (op(def(m, word(store, STORE_OBJECT))) != SpvOpUndef)
            continue;
        Node memory = stored_node(m, word(store, STORE_POINTER));
        if (memory != NO_MEMORY && id_get(&s->is_in, memory))
            define_operand(m, store, STORE_OBJECT);
    }
    FOR_EACH_OP (inst, m, SpvOpReturnValue) {
        if (id_get(&s->is_in, id_node(m, function_of(m, inst)->begin->id)))
            define_operand(m, inst, RETURN_VALUE_VALUE);
    }
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        const Function *callee = function_named(m, call->arg[0]);
        const Inst *parameter = callee->begin;
        for (uint32_t i = FUNCTION_CALL_FUNCTION + 1; callee->entry && i < word_count(call); i++) {
            do
                parameter = next_inst(parameter);
            while (is_inert(m, parameter));
            if (op(parameter) != SpvOpFunctionParameter)
                break;
            if (id_get(&s->is_in, id_node(m, parameter->id)))
                define_operand(m, call, i);
        }
    }
}

/* ---- Variables that may be read before they are written ---- */

static uint64_t bytes_written(Module *m, const Inst *inst)
{
    uint64_t size = 0;
    if (op(inst) == SpvOpStore)
        size = layout_of(m, type_of(m, word(inst, STORE_OBJECT))).size;
    else if (op(inst) == SpvOpCopyMemorySized)
        literal_bits(m, word(inst, COPY_MEMORY_SIZED_SIZE), &size);
    return size;
}

static bool is_written_before(Slice *s, Id variable, const Inst *reader)
{
    Module *m = s->m;
    uint32_t write = id_get(&s->writes, variable);
    if (write == NEVER_WRITTEN || !is_inside(function_of(m, reader), inst_at(m, write)))
        return false;
    Cfg *cfg = cfg_of(m, function_of(m, reader));
    uint32_t first = block_of(cfg, inst_at(m, write)), second = block_of(cfg, reader);
    return !first || first == second || dominates(dominator_tree(m, cfg, FORWARDS), first, second);
}

/* In the form that `aggregates` and `filled-table` leave, since they have run. */
static void fill(Module *m, const Inst *variable)
{
    cursor_at_prologue(m, function_of(m, variable));
    Id type = variable_type(m, variable), typed = cast_pointer(m, variable->id, type);
    if (layout_of(m, type).has_array)
        EMIT_STATEMENT(m, SpvOpLifetimeStart, typed, 0);
    if (is_aggregate(m, type))
        emit_copy(m, type, typed, constant_variable(m, null_constant(m, type)), NULL, 0);
    else
        EMIT_STATEMENT(m, SpvOpStore, typed, null_constant(m, type));
}

static void note_access(Slice *s, const Inst *inst, uint32_t index, IdMap *is_filled)
{
    Module *m = s->m;
    const Inst *variable = def(m, pointer_origin(m, word(inst, index)));
    if (!is_a(variable, OP_VARIABLE) || !id_get(&s->writes, variable->id) ||
        id_get(is_filled, variable->id))
        return;
    if (index == STORE_POINTER && (op(inst) == SpvOpStore || is_a(inst, OP_COPY))) {
        if (id_get(&s->writes, variable->id) == NEVER_WRITTEN &&
            bytes_written(m, inst) >= layout_of(m, variable_type(m, variable)).size)
            id_set(&s->writes, variable->id, offset_of(m, inst));
    } else if (!is_written_before(s, variable->id, inst)) {
        fill(m, variable);
        id_set(is_filled, variable->id, true);
        report_rewrite(m, variable);
    }
}

static void fill_variables(Slice *s)
{
    Module *m = s->m;
    IdMap is_filled = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        FOR_EACH_INST (inst, function) {
            bool only_derives =
                is_a(inst, OP_PURE) && op(inst) != SpvOpSelect && is_pointer(m, inst->type);
            if (only_derives || is_a(inst, OP_LIFETIME) || is_inert(m, inst))
                continue;
            for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
                if (is_pointer(m, type_of(m, word(inst, i))) &&
                    word_kind(m, inst, i) != WORD_LITERAL)
                    note_access(s, inst, i, &is_filled);
            }
        }
    }
    /* The old start of a lifetime would make the variable undefined again. */
    FOR_EACH_IN_CLASS (marker, m, OP_LIFETIME) {
        if (id_get(&is_filled, pointer_origin(m, word(marker, LIFETIME_START_POINTER))))
            remove_inst(m, marker);
    }
}

static bool may_have_undefined_values(Module *m)
{
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (may_be_promoted(m, variable))
            return true;
    }
    return has_op(m, SpvOpUndef);
}

static void define_arguments(Module *m)
{
    if (!may_have_undefined_values(m))
        return;
    Slice s = {m, .is_in = id_map(m, &m->scratch), .writes = id_map(m, &m->scratch)};
    add_built_in_calls(&s);
    if (!s.work.count)
        return;
    follow_sources(&s);
    define_passed_values(&s);
    if (!is_empty_map(&s.writes))
        fill_variables(&s);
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
