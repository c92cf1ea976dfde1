/* The call graph, and the part that each function plays in it. */
#ifndef SPVL_CALLS_H
#define SPVL_CALLS_H

#include "ir/module.h"

/* By function id: the offsets of the calls to it. */
const IdLists *callers(Module *m);

/* From 0. */
uint32_t parameter_position(Module *m, const Inst *parameter);

/* An entry point, or the function of the same name that llvm-spirv has it call. Drivers drop such
 * an entry point and make that function the kernel. */
bool is_kernel(Module *m, Id function);

/* Named by something other than a call, as a block or a function pointer is. */
bool is_address_taken(Module *m, Id function);

/* Code that we cannot see may call it. Kernels are taken to be launched, and not called. */
bool has_unseen_callers(Module *m, Id function);

/* False for a function with no body or no use, as is the copy that clang keeps of each kernel. */
bool may_run(Module *m, const Function *function);

/* Adds to `marked` each function that calls a marked one, or that a marked one calls. */
void mark_callers(Module *m, IdMap *marked);
void mark_callees(Module *m, IdMap *marked);

#endif
