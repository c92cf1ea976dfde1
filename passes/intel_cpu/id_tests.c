#include "intel_cpu/id_tests.h"
#include "analysis/symbols.h"
#include "ir/types.h"

/* ---- Ids that wrap around ---- */

enum {
    ID = 1,       /* an id, give or take an offset */
    SHIFTED = 2,  /* moved left, which a shift back makes a truncation */
    NARROWED = 4, /* wraps around within any launch that is large enough */
    SUMMED = 8,   /* may pass the signed maximum; the driver gets unsigned sums right */
    BAD_TEST = 16,
    TRUNCATING_MASK = 32,
    TRUNCATING_MODULUS = 64,
    ID_FACTS = ID | NARROWED | SUMMED
};

/* An id would have to be this close to overflowing already. */
enum { HARMLESS_OFFSET = 1 << 20 };

static Facts constant_facts(const Module *m, const Inst *inst)
{
    uint64_t bits = 0;
    literal_bits(m, inst->id, &bits);
    return (bits == 0xff || bits == 0xffff ? TRUNCATING_MASK : 0) |
           (bits == 0x100 || bits == 0x10000 ? TRUNCATING_MODULUS : 0);
}

static bool is_harmless_offset(const Module *m, Id value)
{
    int64_t offset;
    return signed_literal(m, value, &offset) && offset > -HARMLESS_OFFSET &&
           offset < HARMLESS_OFFSET;
}

static bool never_wraps(Module *m, IdTests *tests, const Inst *sum)
{
    if (!tests->has_never_wraps)
        tests->never_wraps = find_decorated(m, &m->scratch, SpvDecorationNoSignedWrap, ANY_VALUE);
    tests->has_never_wraps = true;
    return id_get(&tests->never_wraps, sum->id);
}

static Facts sum_facts(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    Facts facts = (flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1)) & (ID_FACTS | SHIFTED);
    bool is_safe = !(facts & ID_FACTS) || is_harmless_offset(m, inst->arg[0]) ||
                   is_harmless_offset(m, inst->arg[1]) || never_wraps(m, flow->context, inst);
    return is_safe ? facts : facts | SUMMED;
}

static Facts narrowed_by(Flow *flow, const Inst *inst, uint32_t side, Facts kind)
{
    return flow_arg(flow, inst, 1 - side) & kind && flow_arg(flow, inst, side) & ID_FACTS ? NARROWED
                                                                                          : 0;
}

static Facts mask_facts(Flow *flow, const Inst *inst)
{
    uint64_t mask;
    if (literal_bits(flow->m, inst->arg[1], &mask) && mask == UINT32_MAX)
        return flow_arg(flow, inst, 0) & ID_FACTS;
    return narrowed_by(flow, inst, 0, TRUNCATING_MASK) |
           narrowed_by(flow, inst, 1, TRUNCATING_MASK);
}

/* Shifting up and back by 32 is how LLVM writes `(long)(int)id`. */
static Facts shift_facts(Flow *flow, const Inst *inst)
{
    uint64_t amount;
    bool keeps_32_bits = literal_bits(flow->m, inst->arg[1], &amount) &&
                         amount + 32 == int_width(flow->m, inst->type);
    Facts facts = flow_arg(flow, inst, 0);
    if (keeps_32_bits)
        return facts & ID_FACTS;
    if (op(inst) == SpvOpShiftLeftLogical)
        return facts & ID_FACTS ? SHIFTED : 0;
    return facts & SHIFTED ? NARROWED : 0;
}

static Facts test_facts(Flow *flow, const Inst *inst, Facts bad)
{
    return (flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1)) & bad ? BAD_TEST : 0;
}

bool is_id(uint32_t built_in)
{
    return built_in == SpvBuiltInGlobalInvocationId || built_in == SpvBuiltInLocalInvocationId;
}

static Facts wrapping_transfer(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    switch (op(inst)) {
    case SpvOpConstant:
        return constant_facts(m, inst);
    case SpvOpLoad:
    case SpvOpFunctionCall:
        return is_id(built_in_read_by(m, inst)) ? ID : 0;
    case SpvOpUConvert:
    case SpvOpSConvert:
        return flow_arg(flow, inst, 0) |
               (int_width(m, inst->type) < 32 && flow_arg(flow, inst, 0) & ID_FACTS ? NARROWED : 0);
    case SpvOpIAdd:
    case SpvOpISub:
        return sum_facts(flow, inst);
    case SpvOpBitwiseAnd:
        return mask_facts(flow, inst) |
               ((flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1)) & BAD_TEST);
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return narrowed_by(flow, inst, 0, TRUNCATING_MODULUS);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift_facts(flow, inst);
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
        return test_facts(flow, inst, NARROWED | SUMMED | BAD_TEST);
    case SpvOpIEqual:
    case SpvOpINotEqual:
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
        return test_facts(flow, inst, NARROWED | BAD_TEST);
    case SpvOpLogicalNotEqual:
    case SpvOpLogicalEqual:
        return is_literal(m, inst->arg[0]) || is_literal(m, inst->arg[1])
                   ? test_facts(flow, inst, BAD_TEST)
                   : 0;
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:
        return test_facts(flow, inst, BAD_TEST);
    case SpvOpLogicalNot:
        return flow_arg(flow, inst, 0) & BAD_TEST;
    case SpvOpSelect: /* a test stored as a number, or && */
        return is_literal(m, inst->arg[1]) || is_literal(m, inst->arg[2])
                   ? flow_arg(flow, inst, 0) & BAD_TEST
                   : 0;
    default:
        return 0;
    }
}

bool tests_wrapped_id(IdTests *tests, const Inst *branch)
{
    Facts bad = op(branch) == SpvOpSwitch ? BAD_TEST | NARROWED : BAD_TEST;
    return flow_facts(&tests->wrapping, word(branch, BRANCH_CONDITIONAL_CONDITION)) & bad;
}

/* ---- Bounds that are negative as signed numbers ---- */

enum { PLAIN_ID = 4, EITHER_ABOVE = TRUE_ABOVE | FALSE_ABOVE };

static bool may_be_huge(const Module *m, Id bound)
{
    const Inst *inst = def(m, bound);
    int64_t number;
    if (int_width(m, type_of(m, bound)) != m->pointer_width)
        return false;
    if (signed_literal(m, bound, &number))
        return number < 0;
    return op(inst) != SpvOpUConvert || int_width(m, type_of(m, inst->arg[0])) > m->pointer_width;
}

static Facts bound_facts(Flow *flow, const Inst *test, Facts id_first, Facts id_second)
{
    return (flow_arg(flow, test, 0) & PLAIN_ID && may_be_huge(flow->m, test->arg[1]) ? id_first
                                                                                     : 0) |
           (flow_arg(flow, test, 1) & PLAIN_ID && may_be_huge(flow->m, test->arg[0]) ? id_second
                                                                                     : 0);
}

static Facts negated(Facts facts)
{
    return (facts & TRUE_ABOVE ? FALSE_ABOVE : 0) | (facts & FALSE_ABOVE ? TRUE_ABOVE : 0);
}

/* A test that was kept as a number or a boolean is compared with a literal. */
static Facts retest_facts(Flow *flow, const Inst *test, bool is_equality)
{
    const Module *m = flow->m;
    uint64_t bits = op(def(m, test->arg[1])) == SpvOpConstantTrue;
    Facts facts = flow_arg(flow, test, 0) & EITHER_ABOVE;
    if (!is_literal(m, test->arg[1]))
        return 0;
    if (!is_scalar_bool(m, test->arg[1]))
        literal_bits(m, test->arg[1], &bits);
    return is_equality == !bits ? negated(facts) : facts;
}

static Facts bounds_transfer(Flow *flow, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpLoad:
    case SpvOpFunctionCall:
        return is_id(built_in_read_by(flow->m, inst)) ? PLAIN_ID : 0;
    case SpvOpUConvert:
    case SpvOpSConvert:
        return flow_arg(flow, inst, 0);
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
        return flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
        return bound_facts(flow, inst, TRUE_ABOVE, FALSE_ABOVE);
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
        return bound_facts(flow, inst, FALSE_ABOVE, TRUE_ABOVE);
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return bound_facts(flow, inst, TRUE_ABOVE, TRUE_ABOVE) | retest_facts(flow, inst, true);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return bound_facts(flow, inst, FALSE_ABOVE, FALSE_ABOVE) | retest_facts(flow, inst, false);
    case SpvOpLogicalNot:
        return negated(flow_arg(flow, inst, 0));
    case SpvOpSelect: /* a test stored as a number, && or || */
        return is_literal(flow->m, inst->arg[1]) || is_literal(flow->m, inst->arg[2])
                   ? flow_arg(flow, inst, 0) & EITHER_ABOVE
                   : 0;
    default:
        return 0;
    }
}

Facts sides_above_huge_bound(IdTests *tests, Id condition)
{
    return flow_facts(&tests->bounds, condition) & EITHER_ABOVE;
}

void start_id_tests(Module *m, IdTests *tests)
{
    *tests = (IdTests){.wrapping = flow_create(m, &m->scratch, wrapping_transfer, tests),
                       .bounds = flow_create(m, &m->scratch, bounds_transfer, NULL)};
}
