/* A value may diverge if anything may that it is computed from or chosen by. So blocks are nodes of
 * the flow too: each takes divergence from the branches that decide on it, and gives it to the phis
 * that it leads to and the variables that it writes. */
#include "analysis/uniformity.h"
#include "analysis/calls.h"
#include "analysis/control_dependence.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/loops.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/types.h"

enum { DIVERGENT = 1, VISIBLY = 2 };

typedef struct Uniformity {
    Flow flow;
    bool has_writers;
    IdLists writers;      /* by memory node: the offsets of the instructions that write it */
    IdMap may_keep_older; /* by memory node: a read may miss its store of the same iteration */
} Uniformity;

static Facts built_in_facts(uint32_t built_in)
{
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInGlobalOffset:
    case SpvBuiltInWorkDim:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInSubgroupMaxSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInNumEnqueuedSubgroups:
        return 0;
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInGlobalLinearId:
    case SpvBuiltInSubgroupLocalInvocationId:
        return DIVERGENT | VISIBLY;
    default:
        return DIVERGENT;
    }
}

static void add_block_around(Flow *flow, const Inst *inst)
{
    const Cfg *cfg = cfg_of(flow->m, function_of(flow->m, inst));
    flow_input(flow, id_node(flow->m, label_id(&cfg->items[block_of(cfg, inst)])));
}

/* Its operands, and the private memory that it may read through them. */
static Facts add_operands(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (word_kind(m, inst, i) == WORD_LITERAL || !type_of(m, word(inst, i)))
            continue;
        flow_input(flow, id_node(m, word(inst, i)));
        if (!is_a(inst, OP_PURE) && is_pointer(m, type_of(m, word(inst, i))))
            flow_input(flow, loaded_node(m, word(inst, i)));
    }
    return 0;
}

static Facts add_deciders(Flow *flow, const Inst *label)
{
    Module *m = flow->m;
    Cfg *cfg = cfg_of(m, function_of(m, label));
    uint32_t block = block_of(cfg, label);
    if (!block)
        return 0;
    if (!are_deciders_known(m, cfg, block))
        return DIVERGENT;
    FOR_EACH_LISTED (decider, &control_dependence(m, cfg)->deciders, block) {
        flow_input(flow, id_node(m, label_id(&cfg->items[decider])));
        flow_input(flow, id_node(m, test_of(&cfg->items[decider])));
    }
    return 0;
}

/* By the very next instruction, so that it has no effect of its own. */
static bool is_repeated(const Inst *inst)
{
    return next_inst(inst)->head == inst->head &&
           !memcmp(inst, next_inst(inst), word_count(inst) * sizeof(Id));
}

static void find_writers(Module *m, IdLists *writers)
{
    FOR_EACH_IN_CLASS (inst, m, OP_WRITING) {
        if (op(inst) == SpvOpFunctionCall || is_a(inst, OP_LIFETIME) || !find_function(m, inst) ||
            !(memory_written(m, inst) & PRIVATE_MEMORY) || is_repeated(inst))
            continue;
        bool writes_first = op(inst) == SpvOpStore || is_a(inst, OP_COPY);
        for (uint32_t i = first_operand(inst);
             i < (writes_first ? STORE_POINTER + 1 : word_count(inst)); i++) {
            if (stored_node(m, word(inst, i)) != NO_MEMORY)
                list_add(writers, stored_node(m, word(inst, i)), offset_of(m, inst));
        }
    }
}

static void note_read(Module *m, Uniformity *u, const Inst *read, Id pointer)
{
    Node memory = loaded_node(m, pointer);
    uint32_t first = id_get(&u->writers.heads, memory), offset;
    const Function *function = find_function(m, read);
    if (!list_next(&u->writers, &first, &offset) || !function || !may_loop(m, function))
        return;
    Cfg *cfg = cfg_of(m, function);
    const Inst *store = inst_at(m, offset);
    uint32_t from = block_of(cfg, store), to = block_of(cfg, read);
    if (from == to ? read < store : !dominates(dominator_tree(m, cfg, FORWARDS), from, to))
        id_set(&u->may_keep_older, memory, true);
}

static void find_accesses(Module *m, Uniformity *u)
{
    find_writers(m, &u->writers);
    FOR_EACH_OP (load, m, SpvOpLoad)
        note_read(m, u, load, word(load, LOAD_POINTER));
    FOR_EACH_IN_CLASS (copy, m, OP_COPY)
        note_read(m, u, copy, word(copy, COPY_MEMORY_SOURCE));
    u->has_writers = true;
}

/* What a variable holds also depends on who writes it, and where in it. */
static Inputs add_writers(Flow *flow, Id variable, bool has_old_value)
{
    Module *m = flow->m;
    Uniformity *u = flow->context;
    if (!u->has_writers)
        find_accesses(m, u);

    Inputs inputs = {0};
    uint32_t count = has_old_value || id_get(&u->may_keep_older, id_node(m, variable));
    FOR_EACH_LISTED (offset, &u->writers, id_node(m, variable))
        count++;
    FOR_EACH_LISTED (offset, &u->writers, id_node(m, variable)) {
        const Inst *writer = inst_at(m, offset);
        /* A variable that gets each of its values from one store is just that value. */
        if (count > 1 || op(writer) != SpvOpStore || word(writer, STORE_POINTER) != variable) {
            add_block_around(flow, writer);
            add_operands(flow, writer);
            inputs.are_filtered |= !is_volatile_store(writer);
        }
        if (op(writer) != SpvOpStore && !is_a(writer, OP_COPY) &&
            opencl_op(m, writer) == NOT_OPENCL)
            inputs.own = DIVERGENT;
    }
    return inputs;
}

static Inputs variable_inputs(Flow *flow, const Inst *variable)
{
    Module *m = flow->m;
    if (is_private_variable(m, variable)) {
        Inputs inputs = add_writers(flow, variable->id, initializer_of(variable));
        inputs.are_filtered |= id_get(variables_in_memory(m), variable->id);
        return inputs;
    }
    uint32_t built_in = built_in_of(m, variable->id), storage = storage_class(m, variable->type);
    bool is_of_work_item = storage == SpvStorageClassInput || storage == SpvStorageClassPrivate;
    return (Inputs){.own =
                        built_in != NO_BUILT_IN || is_of_work_item ? built_in_facts(built_in) : 0};
}

static Inputs parameter_inputs(Flow *flow, const Inst *parameter)
{
    Module *m = flow->m;
    const Function *function = function_of(m, parameter);
    Inputs inputs = {.are_filtered = true};
    if (storage_class(m, parameter->type) == SpvStorageClassFunction)
        inputs.own = add_writers(flow, parameter->id, true).own;
    else
        inputs.are_filtered = has_role(m, function, CALLED_AGAIN);
    if (has_role(m, function, UNSEEN_CALLERS))
        inputs = (Inputs){DIVERGENT, true};
    return inputs;
}

/* A function's node stands for what it returns. */
static Facts add_returns(Flow *flow, const Function *function)
{
    if (!function->entry)
        return built_in_facts(built_in_of(flow->m, function->begin->id));
    const Cfg *cfg = cfg_of(flow->m, function);
    for (uint32_t block = 0; cfg->exit == cfg->count && block < cfg->count; block++) {
        if (is_return(cfg->items[block].terminator))
            flow_input(flow, id_node(flow->m, label_id(&cfg->items[block])));
    }
    return 0;
}

/* Work-items that enter a plain loop together count alike, whoever else does not enter it. */
static Facts add_choosers(Flow *flow, const Inst *phi)
{
    Module *m = flow->m;
    const Function *function = function_of(m, phi);
    Cfg *cfg = cfg_of(m, function);
    const Block *counts = may_loop(m, function) ? only_exit_test(m, cfg, block_of(cfg, phi)) : NULL;
    if (counts)
        flow_input(flow, id_node(m, test_of(counts)) | FILTERED_INPUT);
    for (uint32_t i = 1; !counts && i < arg_count(phi); i += 2)
        flow_input(flow, id_node(m, phi->arg[i]));
    return 0;
}

static Facts value_inputs(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    switch (op(inst)) {
    case SpvOpFunction:
        return add_returns(flow, function_of(m, inst));
    case SpvOpFunctionCall:
        return function_named(m, inst->arg[0])->entry ? 0 : add_operands(flow, inst);
    case SpvOpPhi:
        return add_choosers(flow, inst);
    case SpvOpSpecConstantOp: /* which may point into a built-in */
        if (pointer_origin(m, inst->id) != inst->id)
            flow_input(flow, id_node(m, pointer_origin(m, inst->id)));
        return 0;
    case SpvOpExtInst:
        if (opencl_op(m, inst) == NOT_OPENCL || opencl_op(m, inst) == OpenCLstd_Printf)
            return DIVERGENT;
        return add_operands(flow, inst);
    case SpvOpLoad:
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
        return add_operands(flow, inst);
    default:
        return is_a(inst, OP_CONSTANT) ? 0
               : is_a(inst, OP_PURE)   ? add_operands(flow, inst)
                                       : DIVERGENT;
    }
}

/* There are at most three dimensions, which the CPU drivers' analyses do not know. */
static bool is_always_zero(Module *m, Id value)
{
    const Inst *shift = def(m, value);
    uint64_t amount;
    return op(shift) == SpvOpShiftRightLogical && literal_bits(m, shift->arg[1], &amount) &&
           amount >= 2 && built_in_read_by(m, def(m, shift->arg[0])) == SpvBuiltInWorkDim;
}

static bool is_id_lane(Module *m, Id value)
{
    const Inst *inst = def(m, value);
    inst = op(inst) == SpvOpUConvert ? def(m, inst->arg[0]) : inst;
    return op(inst) == SpvOpCompositeExtract &&
           built_in_facts(built_in_read_by(m, def(m, inst->arg[0]))) & VISIBLY;
}

/* Divergence is no longer plain to see where a value is kept together with others, from which the
 * optimizer may part it again. It cannot if the variable is volatile. */
static Inputs find_inputs(Flow *flow, const Inst *inst)
{
    if (is_a(inst, OP_VARIABLE))
        return variable_inputs(flow, inst);
    switch (op(inst)) {
    case SpvOpNop: /* private memory of unknown origin */
        return (Inputs){DIVERGENT, true};
    case SpvOpLabel:
        return (Inputs){add_deciders(flow, inst), true};
    case SpvOpFunctionParameter:
        return parameter_inputs(flow, inst);
    case SpvOpBitwiseAnd:
        if (is_always_zero(flow->m, inst->arg[1]) && is_id_lane(flow->m, inst->arg[0]))
            return (Inputs){VISIBLY, false};
        return (Inputs){add_operands(flow, inst), false};
    case SpvOpISub: /* one id less another may be plainly uniform */
        return (Inputs){add_operands(flow, inst),
                        is_id_lane(flow->m, inst->arg[1]) && !is_literal(flow->m, inst->arg[0])};
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpVectorInsertDynamic:
    case SpvOpVectorShuffle:
        return (Inputs){add_operands(flow, inst), true};
    default:
        return (Inputs){value_inputs(flow, inst), false};
    }
}

static Facts facts_of(Module *m, Id value)
{
    Uniformity *u = m->cache.uniformity;
    if (!u) {
        u = m->cache.uniformity = NEW(&m->version_arena, Uniformity, 1);
        u->writers.heads = u->may_keep_older = id_map(m, &m->version_arena);
        u->flow = flow_create(m, &m->version_arena, NULL, u);
        u->flow.find_inputs = find_inputs;
        u->flow.filter = DIVERGENT;
    }
    return flow_facts(&u->flow, value);
}

bool may_diverge(Module *m, Id value)
{
    return facts_of(m, value) & DIVERGENT;
}

bool is_visibly_divergent(Module *m, Id value)
{
    return facts_of(m, value) & VISIBLY;
}
