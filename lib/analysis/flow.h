/* What may be true of a value once the driver has optimized the module.
 *
 * A pass picks up to 8 facts, as bits, and says in a transfer function which instructions give rise
 * to them. Facts then travel through phis, selects, composites, variables and calls (sources.h).
 * Only the values that a question depends on are visited, each a bounded number of times. */
#ifndef SPVL_FLOW_H
#define SPVL_FLOW_H

#include "analysis/sources.h"

typedef uint32_t Facts;
enum { FACT_BITS = 8 };

typedef struct Flow Flow;

/* Must never lose a fact because an operand gained one. */
typedef Facts Transfer(Flow *flow, const Inst *inst);

/* For facts that pass along other edges than those of sources.h too. In place of a transfer
 * function, this names a node's further inputs with flow_input(). */
typedef struct Inputs {
    Facts own;
    bool are_filtered; /* only the facts in the flow's `filter` come from its inputs and sources */
} Inputs;
typedef Inputs InputFinder(Flow *flow, const Inst *inst);

struct Flow {
    Module *m;
    Transfer *transfer;
    void *context;
    InputFinder *find_inputs;
    Facts filter;

    Arena *arena;
    uint16_t *states; /* by node: its facts, and the flags in flow.c */

    /* For the question in progress. */
    uint32_t depth;
    IdLists users; /* of each open node */
    Numbers open, deferred, changed, sources;
};

Flow flow_create(Module *m, Arena *arena, Transfer *transfer, void *context);

/* For a value that the module had when the pass began. */
Facts flow_facts(Flow *flow, Id value);

/* Inside a transfer function: the facts so far of its own `inst->arg[index]`, up to 5. */
Facts flow_arg(Flow *flow, const Inst *inst, uint32_t index);

/* Added to a node, it filters that input alone. */
enum { FILTERED_INPUT = 1 << 30 };

static inline void flow_input(Flow *flow, Node node)
{
    if (node != NO_MEMORY)
        PUSH(&flow->m->version_arena, flow->sources, node);
}

#endif
