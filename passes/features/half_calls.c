/* LLVM 23 does not know convert_half for a built-in function, and imports it. */
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "features/promotion.h"
#include "features/small_floats.h"
#include "rule.h"

/* What follows the name in _Z17convert_half2_rtpDv2_j, or null for another function. */
static const char *after_name(const char *mangled)
{
    static const char name[] = "convert_half", digits[] = "0123456789";
    if (!starts_with(mangled, "_Z"))
        return NULL;
    mangled += 2 + strspn(mangled + 2, digits);
    if (!starts_with(mangled, name))
        return NULL;
    mangled += strlen(name);
    return mangled + strspn(mangled, digits);
}

static bool is_conversion(Module *m, const Function *function)
{
    const Inst *parameter = next_inst(function->begin);
    Id to = function->begin->type;
    return !function->entry && is_half(m, to) && op(parameter) == SpvOpFunctionParameter &&
           next_inst(parameter) == function->end && is_opencl_number(m, parameter->type) &&
           lane_count(m, parameter->type) == lane_count(m, to) &&
           after_name(name_of(m, function->begin->id)) && !has_role(m, function, ADDRESS_TAKEN);
}

static Id lower_call(Module *m, const Inst *call)
{
    static const char *const modes[] = {[SpvFPRoundingModeRTE] = "_rte",
                                        [SpvFPRoundingModeRTZ] = "_rtz",
                                        [SpvFPRoundingModeRTP] = "_rtp",
                                        [SpvFPRoundingModeRTN] = "_rtn"};
    const Inst *callee = def(m, call->arg[0]);
    if (arg_count(call) != 2 || call->type != callee->type ||
        type_of(m, call->arg[1]) != next_inst(callee)->type)
        malformed(m, call, "does not match its function");
    if (type_of(m, call->arg[1]) == call->type)
        return call->arg[1];

    const char *name = name_of(m, callee->id);
    uint32_t mode = SpvFPRoundingModeRTE;
    for (uint32_t i = 0; i < COUNT_OF(modes); i++)
        mode = starts_with(after_name(name), modes[i]) ? i : mode;
    bool is_signed = strchr("acsil", name[strlen(name) - 1]);
    return narrow_number(m, call->type, call->arg[1], is_signed, mode);
}

static void lower_half_calls(Module *m)
{
    if (!declares_half(m))
        return;
    FOR_EACH_FUNCTION (function, m) {
        if (!is_conversion(m, function))
            continue;
        FOR_EACH_LISTED (offset, callers(m), function->begin->id) {
            transfer_annotations(m, inst_at(m, offset)->id, MOVE_NAMES, inst_at(m, offset)->id);
            lower_one(m, inst_at(m, offset), lower_call);
        }
        for (const Inst *inst = function->begin; inst != function->end; inst = next_inst(inst)) {
            transfer_annotations(m, inst->id, MOVE_ALL, 0);
            remove_inst(m, inst);
        }
        remove_inst(m, function->end);
        report_rewrite(m, function->begin);
    }
}

const Rule half_calls_rule = {
    NAMED_FEATURE("half-calls"),
    .run = lower_half_calls,
    .summary = "write an imported convert_half as a conversion",
    .explanation = "LLVM 23 imports convert_half and its forms for vectors and rounding modes, "
                   "which only Intel's drivers can link. Each call becomes the conversion.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Unresolved external reference` or `Cannot find symbol`, with `convert_half`",
    .needs[POCL] = {.evidence = "5.0 to 7.1 fail to link"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 fail to link"},
};
