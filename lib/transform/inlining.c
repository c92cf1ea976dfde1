#include "transform/inlining.h"
#include "ir/edits.h"
#include "transform/report.h"

static void set_inlining(Module *m, const Function *function, uint32_t added)
{
    /* LLVM wants every function that is not to be optimized not to be inlined either. */
    const uint32_t obstacles =
        SpvFunctionControlDontInlineMask | SpvFunctionControlOptNoneINTELMask;
    uint32_t old = word(function->begin, FUNCTION_FUNCTION_CONTROL),
             control = (old & ~obstacles) | added;
    if (control != old) {
        edit_operands(m, function->begin)[FUNCTION_FUNCTION_CONTROL] = control;
        report_rewrite(m, function->begin);
    }
}

void allow_inlining(Module *m, const Function *function)
{
    set_inlining(m, function, 0);
}

void demand_inlining(Module *m, const Function *function)
{
    set_inlining(m, function, SpvFunctionControlInlineMask);
}
