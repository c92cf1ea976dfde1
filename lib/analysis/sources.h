/* Where a value may come from unchanged, once the driver has inlined calls and promoted private
 * variables: the edges of the graph that flow.h solves. Lanes and members are not told apart. */
#ifndef SPVL_SOURCES_H
#define SPVL_SOURCES_H

#include "ir/operands.h"

/* A value is a node. So is a variable, for what it holds, and a function, for what it returns.
 * Two more nodes stand for private memory reached through pointers of unknown origin. */
typedef uint32_t Node;
enum { STRAY_STORES, ANY_PRIVATE_MEMORY, FIRST_ID_NODE, NO_MEMORY = FIRST_ID_NODE };

/* The nodes that a load reads and a store adds to; NO_MEMORY where the driver cannot see in. */
Node loaded_node(Module *m, Id pointer);
Node stored_node(Module *m, Id pointer);

/* Appends all the sources of `node` to `out`, a vector in the version's arena. */
void find_sources(Module *m, Node node, Numbers *out);

/* The origins of private pointers whose memory may not become registers, by id. */
enum { UNTIL_INLINED = 1, EVEN_IF_INLINED };
const IdMap *variables_in_memory(Module *m);

static inline Node id_node(const Module *m, Id id)
{
    return (id < m->first_new_id ? id : 0) + FIRST_ID_NODE;
}

static inline const Inst *node_inst(const Module *m, Node node)
{
    return def(m, node < FIRST_ID_NODE ? 0 : node - FIRST_ID_NODE);
}

#endif
