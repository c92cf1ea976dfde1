/* LLVM shuffles two vectors of one type, and older readers hand any others over as they are. */
#include "rule.h"
#include "transform/lower.h"

enum { MAX_LANES = 16 };

static Id widen(Module *m, Id vector, Id type)
{
    if (type_of(m, vector) == type)
        return vector;
    Id args[2 + MAX_LANES] = {vector, vector}; /* the new lanes repeat the first */
    for (uint32_t lane = 0; lane < lane_count(m, type_of(m, vector)); lane++)
        args[2 + lane] = lane;
    return emit_words(m, SpvOpVectorShuffle, type, args, 2 + lane_count(m, type));
}

static Id lower_shuffle(Module *m, const Inst *inst)
{
    Id first = type_of(m, inst->arg[0]), second = type_of(m, inst->arg[1]);
    if (first == second || !is_vector(m, first) || !is_vector(m, second) ||
        lane_count(m, first) == lane_count(m, second))
        return 0;
    Id wide = lane_count(m, first) > lane_count(m, second) ? first : second;
    if (lane_count(m, wide) > MAX_LANES)
        return decline(m, inst, "a vector has over 16 lanes");

    Id *args = NEW(&m->scratch, Id, arg_count(inst));
    args[0] = widen(m, inst->arg[0], wide);
    args[1] = widen(m, inst->arg[1], wide);
    for (uint32_t i = 2; i < arg_count(inst); i++) {
        uint32_t lane = inst->arg[i];
        bool is_of_second = lane >= lane_count(m, first) && lane != UINT32_MAX;
        args[i] = is_of_second ? lane - lane_count(m, first) + lane_count(m, wide) : lane;
    }
    return emit_words(m, SpvOpVectorShuffle, inst->type, args, arg_count(inst));
}

static void match_shuffled_vectors(Module *m)
{
    lower_each(m, SpvOpVectorShuffle, lower_shuffle);
}

const Rule unequal_shuffle_rule = {
    NAMED("unequal-shuffle"),
    .run = match_shuffled_vectors,
    .summary = "shuffle only vectors of one length",
    .explanation = "Intel's CPU runtime 2023.2 makes invalid LLVM IR of a shuffle of two vectors "
                   "that differ in length. The shorter one is widened first.",
    .effects = SPVL_REFUSAL,
    .symptom = "a failed build of a shuffle of a long and a short vector",
    .advice = "use vectors of at most 16 lanes",
    .needs[INTEL_CPU] = {.evidence = "refused by 2023.2.0", .absent_in = CPU_2024_2 | NEWER_CPUS},
};
