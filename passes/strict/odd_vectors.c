/* LLVM 23 widens arithmetic on a vector of, say, five lanes, but still declares that type to
 * address it with. In memory such a vector is as large and as aligned as the next power of two. */
#include "ir/features.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

enum { MAX_LANES = 16 };

static uint32_t legal_lanes(uint32_t lanes)
{
    return lanes <= 4 || lanes > MAX_LANES ? lanes : lanes <= 8 ? 8 : MAX_LANES;
}

static bool is_odd(const Inst *type)
{
    uint32_t lanes = word(type, TYPE_VECTOR_COMPONENT_COUNT);
    return lanes < 2 || lanes > MAX_LANES || legal_lanes(lanes) != lanes;
}

/* The types that a value has, and those in them. */
static IdMap find_value_types(Module *m)
{
    IdMap has_value = id_map(m, &m->scratch);
    Numbers work = {0};
    for (Id id = 1; id < m->first_new_id; id++) {
        if (is_defined(m, type_of(m, id)))
            PUSH(&m->scratch, work, type_of(m, id));
    }
    FOR_EACH_OP (copy, m, SpvOpCopyMemory)
        PUSH(&m->scratch, work, pointee(m, type_of(m, word(copy, COPY_MEMORY_TARGET))));
    while (work.count) {
        Id type = POP(work);
        if (!is_defined(m, type) || id_get(&has_value, type))
            continue;
        id_set(&has_value, type, true);
        uint64_t members =
            op(def(m, type)) == SpvOpTypeStruct ? member_count(m, type) : is_aggregate(m, type);
        for (uint32_t i = 0; i < members; i++)
            PUSH(&m->scratch, work, member_type(m, type, i));
    }
    return has_value;
}

static void widen(Module *m, const Inst *type, const IdMap *has_value)
{
    Id id = word(type, TYPE_VECTOR_RESULT);
    uint32_t lanes = lane_count(m, id);
    if (legal_lanes(lanes) == lanes || id_get(has_value, id) || has_unreadable_mention(m, id)) {
        report_left(m, type, "there are values of %u lanes, or no vector has their size", lanes);
        return;
    }
    add_capability(m, SpvCapabilityVector16);
    replace_global(m, id, vector_type(m, lane_type(m, id), legal_lanes(lanes)));
    report_rewrite(m, type);
}

static void widen_odd_vectors(Module *m)
{
    IdMap has_value = {0};
    FOR_EACH_OP (type, m, SpvOpTypeVector) {
        if (!is_odd(type) || has_capability(m, SpvCapabilityVectorAnyINTEL) ||
            has_capability(m, SpvCapabilityVectorComputeINTEL))
            continue;
        if (!has_value.arena)
            has_value = find_value_types(m);
        widen(m, type, &has_value);
    }
}

const Rule odd_vectors_rule = {
    NAMED("odd-vectors"),
    .run = widen_odd_vectors,
    .summary = "widen a vector type of 5 to 15 lanes that is only addressed",
    .explanation = "LLVM 23 declares vector types that SPIR-V lacks, for pointers to them. Such a "
                   "type gets 8 or 16 lanes, which is the room that it has in memory.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Illegal number of components (5) for TypeVector`",
    .advice = "use vectors of 2, 3, 4, 8 or 16 lanes",
    .needs[INTEL_CPU] = {.evidence = "crashes 2023.2.0", .absent_in = CPU_2024_2 | NEWER_CPUS},
    .needs[POCL] = {.evidence = "refused by 5.0 and 6.0", .absent_in = POCL_7_1},
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
