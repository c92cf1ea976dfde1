/* LLVM's default scope for an atomic is CrossDevice, which Mesa's reader refuses. rusticl offers no
 * atomics across devices, so there Device is the widest scope that means anything. */
#include "rule.h"
#include "transform/lower.h"

static void narrow(Module *m, const Inst *inst, uint32_t index)
{
    Id scope = optional_word(inst, index);
    uint64_t value;
    if (int_width(m, type_of(m, scope)) && literal_bits(m, scope, &value) &&
        value == SpvScopeCrossDevice) {
        Id device = constant(m, type_of(m, scope), SpvScopeDevice);
        edit_operands(m, inst)[index] = device;
        report_rewrite(m, inst);
    }
}

/* The scope follows the pointer. */
static void narrow_atomic(Module *m, const Inst *inst)
{
    narrow(m, inst, opcode_info(op(inst))->result_at + 2U);
}

/* rusticl does not claim these, but builds them. */
static void report_work_group_collectives(Module *m)
{
    FOR_EACH_IN_CLASS (inst, m, OP_COLLECTIVE) {
        uint64_t scope;
        if (literal_bits(m, word(inst, GROUP_ALL_EXECUTION), &scope) && scope == SpvScopeWorkgroup)
            report_left(m, inst,
                        "rusticl gives wrong results for a collective over the work-group");
    }
}

static void narrow_scopes(Module *m)
{
    report_work_group_collectives(m);
    FOR_EACH_IN_CLASS (inst, m, OP_ATOMIC)
        narrow_atomic(m, inst);
    FOR_EACH_OP (inst, m, SpvOpMemoryBarrier)
        narrow(m, inst, MEMORY_BARRIER_MEMORY);
    FOR_EACH_OP (inst, m, SpvOpControlBarrier)
        narrow(m, inst, CONTROL_BARRIER_MEMORY);
}

const Rule device_scope_rule = {
    NAMED("device-scope"),
    .run = narrow_scopes,
    .summary = "narrow the CrossDevice memory scope to Device",
    .explanation =
        "rusticl refuses the CrossDevice scope, which LLVM gives every atomic and fence that names "
        "no other. It offers no atomics across devices, so Device means the same there.",
    .effects = SPVL_WRONG_RESULTS | SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`spirv_to_nir failed`, or a panic in `program.rs`, on a kernel with atomics",
    .advice = "write the collective with local memory and barriers",
    .loses = "ordering among devices",
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
