/* Older readers lack OpExecutionModeId. Each mode that kernels use with it has a literal form. */
#include "rule.h"
#include "transform/lower.h"

static uint32_t literal_form(uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeLocalSizeId:
        return SpvExecutionModeLocalSize;
    case SpvExecutionModeLocalSizeHintId:
        return SpvExecutionModeLocalSizeHint;
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        return SpvExecutionModeSubgroupsPerWorkgroup;
    default:
        return 0;
    }
}

static void write_literally(Module *m, const Inst *inst, uint32_t mode)
{
    uint32_t *words = NEW(&m->scratch, uint32_t, word_count(inst));
    words[EXECUTION_MODE_ENTRY_POINT] = word(inst, EXECUTION_MODE_ID_ENTRY_POINT);
    words[EXECUTION_MODE_MODE] = mode;
    for (uint32_t i = EXECUTION_MODE_ID_MODE + 1; i < word_count(inst); i++) {
        uint64_t number;
        if (!literal_bits(m, word(inst, i), &number) || number > UINT32_MAX) {
            report_left(m, inst, "the size is a specialization constant, or has over 32 bits");
            return;
        }
        words[i] = (uint32_t)number;
    }
    words[0] = word_count(inst) << SpvWordCountShift | SpvOpExecutionMode;
    memcpy(edit_operands(m, inst), words, word_count(inst) * sizeof *words);
    report_rewrite(m, inst);
}

static void write_modes_literally(Module *m)
{
    FOR_EACH_OP (inst, m, SpvOpExecutionModeId) {
        uint32_t mode = literal_form(word(inst, EXECUTION_MODE_ID_MODE));
        if (mode)
            write_literally(m, inst, mode);
    }
}

const Rule mode_ids_rule = {
    NAMED("mode-ids"),
    .run = write_modes_literally,
    .summary = "give work-group sizes as literals",
    .explanation = "Older readers lack OpExecutionModeId. LocalSizeId, LocalSizeHintId and "
                   "SubgroupsPerWorkgroupId of constants become their literal forms.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`Unimplemented OpCode 331`, or a crash, on a kernel with `LocalSizeId`",
    .advice = "give the work-group size as a plain constant",
    .needs[INTEL_CPU] = {.evidence = "crashes 2023.2.0", .absent_in = CPU_2024_2 | NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[RUSTICL] = {.evidence = "wrong results with LocalSizeHintId on 25.0 and 26.1"},
};
