/* llvm-spirv 15 writes some decorations twice. */
#include "rule.h"
#include "transform/lower.h"

static uint64_t digest(const Inst *inst)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < word_count(inst); i++)
        key = scramble(key + word(inst, i));
    return key;
}

static bool is_same(const Inst *a, const Inst *b)
{
    return a->head == b->head && !memcmp(a, b, word_count(a) * sizeof(uint32_t));
}

/* One bit of a word for each decoration rules out nearly every target without a hash table. */
static IdMap find_suspects(Module *m)
{
    IdMap seen = id_map(m, &m->scratch), suspects = seen;
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
        Id target = word(inst, DECORATE_TARGET);
        uint32_t bit = 1U << (word(inst, DECORATE_DECORATION) +
                              5 * optional_word(inst, DECORATE_DECORATION + 1)) %
                                 32;
        if (id_get(&seen, target) & bit)
            id_set(&suspects, target, true);
        id_set(&seen, target, id_get(&seen, target) | bit);
    }
    return suspects;
}

static void remove_repeats(Module *m)
{
    IdMap suspects = find_suspects(m);
    if (is_empty_map(&suspects))
        return;
    HashMap firsts = {0};
    FOR_EACH_OP (inst, m, SpvOpDecorate) {
        if (!id_get(&suspects, word(inst, DECORATE_TARGET)))
            continue;
        uint32_t first = hash_get(&firsts, digest(inst));
        if (first && is_same(inst_at(m, first), inst)) {
            remove_inst(m, inst);
            report_rewrite(m, is_defined(m, word(inst, DECORATE_TARGET))
                                  ? def(m, word(inst, DECORATE_TARGET))
                                  : inst);
        } else {
            hash_set(&m->scratch, &firsts, digest(inst), offset_of(m, inst));
        }
    }
}

const Rule repeated_decorations_rule = {
    NAMED("repeated-decorations"),
    .run = remove_repeats,
    .summary = "remove a decoration that repeats another",
    .explanation = "llvm-spirv 15 gives some instructions the same decoration twice, which is "
                   "invalid. The repeats are removed.",
    .effects = SPVL_REFUSAL,
    .symptom = "`decorated with NoSignedWrap multiple times is not allowed`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
