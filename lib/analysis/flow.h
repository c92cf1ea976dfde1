/* What may be true of a value once the driver has optimized the module.
 *
 * A pass picks its facts, as bits, and says in a transfer function which instructions give rise to
 * them. Facts then travel through phis, selects, composites, variables and calls (sources.h).
 * Only the values that a question depends on are visited, each a bounded number of times. */
#ifndef SPVL_FLOW_H
#define SPVL_FLOW_H

#include "ir/module.h"

typedef uint32_t Facts;
typedef struct Flow Flow;

/* Must never lose a fact because an operand gained one. */
typedef Facts Transfer(Flow *flow, const Inst *inst);

struct Flow {
    Module *m;
    Transfer *transfer;
    void *context;

    IdMap numbers; /* of the visited nodes, from 1 */
    VECTOR(struct FlowNode) nodes;
    VECTOR(struct FlowEdge) edges;
    Numbers changed;
    uint32_t next_unvisited, current;
};

Flow flow_create(Module *m, Arena *arena, Transfer *transfer, void *context);

Facts flow_facts(Flow *flow, Id value);

/* Inside a transfer function: the facts so far of arg[index] of its instruction. */
Facts flow_arg(Flow *flow, uint32_t index);

#endif
