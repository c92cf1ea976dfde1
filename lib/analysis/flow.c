#include "analysis/flow.h"
#include "analysis/sources.h"

typedef struct FlowNode {
    Node node;
    Facts facts;
    uint32_t first_edge;   /* from 1 */
    uint32_t watched_args; /* the operands that already have an edge to this node */
} FlowNode;

typedef struct FlowEdge {
    uint32_t to, next;
    bool is_computed; /* run the transfer function, rather than copy the facts */
} FlowEdge;

Flow flow_create(Module *m, Arena *arena, Transfer *transfer, void *context)
{
    return (Flow){.m = m, .transfer = transfer, .context = context, .numbers = id_map(m, arena)};
}

static uint32_t reach(Flow *flow, Node node)
{
    if (!id_get(&flow->numbers, node)) {
        PUSH(flow->numbers.arena, flow->nodes, (FlowNode){.node = node});
        id_set(&flow->numbers, node, flow->nodes.count);
    }
    return id_get(&flow->numbers, node) - 1;
}

static void add_edge(Flow *flow, uint32_t from, uint32_t to, bool is_computed)
{
    FlowNode *source = &flow->nodes.items[from];
    PUSH(flow->numbers.arena, flow->edges, (FlowEdge){to, source->first_edge, is_computed});
    source->first_edge = flow->edges.count;
}

static void add_facts(Flow *flow, uint32_t number, Facts facts)
{
    FlowNode *node = &flow->nodes.items[number];
    if (facts & ~node->facts) {
        node->facts |= facts;
        if (node->first_edge)
            PUSH(flow->numbers.arena, flow->changed, number);
    }
}

static const Inst *inst_of(const Flow *flow, uint32_t number)
{
    return node_inst(flow->m, flow->nodes.items[number].node);
}

static void compute(Flow *flow, uint32_t number)
{
    const Inst *inst = inst_of(flow, number);
    flow->current = number;
    if (has_typed_result(inst))
        add_facts(flow, number, flow->transfer(flow, inst));
}

static void visit(Flow *flow, uint32_t number)
{
    const Numbers *sources = find_sources(flow->m, flow->nodes.items[number].node);
    FOR_EACH (Node, node, *sources) {
        uint32_t source = reach(flow, *node);
        add_edge(flow, source, number, false);
        add_facts(flow, number, flow->nodes.items[source].facts);
    }
    compute(flow, number);
}

static void propagate(Flow *flow, uint32_t number)
{
    for (uint32_t at = flow->nodes.items[number].first_edge; at;) {
        FlowEdge edge = flow->edges.items[at - 1];
        if (edge.is_computed)
            compute(flow, edge.to);
        else
            add_facts(flow, edge.to, flow->nodes.items[number].facts);
        at = edge.next;
    }
}

Facts flow_facts(Flow *flow, Id value)
{
    uint32_t number = reach(flow, id_node(flow->m, value));
    for (;;) {
        if (flow->next_unvisited < flow->nodes.count)
            visit(flow, flow->next_unvisited++);
        else if (flow->changed.count)
            propagate(flow, POP(flow->changed));
        else
            return flow->nodes.items[number].facts;
    }
}

Facts flow_arg(Flow *flow, uint32_t index)
{
    const Inst *inst = inst_of(flow, flow->current);
    if (index >= MIN(arg_count(inst), 32))
        return 0;
    uint32_t source = reach(flow, id_node(flow->m, inst->arg[index]));
    FlowNode *user = &flow->nodes.items[flow->current];
    if (!(user->watched_args >> index & 1)) {
        user->watched_args |= UINT32_C(1) << index;
        add_edge(flow, source, flow->current, true);
    }
    return flow->nodes.items[source].facts;
}
