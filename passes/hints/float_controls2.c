/* Nearly all of SPV_KHR_float_controls2 gives permissions, which can go. But it also forbids
 * contraction wherever it does not allow it, and without it a kernel contracts by default. */
#include "hints/dropping.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

enum {
    FLOAT_CONTROLS_2 = 6029,
    FAST_MATH_DEFAULT = 6028,
    DEFAULT_FLAGS = EXECUTION_MODE_ID_MODE + 2
};

static bool allows_contraction(uint64_t flags)
{
    return flags & (ALLOW_CONTRACT | SpvFPFastMathModeFastMask);
}

static bool some_instruction_forbids_contraction(Module *m)
{
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
        if (word(inst, DECORATE_DECORATION) == SpvDecorationFPFastMathMode &&
            !allows_contraction(optional_word(inst, DECORATE_DECORATION + 1)))
            return true;
    }
    return false;
}

static void keep_contraction_off(Module *m)
{
    IdMap is_off = id_map(m, &m->scratch), must_be_off = is_off;
    FOR_EACH_OP (mode, m, SpvOpExecutionModeId) {
        uint64_t flags;
        if (word(mode, EXECUTION_MODE_ID_MODE) == FAST_MATH_DEFAULT &&
            !(literal_bits(m, optional_word(mode, DEFAULT_FLAGS), &flags) &&
              allows_contraction(flags)))
            id_set(&must_be_off, word(mode, EXECUTION_MODE_ID_ENTRY_POINT), true);
    }
    bool everywhere =
        has_capability(m, FLOAT_CONTROLS_2) && some_instruction_forbids_contraction(m);
    if ((!everywhere && is_empty_map(&must_be_off)) || !has_op(m, SpvOpEntryPoint))
        return;
    FOR_EACH_OP (mode, m, SpvOpExecutionMode) {
        if (word(mode, EXECUTION_MODE_MODE) == SpvExecutionModeContractionOff)
            id_set(&is_off, word(mode, EXECUTION_MODE_ENTRY_POINT), true);
    }
    cursor_after(m, linked_inst(m, last_link(m, SpvOpEntryPoint)));
    FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
        Id kernel = word(entry, ENTRY_POINT_ENTRY_POINT);
        if ((everywhere || id_get(&must_be_off, kernel)) && !id_get(&is_off, kernel))
            EMIT_STATEMENT(m, SpvOpExecutionMode, kernel, SpvExecutionModeContractionOff);
        id_set(&is_off, kernel, true);
    }
}

static void drop_float_controls2(Module *m)
{
    static const Hint hint = {FLOAT_CONTROLS_2,
                              {"SPV_KHR_float_controls2"},
                              .modes = {FAST_MATH_DEFAULT, FAST_MATH_DEFAULT},
                              .fast_math = ALLOW_CONTRACT | ALLOW_REASSOC | ALLOW_TRANSFORM};
    keep_contraction_off(m);
    drop_hints(m, &hint, 1);
}

const Rule float_controls2_rule = {
    NAMED("float-controls2"),
    .run = drop_float_controls2,
    .summary = "remove the permissions of SPV_KHR_float_controls2",
    .explanation = "Drivers refuse the extension, and LLVM 23 may use it without declaring it. Its "
                   "defaults and its new fast-math bits are removed. Where it forbade contraction, "
                   "ContractionOff now does.",
    .effects = SPVL_REFUSAL,
    .symptom = "an unknown `SPV_KHR_float_controls2`, or `requires one of these capabilities: "
               "FloatControls2`",
    .loses = "some fast-math permissions",
    .needless_with = "SPV_KHR_float_controls2",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 5.0 to 7.1"},
    .needs[RUSTICL] = {.evidence = "25.0 and 26.1 refuse it undeclared"},
};
