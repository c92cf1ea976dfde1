/* A consumer may ignore a NonSemantic set, but drivers refuse the ones that they do not know. */
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

#include <string.h>

static bool is_unwanted_set(const Module *m, Id set)
{
    return is_non_semantic_set(m, set) && !is_debug_set(m, set);
}

static bool is_extended(const Inst *inst)
{
    return op(inst) == SpvOpExtInst ||
           (op(inst) == OP_EXT_INST_WITH_FORWARD_REFS && word_count(inst) > 4);
}

static bool is_unwanted(const Module *m, const Inst *inst)
{
    return is_extended(inst) && is_unwanted_set(m, inst->arg[0]);
}

static const uint32_t extended_opcodes[] = {SpvOpExtInst, VENDOR_OPS};

static const Inst *find_debug_user(const Module *m)
{
    for (size_t i = 0; i < COUNT_OF(extended_opcodes); i++) {
        FOR_EACH_OP (inst, m, extended_opcodes[i]) {
            bool stays =
                is_extended(inst) && is_non_semantic_set(m, inst->arg[0]) && !is_unwanted(m, inst);
            for (uint32_t arg = 2; stays && arg < arg_count(inst); arg++) {
                if (is_unwanted(m, def(m, inst->arg[arg])))
                    return inst;
            }
        }
    }
    return NULL;
}

static void remove_with_result(Module *m, const Inst *inst, Id id)
{
    remove_inst(m, inst);
    if (is_defined(m, id))
        transfer_annotations(m, id, MOVE_ALL, 0);
}

static void remove_unwanted_sets(Module *m)
{
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_unwanted_set(m, word(import, 1))) {
            remove_with_result(m, import, word(import, 1));
            report_rewrite(m, import);
        }
    }
    for (size_t i = 0; i < COUNT_OF(extended_opcodes); i++) {
        FOR_EACH_OP (inst, m, extended_opcodes[i]) {
            if (is_unwanted(m, inst))
                remove_with_result(m, inst, inst->id);
        }
    }
}

static void strip_non_semantic(Module *m)
{
    bool has_unwanted = false, has_debug = false;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_unwanted_set(m, word(import, 1))) {
            has_unwanted = true;
        } else if (is_non_semantic_set(m, word(import, 1))) {
            has_debug = true;
            report_left(m, import,
                        "debug information is kept, though the oldest drivers refuse it in "
                        "NonSemantic form");
        }
    }
    if (has_unwanted) {
        const Inst *user = find_debug_user(m);
        if (user) {
            report_left(m, user, "debug information refers to an instruction of the set");
            return;
        }
        remove_unwanted_sets(m);
    }
    /* The oldest drivers refuse the extension itself. */
    FOR_EACH_OP (extension, m, SpvOpExtension) {
        if (!has_debug && !strcmp(string_at(m, extension, 1), "SPV_KHR_non_semantic_info")) {
            remove_inst(m, extension);
            if (!has_unwanted)
                report_rewrite(m, extension);
        }
    }
}

const Rule non_semantic_rule = {
    NAMED("non-semantic"),
    .run = strip_non_semantic,
    .summary = "remove NonSemantic sets other than debug information",
    .explanation = "A consumer may ignore a NonSemantic instruction set, but drivers refuse a "
                   "module that imports one they do not know. The set and its instructions are "
                   "removed. Debug information stays.",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 and 2025.3.2", .absent_in = CPU_2026_2},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
