/* The call graph, and the part that each function plays in it. */
#ifndef SPVL_CALLS_H
#define SPVL_CALLS_H

#include "ir/module.h"

/* By function id: the offsets of the calls to it. */
const IdLists *callers(Module *m);

/* From 0. */
uint32_t parameter_position(Module *m, const Inst *parameter);

typedef enum {
    ENTRY_POINT = 1,
    /* An entry point, or the function of the same name that llvm-spirv has it call. Drivers drop
     * such an entry point and make that function the kernel. */
    KERNEL = 2,
    CALLED = 4,
    ADDRESS_TAKEN = 8,  /* named by something other than a call, as a block or a pointer is */
    WRAPPER = 16,       /* an entry point that calls a function of its own name */
    CALLED_AGAIN = 32,  /* from more than one place */
    UNSEEN_CALLERS = 64 /* other modules may call it; kernels are taken to be only launched */
} Role;

void find_roles(Module *m);

/* Any of `roles`. */
static inline bool has_role(Module *m, const Function *function, Role roles)
{
    if (!m->cache.roles)
        find_roles(m);
    return m->cache.roles[function_index(m, function)] & roles;
}

static inline bool is_kernel(Module *m, const Function *function)
{
    return has_role(m, function, KERNEL);
}

static inline bool is_dont_inline(const Function *function)
{
    return word(function->begin, FUNCTION_FUNCTION_CONTROL) & SpvFunctionControlDontInlineMask;
}

/* False for a function with no body or no use, as is the copy that clang keeps of each kernel. */
static inline bool may_run(Module *m, const Function *function)
{
    return function->entry && has_role(m, function, KERNEL | CALLED | UNSEEN_CALLERS);
}

/* Marks each function that calls a marked one, through any number of calls. */
void mark_callers(Module *m, IdMap *marked);

/* Marks each function that a marked one calls. */
void mark_callees(Module *m, IdMap *marked);

/* The indices of the functions, each after all that it calls. A cycle of calls is cut anywhere. */
Numbers callees_first(Module *m);

#endif
