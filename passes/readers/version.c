/* Drivers refuse a 1.5 or 1.6 header, though most kernels use nothing that 1.4 lacks. Nearly all
 * that those versions added sits behind a capability; the rest is checked here by name. */
#include "analysis/symbols.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

static bool is_blocked(Module *m, const Inst *inst, const char *reason)
{
    report_left(m, inst, "%s", reason);
    return true;
}

static bool needs_new_capability(Module *m)
{
    uint64_t seen = 0; /* so that repeats do not search the extensions again */
    FOR_EACH_OP (inst, m, SpvOpCapability) {
        const CapabilityInfo *info = capability_info(word(inst, CAPABILITY_CAPABILITY));
        if (!info) {
            report_left(m, inst, "capability %u is unknown, and may need SPIR-V 1.5",
                        word(inst, CAPABILITY_CAPABILITY));
            return true;
        }
        if (info->version <= VERSION_1_4 || seen == info->value)
            continue;
        if (!has_extension(m, info->extension)) {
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
    if (has_extension(m, "SPV_KHR_non_semantic_info"))
        return false;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (is_non_semantic_set(m, word(import, EXT_INST_IMPORT_RESULT)))
            return is_blocked(m, import,
                              "a NonSemantic set without its extension needs SPIR-V 1.6");
    }
    return false;
}

static bool needs_new_broadcast(Module *m)
{
    static const uint32_t broadcasts[] = {SpvOpGroupNonUniformBroadcast,
                                          SpvOpGroupNonUniformQuadBroadcast};
    for (size_t i = 0; i < COUNT_OF(broadcasts); i++) {
        FOR_EACH_OP (inst, m, broadcasts[i]) {
            Id lane = word(inst, GROUP_NON_UNIFORM_QUAD_BROADCAST_INDEX);
            if (!is_constant(m, lane) || op(def(m, lane)) == SpvOpUndef)
                return is_blocked(m, inst, "a broadcast from a run-time lane needs SPIR-V 1.5");
        }
    }
    return false;
}

static bool is_pointer_and_vector(const Module *m, Id a, Id b)
{
    return (is_pointer(m, a) && is_vector(m, b)) || (is_vector(m, a) && is_pointer(m, b));
}

static bool needs_new_bitcast(Module *m)
{
    static const char reason[] = "a bitcast between a pointer and a vector needs SPIR-V 1.5";
    FOR_EACH_OP (inst, m, SpvOpBitcast) {
        if (is_pointer_and_vector(m, inst->type, type_of(m, word(inst, BITCAST_OPERAND))))
            return is_blocked(m, inst, reason);
    }
    FOR_EACH_OP (inst, m, SpvOpSpecConstantOp) {
        Id operand = optional_word(inst, SPEC_CONSTANT_OP_OPCODE + 1);
        if (word(inst, SPEC_CONSTANT_OP_OPCODE) == SpvOpBitcast &&
            is_pointer_and_vector(m, inst->type, type_of(m, operand)))
            return is_blocked(m, inst, reason);
    }
    return false;
}

static bool needs_new_image_operand(Module *m)
{
    static const struct {
        uint32_t opcode, mask_at;
    } accesses[] = {{SpvOpImageWrite, IMAGE_WRITE_IMAGE_OPERANDS},
                    {SpvOpImageRead, IMAGE_READ_IMAGE_OPERANDS},
                    {SpvOpImageFetch, IMAGE_FETCH_IMAGE_OPERANDS},
                    {SpvOpImageSampleExplicitLod, IMAGE_SAMPLE_EXPLICIT_LOD_IMAGE_OPERANDS}};
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        FOR_EACH_OP (inst, m, accesses[i].opcode) {
            if (optional_word(inst, accesses[i].mask_at) & SpvImageOperandsNontemporalMask)
                return is_blocked(m, inst, "the Nontemporal image operand needs SPIR-V 1.6");
        }
    }
    return false;
}

/* Dropping the decoration would be right, but might slow a kernel on the drivers that take 1.6. */
static bool needs_new_fast_math(Module *m)
{
    IdMap decorated = find_decorated(m, &m->scratch, SpvDecorationFPFastMathMode, ANY_VALUE);
    if (is_empty_map(&decorated) || has_extension(m, "SPV_KHR_float_controls2"))
        return false;
    FOR_EACH_FUNCTION (function, m) {
        FOR_EACH_INST (inst, function) {
            if (has_typed_result(inst) && id_get(&decorated, inst->id) &&
                !is_a(inst, OP_FLOAT_BINARY)) {
                report_left(m, inst, "FPFastMathMode on %s needs SPIR-V 1.6",
                            opcode_info(op(inst))->name);
                return true;
            }
        }
    }
    return false;
}

static void lower_version(Module *m)
{
    if (m->words[VERSION_WORD] <= VERSION_1_4 || needs_new_capability(m) ||
        needs_new_instruction(m) || needs_new_broadcast(m) || needs_new_bitcast(m) ||
        needs_new_image_operand(m) || needs_new_fast_math(m))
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
    .effects = SPVL_REFUSAL,
    .symptom = "`unsupported SPIR-V version number`, and the process may exit",
    .advice =
        "have the producer write SPIR-V 1.4, or name the driver's version if it is a recent one",
    .needs[INTEL_CPU] = {.evidence = "2024.2.1 refuses 1.6", .absent_in = NEWER_CPUS},
    .needs[INTEL_GPU] = {.evidence = "IGC 1.0.12504 refuses 1.5 and 1.6"},
    .needs[RUSTICL] = {.evidence = "25.0 refuses 1.6", .absent_in = RUSTICL_26_1},
};
