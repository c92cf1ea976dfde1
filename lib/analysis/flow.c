/* A depth-first search settles most nodes in one visit. A node stays open if it is in a cycle,
 * lies too deep, or uses an open one. Only open nodes get edges, along which they are solved. */
#include "analysis/flow.h"
#include "analysis/sources.h"

enum {
    FACTS = (1 << FACT_BITS) - 1,
    SEEN = 1 << FACT_BITS,
    OPEN = SEEN << 1,
    WATCHES_ARG = OPEN << 1, /* shifted by the index: that operand has an edge to this node */
    MAX_ARGS = 6,
    MAX_DEPTH = 32,
    IS_COMPUTED = 1 /* the low bit of an edge: run the transfer function, rather than copy facts */
};

Flow flow_create(Module *m, Arena *arena, Transfer *transfer, void *context)
{
    return (Flow){m, transfer, context, arena, .users.heads = id_map(m, arena)};
}

static void add_facts(Flow *flow, Node node, Facts facts)
{
    if (facts & ~flow->states[node]) {
        flow->states[node] |= (uint16_t)facts;
        if (id_get(&flow->users.heads, node))
            PUSH(flow->arena, flow->changed, node);
    }
}

static void visit(Flow *flow, Node node);

/* The state of a node that the current one uses. */
static inline uint32_t reach(Flow *flow, Node node)
{
    if (!flow->states[node])
        visit(flow, node);
    return flow->states[node];
}

static void watch(Flow *flow, Node node, uint32_t kind)
{
    flow->has_met_open = true;
    list_add(&flow->users, node, flow->current << 1 | kind);
}

static Facts facts_of_sources(Flow *flow, Node node)
{
    uint32_t first = flow->sources.count, facts = 0;
    find_sources(flow->m, node, &flow->sources);
    while (flow->sources.count > first) {
        Node source = POP(flow->sources);
        uint32_t state = reach(flow, source);
        if (state & OPEN)
            watch(flow, source, 0);
        facts |= state & FACTS;
    }
    return facts;
}

static inline void evaluate(Flow *flow, Node node)
{
    const Inst *inst = node_inst(flow->m, node);
    flow->current = node;
    Facts facts = may_have_sources(op(inst)) ? facts_of_sources(flow, node) : 0;
    add_facts(flow, node, facts | (has_typed_result(inst) ? flow->transfer(flow, inst) : 0));
}

static void visit(Flow *flow, Node node)
{
    flow->states[node] = SEEN | OPEN;
    if (flow->depth == MAX_DEPTH) {
        PUSH(flow->arena, flow->deferred, node);
        PUSH(flow->arena, flow->open, node);
        return;
    }
    Node user = flow->current;
    bool user_has_met_open = flow->has_met_open;
    flow->has_met_open = false;
    flow->depth++;
    evaluate(flow, node);
    flow->depth--;
    if (flow->has_met_open)
        PUSH(flow->arena, flow->open, node);
    else
        flow->states[node] &= (uint16_t)~OPEN;
    flow->current = user;
    flow->has_met_open = user_has_met_open;
}

static void propagate(Flow *flow, Node node)
{
    FOR_EACH_LISTED (edge, &flow->users, node) {
        Node user = flow->current = edge >> 1;
        add_facts(flow, user,
                  edge & IS_COMPUTED ? flow->transfer(flow, node_inst(flow->m, user))
                                     : flow->states[node] & FACTS);
    }
}

static void solve_open_nodes(Flow *flow)
{
    while (flow->deferred.count || flow->changed.count) {
        if (flow->deferred.count)
            evaluate(flow, POP(flow->deferred));
        else
            propagate(flow, POP(flow->changed));
    }
    while (flow->open.count)
        flow->states[POP(flow->open)] &= (uint16_t)~OPEN;
    flow->users.nodes.count = 0; /* a settled node never looks at its edges again */
}

Facts flow_facts(Flow *flow, Id value)
{
    if (!flow->states)
        flow->states = NEW(flow->arena, uint16_t, flow->m->first_new_id + FIRST_ID_NODE);
    Node node = id_node(flow->m, value);
    if (reach(flow, node) & OPEN)
        solve_open_nodes(flow);
    return flow->states[node] & FACTS;
}

Facts flow_arg(Flow *flow, uint32_t index)
{
    const Inst *inst = node_inst(flow->m, flow->current);
    if (index >= MIN(arg_count(inst), MAX_ARGS))
        return 0;
    Node source = id_node(flow->m, inst->arg[index]);
    uint32_t state = reach(flow, source);
    if (state & OPEN && !(flow->states[flow->current] & WATCHES_ARG << index)) {
        flow->states[flow->current] |= (uint16_t)(WATCHES_ARG << index);
        watch(flow, source, IS_COMPUTED);
    }
    return state & FACTS;
}
