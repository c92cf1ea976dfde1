/* Drivers refuse a 1.5 or 1.6 header, though most kernels use nothing that 1.4 lacks. Nearly all
 * that those versions added sits behind a capability; the rest is checked here by name. */
#include "rule.h"
#include "transform/lower.h"

#include <string.h>

static bool declares(const Module *m, const char *extension)
{
    FOR_EACH_OP (inst, m, SpvOpExtension) {
        if (!strcmp(string_at(m, inst, 1), extension))
            return true;
    }
    return false;
}

static bool needs_new_capability(Module *m)
{
    uint64_t seen = 0; /* so that repeats do not search the extensions again */
    FOR_EACH_OP (inst, m, SpvOpCapability) {
        const CapabilityInfo *info = capability_info(word(inst, 1));
        if (!info) {
            report_left(m, inst, "capability %u is unknown, and may need SPIR-V 1.5",
                        word(inst, 1));
            return true;
        }
        if (!info->newer_than_1_4 || seen == info->value)
            continue;
        if (!declares(m, info->extension)) {
            report_left(m, inst, "capability %s needs SPIR-V 1.5 or later", info->name);
            return true;
        }
        seen = info->value;
    }
    return false;
}

static bool needs_new_instruction(Module *m)
{
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        if (!is_known_opcode(op(inst))) {
            report_left(m, inst, "opcode %u is unknown, and may need SPIR-V 1.5", op(inst));
            return true;
        }
    }
    if (declares(m, "SPV_KHR_non_semantic_info"))
        return false;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_non_semantic_set(m, word(import, 1))) {
            report_left(m, import, "a NonSemantic set without its extension needs SPIR-V 1.6");
            return true;
        }
    }
    return false;
}

static bool needs_new_operand(Module *m)
{
    static const uint32_t broadcasts[] = {SpvOpGroupNonUniformBroadcast,
                                          SpvOpGroupNonUniformQuadBroadcast};
    for (size_t i = 0; i < COUNT_OF(broadcasts); i++) {
        FOR_EACH_OP (inst, m, broadcasts[i]) {
            if (!is_constant(m, inst->arg[2])) {
                report_left(m, inst, "a broadcast from a run-time lane needs SPIR-V 1.5");
                return true;
            }
        }
    }

    static const struct {
        uint32_t opcode, mask_at;
    } accesses[] = {{SpvOpImageWrite, 4},
                    {SpvOpImageRead, 5},
                    {SpvOpImageFetch, 5},
                    {SpvOpImageSampleExplicitLod, 5}};
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        FOR_EACH_OP (inst, m, accesses[i].opcode) {
            if (word_count(inst) > accesses[i].mask_at &&
                word(inst, accesses[i].mask_at) & SpvImageOperandsNontemporalMask) {
                report_left(m, inst, "the Nontemporal image operand needs SPIR-V 1.6");
                return true;
            }
        }
    }
    return false;
}

static void lower_version(Module *m)
{
    if (m->words[VERSION_WORD] <= VERSION_1_4 || needs_new_capability(m) ||
        needs_new_instruction(m) || needs_new_operand(m))
        return;
    edits(m)->version = VERSION_1_4;
    report_rewrite(m, NULL);
}

const Rule version_rule = {
    NAMED("version"),
    .run = lower_version,
    .summary = "lower a 1.5 or 1.6 header to 1.4",
    .explanation = "Older drivers refuse a module for its version word alone. The header becomes "
                   "1.4 if the module uses nothing newer. Otherwise the report names what does.",
    .needs[INTEL_CPU] = {.evidence = "2024.2.1 refuses 1.6", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504 refuses 1.5 and 1.6"},
};
