/* IGC leaves the result of 16-bit arithmetic in a wider accumulator, and an instruction that looks
 * at the sign or at all bits then reads it unwrapped. */
#include "analysis/flow.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/report.h"

/* Unoptimized C computes in 32 bits and converts, and the driver narrows that again. So wider
 * values are followed too. */
enum {
    UNWRAPPED = 1, /* 16 bits, perhaps still in the accumulator */
    WIDE_SUM = 2,  /* wider arithmetic, UNWRAPPED once truncated */
    EXTENDED = 4   /* an UNWRAPPED value made wider */
};

static Facts conversion_facts(Flow *flow, const Inst *inst, uint32_t width)
{
    if (width < 16)
        return 0;
    Facts from = flow_arg(flow, inst, 0);
    if (width == 16)
        return from ? UNWRAPPED : 0;
    return (from & UNWRAPPED ? EXTENDED : 0) | (from & ~(Facts)UNWRAPPED);
}

static Facts transfer(Flow *flow, const Inst *inst)
{
    const Module *m = flow->m;
    uint32_t width = int_width(m, inst->type);
    Facts arithmetic = width == 16 ? UNWRAPPED : width > 16 ? WIDE_SUM : 0;
    switch (op(inst)) {
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpSNegate:
        return arithmetic;
    case SpvOpBitwiseXor:
        if (width > 16 && is_volatile_load(def(m, inst->arg[1])))
            return 0; /* its upper bits are unknown, so the driver cannot narrow it */
        return flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
    case SpvOpBitwiseOr:
    case SpvOpBitwiseAnd:
        return flow_arg(flow, inst, 0) | flow_arg(flow, inst, 1);
    case SpvOpNot:
    case SpvOpShiftLeftLogical:
        return flow_arg(flow, inst, 0);
    case SpvOpSConvert:
    case SpvOpUConvert:
        return conversion_facts(flow, inst, width);
    default:
        break;
    }
    switch (opencl_op(m, inst)) {
    case OpenCLstd_SMad_hi:
    case OpenCLstd_UMad_hi:
    case OpenCLstd_SMad24:
    case OpenCLstd_UMad24:
    case OpenCLstd_SMul24:
    case OpenCLstd_UMul24:
        return arithmetic;
    case OpenCLstd_Select:
    case OpenCLstd_Bitselect:
    case OpenCLstd_Rotate:
        return width ? flow_arg(flow, inst, 2) | flow_arg(flow, inst, 3) : 0;
    default:
        return 0;
    }
}

/* The optimizer makes an equality or a sign test of an unsigned comparison with one of these. */
static bool is_edge_value(const Module *m, Id value)
{
    uint64_t bits;
    return literal_bits(m, value, &bits) &&
           (bits <= 1 || bits == 0x7fff || bits == 0x8000 || bits == 0xfffe || bits == 0xffff);
}

/* A bit for each word of `inst` that it reads beyond the low 16 bits. */
static uint32_t sensitive_words(const Module *m, const Inst *inst, const IdMap *saturated)
{
    enum {
        SELECTOR = 1 << SWITCH_SELECTOR,
        FIRST = 1 << I_EQUAL_OPERAND_1,
        BOTH = FIRST | FIRST << 1,
        OPENCL_ALL = 7 << EXT_INST_OPERAND_1,
        OPENCL_THIRD = 4 << EXT_INST_OPERAND_1
    };
    switch (op(inst)) {
    case SpvOpSwitch:
        return SELECTOR;
    case SpvOpShiftRightArithmetic:
    case SpvOpSatConvertSToU:
        return FIRST;
    case SpvOpSConvert:
        return id_get(saturated, inst->id) ? FIRST : 0;
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return is_constant(m, inst->arg[1]) ? FIRST : 0; /* these become shifts and sign tests */
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
        return is_edge_value(m, inst->arg[0]) || is_edge_value(m, inst->arg[1]) ? BOTH : 0;
    case SpvOpExtInst:
        break;
    default:
        return BOTH;
    }
    switch (opencl_op(m, inst)) {
    case OpenCLstd_SAbs:
    case OpenCLstd_SMin:
    case OpenCLstd_SMax:
    case OpenCLstd_SClamp:
    case OpenCLstd_SAbs_diff:
    case OpenCLstd_SAdd_sat:
    case OpenCLstd_SSub_sat:
    case OpenCLstd_SMad_sat:
    case OpenCLstd_SHadd:
    case OpenCLstd_SRhadd:
        return OPENCL_ALL;
    case OpenCLstd_Select:
        return OPENCL_THIRD;
    default:
        return 0;
    }
}

static void protect(Flow *flow, const Inst *inst, uint32_t words)
{
    Module *m = flow->m;
    uint32_t *copy = NULL;
    for (uint32_t i = 1; words >> i && i < word_count(inst); i++) {
        Id value = word(inst, i);
        uint32_t width = words >> i & 1 ? int_width(m, type_of(m, value)) : 0;
        if (width < 16 || is_constant(m, value) ||
            !(flow_facts(flow, value) & (width == 16 ? UNWRAPPED : EXTENDED)))
            continue;
        if (!copy) {
            copy = edit_operands(m, inst);
            cursor_before(m, inst);
            report_rewrite(m, inst);
        }
        /* An unsigned minimum reads 16 bits. A real widening is safe, so a wide operand only has
         * to stay wide. */
        const Function *function = function_of(m, inst);
        copy[i] = is_opencl_number(m, type_of(m, value)) ? through_minimum(m, function, copy[i])
                                                         : hide(m, function, copy[i]);
    }
}

static bool has_int16(const Module *m)
{
    FOR_EACH_OP (type, m, SpvOpTypeInt) {
        if (word(type, TYPE_INT_WIDTH) == 16)
            return true;
    }
    return false;
}

static void wrap_int16_results(Module *m)
{
    static const uint32_t consumers[] = {
        SpvOpShiftRightArithmetic, SpvOpSDiv,   SpvOpSRem,   SpvOpSMod, SpvOpSConvert,
        SpvOpSatConvertSToU,       SpvOpSwitch, SpvOpExtInst};
    if (!has_int16(m))
        return;
    Flow flow = flow_create(m, &m->scratch, transfer, NULL);
    IdMap saturated = find_decorated(m, &m->scratch, SpvDecorationSaturatedConversion, ANY_VALUE);
    FOR_EACH_IN_CLASS (inst, m, OP_INT_COMPARISON)
        protect(&flow, inst, sensitive_words(m, inst, &saturated));
    for (size_t i = 0; i < COUNT_OF(consumers); i++) {
        FOR_EACH_OP (inst, m, consumers[i])
            protect(&flow, inst, sensitive_words(m, inst, &saturated));
    }
}

const Rule int16_wrap_rule = {
    NAMED("int16-wrap"),
    .run = wrap_int16_results,
    .summary = "wrap 16-bit results before a signed use",
    .explanation =
        "IGC keeps the result of 16-bit arithmetic in a wider accumulator, and a signed min, max, "
        "clamp, abs, comparison or shift then reads it without wrap-around. The value is passed "
        "through an unsigned minimum that changes nothing, and that the optimizer leaves alone.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom =
        "`min`, `max`, `abs` or a comparison sees 16-bit arithmetic that did not wrap around",
    .needs[INTEL_GPU] = {.evidence = "the assembly of IGC 1.0.12504 to 2.40 reads the accumulator"},
};
