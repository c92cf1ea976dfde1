/* Intel's CPU runtime turns a test of the global id that guards a whole kernel into the bounds of
 * its loop over work-items. It solves the test as if nothing wrapped around. */
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/flow.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "passes.h"
#include "transform/hide.h"
#include "transform/report.h"

#include <string.h>

enum {
    ID = 1,       /* the global id, give or take an offset */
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

typedef struct Guards {
    IdMap global_ids, never_wraps;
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
    return signed_literal(m, value, &offset) && offset > -HARMLESS_OFFSET && offset < HARMLESS_OFFSET;
}

static Facts sum_facts(Flow *flow, const Inst *inst)
{
    const Guards *guards = flow->context;
    Facts facts = (flow_arg(flow, 0) | flow_arg(flow, 1)) & (ID_FACTS | SHIFTED);
    bool is_safe = id_get(&guards->never_wraps, inst->id) || is_harmless_offset(flow->m, inst->arg[0]) ||
                   is_harmless_offset(flow->m, inst->arg[1]);
    return facts & ID_FACTS && !is_safe ? facts | SUMMED : facts;
}

static Facts narrowed_by(Flow *flow, uint32_t side, Facts kind)
{
    return flow_arg(flow, 1 - side) & kind && flow_arg(flow, side) & ID_FACTS ? NARROWED : 0;
}

static Facts mask_facts(Flow *flow, const Inst *inst)
{
    uint64_t mask;
    if (literal_bits(flow->m, inst->arg[1], &mask) && mask == UINT32_MAX)
        return flow_arg(flow, 0) & ID_FACTS;
    return narrowed_by(flow, 0, TRUNCATING_MASK) | narrowed_by(flow, 1, TRUNCATING_MASK);
}

/* Shifting up and back by 32 is how LLVM writes `(long)(int)id`. */
static Facts shift_facts(Flow *flow, const Inst *inst)
{
    uint64_t amount;
    bool keeps_32_bits = literal_bits(flow->m, inst->arg[1], &amount) && amount + 32 == int_width(flow->m, inst->type);
    Facts facts = flow_arg(flow, 0);
    if (keeps_32_bits)
        return facts & ID_FACTS;
    if (op(inst) == SpvOpShiftLeftLogical)
        return facts & ID_FACTS ? SHIFTED : 0;
    return facts & SHIFTED ? NARROWED : 0;
}

static Facts test_facts(Flow *flow, Facts bad)
{
    return (flow_arg(flow, 0) | flow_arg(flow, 1)) & bad ? BAD_TEST : 0;
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    Module *m = flow->m;
    const Guards *guards = flow->context;
    switch (op(inst)) {
    case SpvOpConstant:
        return constant_facts(m, inst);
    case SpvOpLoad:
        return id_get(&guards->global_ids, pointer_origin(m, inst->arg[0])) ? ID : 0;
    case SpvOpFunctionCall:
        return id_get(&guards->global_ids, inst->arg[0]) ? ID : 0;
    case SpvOpUConvert:
    case SpvOpSConvert:
        return flow_arg(flow, 0) | (int_width(m, inst->type) < 32 && flow_arg(flow, 0) & ID_FACTS ? NARROWED : 0);
    case SpvOpIAdd:
    case SpvOpISub:
        return sum_facts(flow, inst);
    case SpvOpBitwiseAnd:
        return mask_facts(flow, inst) | ((flow_arg(flow, 0) | flow_arg(flow, 1)) & BAD_TEST);
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return narrowed_by(flow, 0, TRUNCATING_MODULUS);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift_facts(flow, inst);
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
        return test_facts(flow, NARROWED | SUMMED | BAD_TEST);
    case SpvOpIEqual:
    case SpvOpINotEqual:
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
        return test_facts(flow, NARROWED | BAD_TEST);
    case SpvOpLogicalNotEqual:
    case SpvOpLogicalEqual:
        return is_literal(m, inst->arg[0]) || is_literal(m, inst->arg[1]) ? test_facts(flow, BAD_TEST) : 0;
    case SpvOpLogicalAnd:
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:
        return test_facts(flow, BAD_TEST);
    case SpvOpLogicalNot:
        return flow_arg(flow, 0) & BAD_TEST;
    case SpvOpSelect: /* a test stored as a number, or && */
        return is_literal(m, inst->arg[1]) || is_literal(m, inst->arg[2]) ? flow_arg(flow, 0) & BAD_TEST : 0;
    default:
        return 0;
    }
}

/* Where in one function a branch can guard all that the function does. */
typedef struct Quiet {
    const Function *function;
    Cfg cfg;
    uint8_t *since_entry; /* some path reaches the end of the block with no effect */
    uint8_t *until_return;
} Quiet;

static bool has_effect(Module *m, const Block *block)
{
    FOR_EACH_IN_BLOCK (inst, block) {
        /* A callee may be a pure helper that computes the id. */
        if (op(inst) != SpvOpFunctionCall && memory_written(m, inst) & ~(Memory)PRIVATE_MEMORY &&
            memory_written(m, inst) != ANY_MEMORY)
            return true;
    }
    return false;
}

static Quiet find_quiet_paths(Module *m, const Function *function)
{
    Quiet quiet = {.function = function, .cfg = build_cfg(m, function, NULL, NULL)};
    bool *effects = NEW(&m->scratch, bool, quiet.cfg.count);
    quiet.since_entry = NEW(&m->scratch, uint8_t, quiet.cfg.count);
    quiet.until_return = NEW(&m->scratch, uint8_t, quiet.cfg.count);
    for (uint32_t block = 0; block < quiet.cfg.count; block++) {
        effects[block] = has_effect(m, &quiet.cfg.items[block]);
        quiet.until_return[block] = !effects[block] && is_return(quiet.cfg.items[block].terminator);
    }
    quiet.since_entry[0] = !effects[0];
    spread_marks(m, &quiet.cfg, quiet.since_entry, effects, FORWARDS);
    spread_marks(m, &quiet.cfg, quiet.until_return, effects, BACKWARDS);
    return quiet;
}

static bool guards_everything(Module *m, Quiet *quiet, const Inst *branch)
{
    const Function *function = function_of(m, branch);
    Id result = function->begin->type;
    if (float_width(m, result) || is_vector(m, result))
        return false; /* it computes a value, and decides nothing for its caller */
    if (quiet->function != function)
        *quiet = find_quiet_paths(m, function);
    uint32_t block = block_of(&quiet->cfg, branch);
    return quiet->since_entry[block] && quiet->until_return[block];
}

static IdMap find_global_ids(Module *m)
{
    IdMap ids = find_decorated(m, &m->scratch, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);
    FOR_EACH_FUNCTION (function, m) {
        const char *name = entry_label(function) ? "" : name_of(m, function->begin->id);
        if (strstr(name, "get_global_id") || strstr(name, "BuiltInGlobalInvocationId"))
            id_set(&ids, function->begin->id, true);
    }
    return ids;
}

void hide_wrapped_id_guards(Module *m)
{
    if (!has_op(m, SpvOpBranchConditional) && !has_op(m, SpvOpSwitch))
        return;
    Guards guards = {.global_ids = find_global_ids(m)};
    if (!guards.global_ids.size)
        return;
    guards.never_wraps = find_decorated(m, &m->scratch, SpvDecorationNoSignedWrap, ANY_VALUE);

    Flow flow = flow_create(m, transfer, &guards);
    Quiet quiet = {0};
    for (uint32_t opcode = SpvOpBranchConditional; opcode <= SpvOpSwitch; opcode++) {
        Facts bad = opcode == SpvOpSwitch ? BAD_TEST | NARROWED : BAD_TEST;
        FOR_EACH_OP (branch, m, opcode) {
            if (flow_facts(&flow, word(branch, 1)) & bad && guards_everything(m, &quiet, branch)) {
                hide_operands(m, branch, 1 << 1);
                report_rewrite(m, branch);
            }
        }
    }
}
