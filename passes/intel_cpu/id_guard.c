/* Intel's CPU runtime turns a test of the global or local id that guards a whole kernel into the
 * bounds of its loop over work-items. It solves the test as if nothing wrapped around. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/hide.h"
#include "transform/report.h"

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

enum { MAX_STEPS_TO_RETURN = 96 };

typedef struct Guards {
    IdMap never_wraps;
    bool has_never_wraps;

    const Function *function;
    bool decides;
    const bool *opening; /* made on demand */
} Guards;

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

static bool never_wraps(Module *m, Guards *guards, const Inst *sum)
{
    if (!guards->has_never_wraps)
        guards->never_wraps = find_decorated(m, &m->scratch, SpvDecorationNoSignedWrap, ANY_VALUE);
    guards->has_never_wraps = true;
    return id_get(&guards->never_wraps, sum->id);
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

static bool is_id(uint32_t built_in)
{
    return built_in == SpvBuiltInGlobalInvocationId || built_in == SpvBuiltInLocalInvocationId;
}

static Facts transfer(Flow *flow, const Inst *inst)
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

/* Calls and stores through unknown pointers get the benefit of the doubt: they may vanish. */
static bool has_effect(Module *m, const Inst *inst)
{
    Memory written = memory_written(m, inst);
    return written == LOCAL_MEMORY || written == GLOBAL_MEMORY || written == IMAGES;
}

/* What unoptimized code does to combine conditions and leave scopes. */
static bool is_bookkeeping(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpLoad:
        return memory_behind(m, inst->arg[0]) & PRIVATE_MEMORY;
    case SpvOpStore:
        return !has_effect(m, inst);
    case SpvOpLabel:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpBitcast:
    case SpvOpUConvert:
    case SpvOpBitwiseAnd:
    case SpvOpLifetimeStop:
    case SpvOpSelectionMerge:
        return true;
    default:
        return is_a(inst, OP_LOGICAL | OP_INT_COMPARISON) || is_inert(m, inst);
    }
}

/* Whether one way out of a branch returns at once. Says yes if it runs out of `steps`. */
static bool can_return(Module *m, const Inst *branch, int *steps)
{
    FOR_EACH_TARGET (target, m, branch) {
        const Inst *inst = def(m, word(branch, target.at));
        if (op(inst) != SpvOpLabel || !find_function(m, inst))
            malformed(m, branch, "names a target that is not a block");
        while (is_bookkeeping(m, inst) && --*steps > 0)
            inst = next_inst(inst);
        if (*steps <= 0 || is_return(inst) || can_return(m, inst, steps))
            return true;
    }
    return false;
}

/* The blocks of one function that some path runs through before any effect. None if it has a
 * barrier: the driver runs such a kernel another way. */
static const bool *find_opening(Module *m, const Cfg *cfg)
{
    bool *effects = NEW(&m->scratch, bool, cfg->count), has_barrier = false;
    for (uint32_t block = 0; block < cfg->count; block++) {
        FOR_EACH_IN_BLOCK (inst, &cfg->items[block]) {
            has_barrier |= op(inst) == SpvOpControlBarrier;
            effects[block] |= has_effect(m, inst);
        }
    }
    bool *opening = NEW(&m->scratch, bool, cfg->count);
    opening[0] = !effects[0] && !has_barrier;
    spread_marks(m, cfg, opening, effects, FORWARDS);
    return opening;
}

static bool is_in_opening(Module *m, Guards *guards, const Inst *branch)
{
    const Cfg *cfg = cfg_of(m, guards->function);
    if (!guards->opening)
        guards->opening = find_opening(m, cfg);
    return guards->opening[block_of(cfg, branch)];
}

/* A function that returns a float or a vector decides nothing for its caller. */
static bool may_guard(Module *m, Guards *guards, const Inst *branch)
{
    const Function *function = function_of(m, branch);
    if (guards->function != function) {
        Id result = function->begin->type;
        guards->function = function;
        guards->decides = !float_width(m, result) && !is_vector(m, result) && may_run(m, function);
        guards->opening = NULL;
    }
    bool tests_floats = is_a(def(m, word(branch, BRANCH_TEST)), OP_FLOAT_COMPARISON);
    int steps = MAX_STEPS_TO_RETURN;
    return guards->decides && !tests_floats && can_return(m, branch, &steps);
}

static bool can_read_id(Module *m)
{
    if (find_built_in(m, SpvBuiltInGlobalInvocationId) ||
        find_built_in(m, SpvBuiltInLocalInvocationId))
        return true;
    FOR_EACH_FUNCTION (function, m) {
        if (is_id(built_in_of(m, function->begin->id)))
            return true;
    }
    return false;
}

/* The vectorizer repeats a volatile load for each lane, which can double a short kernel's time. The
 * global size is never 0 while a work-item runs, and this driver does not know that. */
static void hide_guard(Module *m, const Inst *branch)
{
    if (op(branch) == SpvOpSwitch || !can_read_built_in(m, SpvBuiltInGlobalSize)) {
        hide_operands(m, branch, 1 << BRANCH_TEST);
        return;
    }
    uint32_t *copy = edit_operands(m, branch);
    cursor_before(m, branch);
    Id size = extract(m, read_built_in(m, SpvBuiltInGlobalSize), 0);
    Id never = compare(m, SpvOpIEqual, size, constant(m, type_of(m, size), 0));
    copy[BRANCH_TEST] = binary(m, SpvOpLogicalNotEqual, copy[BRANCH_TEST], never);
}

static void hide_wrapped_id_guards(Module *m)
{
    if ((!has_op(m, SpvOpBranchConditional) && !has_op(m, SpvOpSwitch)) || !can_read_id(m))
        return;
    Guards guards = {0};
    Flow flow = flow_create(m, &m->scratch, transfer, &guards);
    FOR_EACH_IN_CLASS (branch, m, OP_CONDITIONAL_BRANCH) {
        Facts bad = op(branch) == SpvOpSwitch ? BAD_TEST | NARROWED : BAD_TEST;
        if (may_guard(m, &guards, branch) && flow_facts(&flow, word(branch, BRANCH_TEST)) & bad &&
            is_in_opening(m, &guards, branch)) {
            hide_guard(m, branch);
            report_rewrite(m, branch);
        }
    }
}

const Rule id_guard_rule = {
    NAMED("id-guard"),
    .run = hide_wrapped_id_guards,
    .summary = "hide a kernel's guard on an id that wraps",
    .explanation = "Intel's CPU runtime turns a guard on an id into loop bounds, as if the id had "
                   "not been masked, truncated or added to with overflow, and the wrong work-items "
                   "run. Such a guard is made opaque. A plain `if (i < n)` is left as it is.",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2024.2.1 to 2026.2.0"},
};
