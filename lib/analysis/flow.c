/* A depth-first search settles most nodes in one visit. A node stays open if it is in a cycle,
 * lies too deep, or uses an open one. Only open nodes get edges, along which they are solved. */
#include "analysis/flow.h"

enum {
    FACTS = (1 << FACT_BITS) - 1,
    SEEN = 1 << FACT_BITS,
    OPEN = SEEN << 1,
    WATCHES_ARG = OPEN << 1, /* shifted by the index: that operand has an edge to this node */
    MAX_ARGS = 6,
    MAX_DEPTH = 32
};

/* An edge is its user, then two bits that say how that gets facts along it. */
typedef enum { COPIED, FILTERED, COMPUTED } EdgeKind;

static uint32_t edge_to(Node user, EdgeKind kind)
{
    return user << 2 | kind;
}

static Facts passed_facts(const Flow *flow, uint32_t state, EdgeKind kind)
{
    return state & (kind == FILTERED ? flow->filter : FACTS);
}

Flow flow_create(Module *m, Arena *arena, Transfer *transfer, void *context)
{
    return (Flow){m, transfer, context, .arena = arena, .users.heads = id_map(m, arena)};
}

static void add_facts(Flow *flow, Node node, Facts facts)
{
    if (facts & ~flow->states[node]) {
        flow->states[node] |= (uint16_t)facts;
        if (id_get(&flow->users.heads, node))
            PUSH(flow->arena, flow->changed, node);
    }
}

static inline void visit(Flow *flow, Node node);

/* The state of a node that the current one uses. */
static inline uint32_t reach(Flow *flow, Node node)
{
    if (!flow->states[node])
        visit(flow, node);
    return flow->states[node];
}

static Facts copied_facts(Flow *flow, Node source, Node user, EdgeKind kind)
{
    uint32_t state = reach(flow, source);
    if (state & OPEN)
        list_add(&flow->users, source, edge_to(user, kind));
    return passed_facts(flow, state, kind);
}

static inline Facts evaluate(Flow *flow, Node node)
{
    const Inst *inst = node_inst(flow->m, node);
    uint32_t first = flow->sources.count;
    Inputs inputs = flow->find_inputs ? flow->find_inputs(flow, inst) : (Inputs){0};
    find_sources(flow->m, node, &flow->sources);

    Facts facts = inputs.own;
    while (flow->sources.count > first) {
        Node source = POP(flow->sources);
        bool is_filtered = inputs.are_filtered || source & FILTERED_INPUT;
        facts |= copied_facts(flow, source & ~(Node)FILTERED_INPUT, node,
                              is_filtered ? FILTERED : COPIED);
    }
    return facts | (flow->transfer && has_typed_result(inst) ? flow->transfer(flow, inst) : 0);
}

static void defer(Flow *flow, Node node)
{
    PUSH(flow->arena, flow->deferred, node);
    PUSH(flow->arena, flow->open, node);
}

static void leave_open(Flow *flow, Node node, Facts facts)
{
    PUSH(flow->arena, flow->open, node);
    add_facts(flow, node, facts);
}

static inline void visit(Flow *flow, Node node)
{
    flow->states[node] = SEEN | OPEN;
    if (flow->depth == MAX_DEPTH) {
        defer(flow, node);
        return;
    }
    uint32_t edges = flow->users.nodes.count; /* grows if anything on the way is open */
    flow->depth++;
    Facts facts = evaluate(flow, node);
    flow->depth--;
    if (flow->users.nodes.count == edges)
        flow->states[node] = (uint16_t)(SEEN | facts);
    else
        leave_open(flow, node, facts);
}

static void propagate(Flow *flow, Node node)
{
    FOR_EACH_LISTED (edge, &flow->users, node) {
        Node user = edge >> 2;
        EdgeKind kind = edge & 3;
        add_facts(flow, user,
                  kind == COMPUTED ? flow->transfer(flow, node_inst(flow->m, user))
                                   : passed_facts(flow, flow->states[node], kind));
    }
}

static void solve_open_nodes(Flow *flow)
{
    while (flow->deferred.count || flow->changed.count) {
        if (flow->deferred.count) {
            Node node = POP(flow->deferred);
            add_facts(flow, node, evaluate(flow, node));
        } else {
            propagate(flow, POP(flow->changed));
        }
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

static void watch_arg(Flow *flow, Node user, uint32_t index, Node source)
{
    if (!(flow->states[user] & WATCHES_ARG << index))
        list_add(&flow->users, source, edge_to(user, COMPUTED));
    flow->states[user] |= (uint16_t)(WATCHES_ARG << index);
}

Facts flow_arg(Flow *flow, const Inst *inst, uint32_t index)
{
    if (index >= MIN(arg_count(inst), MAX_ARGS))
        return 0;
    Node source = id_node(flow->m, inst->arg[index]);
    uint32_t state = reach(flow, source);
    if (state & OPEN)
        watch_arg(flow, id_node(flow->m, inst->id), index, source);
    return state & FACTS;
}
