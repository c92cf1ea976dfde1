/* A consumer may ignore a NonSemantic set, but drivers refuse the ones that they do not know. */
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

static bool is_unwanted_set(const Module *m, Id set)
{
    return is_non_semantic_set(m, set) && !is_debug_set(m, set);
}

static Id set_of(const Inst *inst)
{
    return is_a(inst, OP_EXTENDED) ? optional_word(inst, EXT_INST_SET) : 0;
}

static bool is_unwanted(const Module *m, const Inst *inst)
{
    return is_unwanted_set(m, set_of(inst));
}

static const Inst *find_debug_user(const Module *m)
{
    FOR_EACH_IN_CLASS (inst, m, OP_EXTENDED) {
        bool stays = is_non_semantic_set(m, set_of(inst)) && !is_unwanted(m, inst);
        for (uint32_t i = EXT_INST_OPERAND_1; stays && i < word_count(inst); i++) {
            if (is_unwanted(m, def(m, word(inst, i))))
                return inst;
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
        if (is_unwanted_set(m, word(import, EXT_INST_IMPORT_RESULT))) {
            remove_with_result(m, import, word(import, EXT_INST_IMPORT_RESULT));
            report_rewrite(m, import);
        }
    }
    FOR_EACH_IN_CLASS (inst, m, OP_EXTENDED) {
        if (is_unwanted(m, inst))
            remove_with_result(m, inst, inst->id);
    }
}

static void strip_non_semantic(Module *m)
{
    bool has_unwanted = false, has_debug = false;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_unwanted_set(m, word(import, EXT_INST_IMPORT_RESULT))) {
            has_unwanted = true;
        } else if (is_non_semantic_set(m, word(import, EXT_INST_IMPORT_RESULT))) {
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
    static const char extension[] = "SPV_KHR_non_semantic_info";
    if (!has_debug && has_extension(m, extension)) {
        drop_extension(m, extension);
        if (!has_unwanted)
            report_rewrite(m, NULL);
    }
}

const Rule non_semantic_rule = {
    NAMED("non-semantic"),
    .run = strip_non_semantic,
    .summary = "remove NonSemantic sets other than debug information",
    .explanation = "A consumer may ignore a NonSemantic instruction set, but drivers refuse a "
                   "module that imports one they do not know. The set and its instructions are "
                   "removed. Debug information stays.",
    .effects = SPVL_REFUSAL,
    .symptom = "`InvalidBuiltinSetName: Expects OpenCL.std`, and the process may exit",
    .advice = "build without -g, or name the driver's version if it is a recent one",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 and 2025.3.2", .absent_in = CPU_2026_2},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
