/* A module must declare the capabilities that it uses, and have the version or the extension that
 * offers each. Most readers never check, so producers forget. */
#include "analysis/symbols.h"
#include "ir/features.h"
#include "rule.h"
#include "transform/lower.h"

enum { IMPLIED = 1, DECLARED };

typedef struct Declarations {
    Module *m;
    HashMap enabled; /* by capability: IMPLIED or DECLARED */
} Declarations;

/* Vendors rename each other's extensions, and our headers may not know the new name. */
static bool has_extension_of_any_vendor(const Module *m, const char *name)
{
    FOR_EACH_OP (inst, m, SpvOpExtension) {
        const char *other = string_at(m, inst, EXTENSION_NAME);
        const char *topic = starts_with(other, "SPV_") ? strchr(other + strlen("SPV_"), '_') : NULL;
        if (topic && !strcmp(topic, strchr(name + strlen("SPV_"), '_')))
            return true;
    }
    return false;
}

static void require_extension(Module *m, const char *name, const Inst *user)
{
    if (!has_extension_of_any_vendor(m, name)) {
        add_extension(m, name);
        report_rewrite(m, user);
    }
}

static void offer(Module *m, const CapabilityInfo *info, const Inst *user)
{
    if (info->version && info->version <= edits(m)->version)
        return;
    if (*info->extension) {
        require_extension(m, info->extension, user);
    } else if (info->version && info->version <= VERSION_1_4) {
        edits(m)->version = info->version;
        report_rewrite(m, user);
    }
}

static bool is_enabled(const Declarations *d, uint32_t capability)
{
    return hash_get(&d->enabled, capability);
}

static void enable(Declarations *d, uint32_t capability, const Inst *user)
{
    const CapabilityInfo *info = capability_info(capability);
    if (info && hash_get(&d->enabled, capability) != DECLARED)
        offer(d->m, info, user);
    hash_set(&d->m->scratch, &d->enabled, capability, DECLARED);
    for (; info && info->implied && !is_enabled(d, info->implied);
         info = capability_info(info->implied))
        hash_set(&d->m->scratch, &d->enabled, info->implied, IMPLIED);
}

static void require(Declarations *d, uint32_t capability, const Inst *user)
{
    if (is_enabled(d, capability))
        return;
    add_capability(d->m, capability);
    enable(d, capability, user);
    report_rewrite(d->m, user);
}

/* A capability that implies Shader would make a shader of the module. */
static bool is_for_kernels(uint32_t capability)
{
    for (const CapabilityInfo *info = capability_info(capability); info && info->value;
         info = capability_info(info->implied)) {
        if (info->value == SpvCapabilityShader)
            return false;
    }
    return true;
}

static void require_for_opcodes(Declarations *d)
{
    for (uint32_t opcode = 0; opcode < CORE_OPCODES; opcode++) {
        uint32_t capability = core_opcodes[opcode].capability;
        if (capability && has_op(d->m, opcode) && !is_enabled(d, capability) &&
            is_for_kernels(capability))
            require(d, capability, linked_inst(d->m, first_link(d->m, opcode)));
    }
    FOR_EACH_IN_CLASS (inst, d->m, OP_ATOMIC) {
        Id value =
            op(inst) == SpvOpAtomicStore ? word(inst, ATOMIC_STORE_VALUE) : optional_word(inst, 2);
        if (op(inst) != SpvOpAtomicFlagClear && int_width(d->m, type_of(d->m, value)) == 64)
            require(d, SpvCapabilityInt64Atomics, inst);
    }
}

static void require_for_types(Declarations *d)
{
    static const struct {
        uint32_t opcode, at, value, capability, alternative;
    } needs[] = {
        {SpvOpTypeInt, TYPE_INT_WIDTH, 8, SpvCapabilityInt8, 0},
        {SpvOpTypeInt, TYPE_INT_WIDTH, 16, SpvCapabilityInt16, 0},
        {SpvOpTypeInt, TYPE_INT_WIDTH, 64, SpvCapabilityInt64, 0},
        {SpvOpTypeFloat, TYPE_FLOAT_WIDTH, 16, SpvCapabilityFloat16Buffer, SpvCapabilityFloat16},
        {SpvOpTypeFloat, TYPE_FLOAT_WIDTH, 64, SpvCapabilityFloat64, 0},
        {SpvOpTypeVector, TYPE_VECTOR_COMPONENT_COUNT, 8, SpvCapabilityVector16,
         SpvCapabilityVectorAnyINTEL},
        {SpvOpTypeVector, TYPE_VECTOR_COMPONENT_COUNT, 16, SpvCapabilityVector16,
         SpvCapabilityVectorAnyINTEL},
        {SpvOpTypePointer, TYPE_POINTER_STORAGE_CLASS, SpvStorageClassGeneric,
         SpvCapabilityGenericPointer, 0},
        {SpvOpDecorate, DECORATE_DECORATION, SpvDecorationLinkageAttributes, SpvCapabilityLinkage,
         0},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (is_enabled(d, needs[i].capability) ||
            (needs[i].alternative && is_enabled(d, needs[i].alternative)))
            continue;
        FOR_EACH_OP (inst, d->m, needs[i].opcode) {
            bool has_encoding =
                op(inst) == SpvOpTypeFloat && word_count(inst) > TYPE_FLOAT_WIDTH + 1;
            if (word(inst, needs[i].at) == needs[i].value && !has_encoding)
                require(d, needs[i].capability, inst);
        }
    }
}

static bool has_decoration(Module *m, SpvDecoration decoration)
{
    IdMap decorated = find_decorated(m, &m->scratch, decoration, ANY_VALUE);
    return !is_empty_map(&decorated);
}

static void complete_declarations(Module *m)
{
    static const char no_wrap[] = "SPV_KHR_no_integer_wrap_decoration";
    Declarations d = {.m = m};
    FOR_EACH_OP (inst, m, SpvOpCapability)
        enable(&d, word(inst, CAPABILITY_CAPABILITY), inst);
    require_for_types(&d);
    require_for_opcodes(&d);
    if (edits(m)->version < VERSION_1_4 && !has_extension(m, no_wrap) &&
        (has_decoration(m, SpvDecorationNoSignedWrap) ||
         has_decoration(m, SpvDecorationNoUnsignedWrap)))
        require_extension(m, no_wrap, NULL);
}

const Rule declarations_rule = {
    NAMED("declarations"),
    .run = complete_declarations,
    .summary = "declare the capabilities, extensions and version that the module uses",
    .explanation = "A type or an instruction without its capability is invalid, and so is a "
                   "capability without its version or extension. What is missing is added.",
    .effects = SPVL_REFUSAL,
    .symptom = "`requires the Int8 capability`, `requires one of these extensions` or `requires "
               "SPIR-V version 1.3 or later`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
