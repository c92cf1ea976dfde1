/* SPIR-V 1.6 forbids a conditional branch with one target, and llvm-spirv 21 asserts that of every
 * version. */
#include "rule.h"
#include "transform/lower.h"

static void make_unconditional(Module *m)
{
    FOR_EACH_OP (branch, m, SpvOpBranchConditional) {
        Id target = word(branch, BRANCH_CONDITIONAL_TRUE_LABEL);
        if (target != word(branch, BRANCH_CONDITIONAL_FALSE_LABEL))
            continue;
        if (!find_function(m, branch) || op(def(m, target)) != SpvOpLabel)
            malformed(m, branch, "names a target that is not a block of its function");
        if (op(previous_inst(m, branch)) == SpvOpSelectionMerge)
            remove_inst(m, previous_inst(m, branch));
        cursor_at(m, offset_of(m, branch), RANK_BEFORE);
        EMIT_STATEMENT(m, SpvOpBranch, target);
        remove_inst(m, branch);
        report_rewrite(m, branch);
    }
}

const Rule same_target_rule = {
    NAMED("same-target"),
    .run = make_unconditional,
    .summary = "make a branch with one target unconditional",
    .explanation = "llvm-spirv 21, which PoCL reads modules with, aborts on a conditional branch "
                   "whose two targets are the same. It becomes a plain branch.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Assertion TrueLabelId != FalseLabelId failed`",
    .needs[POCL] = {.evidence = "refused by 7.1 on LLVM 21"},
};
