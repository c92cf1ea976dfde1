/* Older readers lack the two opcodes, and take the same words under OpDecorate and
 * OpMemberDecorate. */
#include "rule.h"
#include "transform/lower.h"

static void change_opcode(Module *m, uint32_t from, uint32_t to)
{
    FOR_EACH_OP (inst, m, from) {
        if (word_count(inst) < opcode_info(to)->min_words ||
            !is_defined(m, word(inst, DECORATE_TARGET)))
            malformed(m, inst, "decorates nothing");
        edit_operands(m, inst)[0] = word_count(inst) << SpvWordCountShift | to;
        report_rewrite(m, inst);
    }
}

static void use_plain_decorations(Module *m)
{
    change_opcode(m, SpvOpDecorateString, SpvOpDecorate);
    change_opcode(m, SpvOpMemberDecorateString, SpvOpMemberDecorate);
}

const Rule decorate_string_rule = {
    NAMED("decorate-string"),
    .run = use_plain_decorations,
    .summary = "write string decorations with OpDecorate",
    .explanation =
        "Older readers lack OpDecorateString and OpMemberDecorateString. The same decorations are "
        "written with OpDecorate and OpMemberDecorate, as llvm-spirv writes them.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`Unimplemented OpCode 5632`, or a crash, on a module with annotations",
    .needs[INTEL_CPU] = {.evidence = "crashes 2023.2.0 and 2024.2.1", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504"},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0", .absent_in = POCL_7_1},
};
