/* Where the bits of an odd integer are seen: in memory and through OpBitcast. As in LLVM, a value
 * takes only the bytes that it needs, and the lanes of a vector have no gaps between them. */
#ifndef SPVL_PACKING_H
#define SPVL_PACKING_H

#include "ir/module.h"

/* The type that stands in for an integer or a vector of up to 128 bits. Any other is its own. */
uint32_t container_width(uint32_t width);
Id container_type(Module *m, Id type);

/* These write the same instruction for containers, at the cursor. */
Id emit_packed_load(Module *m, const Inst *load);
void emit_packed_store(Module *m, const Inst *store);
Id emit_packed_bitcast(Module *m, const Inst *bitcast);

#endif
