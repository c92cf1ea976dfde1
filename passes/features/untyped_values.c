#include "features/untyped_values.h"
#include "analysis/calls.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "transform/lower.h"

static bool is_smaller(Module *m, Id a, Id b)
{
    return layout_of(m, a).size < layout_of(m, b).size;
}

/* The value is all of what a caller passes, or the start of it. */
static Id smallest_passed(Module *m, const Function *function, uint32_t position,
                          const IdMap *pointees)
{
    Id smallest = 0;
    FOR_EACH_LISTED (offset, callers(m), function->begin->id) {
        const Inst *call = inst_at(m, offset);
        Id argument = optional_word(call, FUNCTION_CALL_ARGUMENT_0 + position);
        Id type = id_get(pointees, argument) | pointee(m, type_of(m, argument));
        bool is_whole = is_aggregate(m, type) || is_a(def(m, argument), OP_VARIABLE);
        if (is_whole && layout_of(m, type).is_known && (!smallest || is_smaller(m, type, smallest)))
            smallest = type;
    }
    return smallest;
}

/* By parameter. */
static IdMap largest_indexed(Module *m)
{
    IdMap largest = id_map(m, &m->scratch);
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        Chain chain;
        if (!read_chain(m, inst, &chain) || op(def(m, chain.base)) != SpvOpFunctionParameter)
            continue;
        Id known = id_get(&largest, chain.base);
        if (op(def(m, chain.over)) == SpvOpTypeStruct && layout_of(m, chain.over).is_known &&
            (!known || is_smaller(m, known, chain.over)))
            id_set(&largest, chain.base, chain.over);
    }
    return largest;
}

bool type_value_parameters(Module *m, IdMap *pointees)
{
    IdMap by_value = find_decorated(m, &m->scratch, SpvDecorationFuncParamAttr,
                                    SpvFunctionParameterAttributeByVal);
    if (is_empty_map(&by_value))
        return true;
    IdMap indexed = largest_indexed(m);
    for (Numbers order = callees_first(m); order.count;) {
        const Function *function = &m->functions.items[POP(order)];
        uint32_t position = 0;
        FOR_EACH_INST (parameter, function) {
            if (op(parameter) != SpvOpFunctionParameter)
                continue;
            position++;
            if (!id_get(&by_value, parameter->id) ||
                op(def(m, parameter->type)) != OP_TYPE_UNTYPED_POINTER)
                continue;
            /* What a kernel reads may be less than what the host passes. */
            Id type = smallest_passed(m, function, position - 1, pointees);
            if (!type && !is_kernel(m, function))
                type = id_get(&indexed, parameter->id);
            if (!type)
                report_left(m, parameter, "the module does not say how large this ByVal value is");
            /* What clang keeps of an inlined function need not hold up the kernels. */
            if (!type && (has_role(m, function, KERNEL | CALLED) || !has_op(m, SpvOpEntryPoint)))
                return false;
            id_set(pointees, parameter->id, type);
        }
    }
    return true;
}
