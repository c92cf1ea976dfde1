/* Vectorizers crash on a phi of structs or arrays, and drivers form such phis from returns, loads
 * and stores. So leave no aggregate value at all, except where a signature has to stay. */
#include "aggregates/scalarize.h"
#include "aggregates/signatures.h"
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/report.h"

static bool passes_aggregate(const Module *m, const Inst *type)
{
    for (uint32_t i = TYPE_FUNCTION_RETURN_TYPE;
         op(type) == SpvOpTypeFunction && i < word_count(type); i++) {
        if (is_aggregate(m, word(type, i)))
            return true;
    }
    return false;
}

static bool has_aggregate_signature(const Module *m, const Function *function)
{
    return passes_aggregate(m, def(m, word(function->begin, FUNCTION_FUNCTION_TYPE)));
}

static bool has_any_aggregate_signature(const Module *m)
{
    FOR_EACH_OP (type, m, SpvOpTypeFunction) {
        if (passes_aggregate(m, type))
            return true;
    }
    return false;
}

/* Why callers must go on passing whole values, or null. */
static const char *why_fixed(Module *m, const Function *function)
{
    Id id = function->begin->id;
    if (!function->entry || linkage_of(m, id) == LINK_OTHER)
        return "it is defined in another module";
    if (is_kernel(m, function))
        return "it is a kernel";
    if (has_role(m, function, ADDRESS_TAKEN))
        return "its address is taken";
    if (starts_with(name_of(m, id), "spirv."))
        return "drivers replace it by name";
    if (word_count(def(m, word(function->begin, FUNCTION_FUNCTION_TYPE))) -
            TYPE_FUNCTION_PARAMETER_0_TYPE >=
        MAX_PARAMETERS)
        return "it has no room for another parameter";
    return NULL;
}

static const Inst *second_aggregate_return(const Module *m, const Function *function)
{
    uint32_t returns = 0;
    FOR_EACH_INST (inst, function) {
        if (op(inst) == SpvOpReturnValue && is_aggregate(m, function->begin->type) &&
            ++returns == 2)
            return inst;
    }
    return NULL;
}

/* A new function takes over the export and only calls the old one, which is then free to change. */
static void add_exported_front(Module *m, const Function *function)
{
    const Inst *begin = function->begin;
    cursor_after(m, function->end);
    Id front = EMIT(m, SpvOpFunction, begin->type, word(begin, FUNCTION_FUNCTION_CONTROL),
                    word(begin, FUNCTION_FUNCTION_TYPE));
    add_name(m, begin->id, name_of(m, begin->id), ".parts");
    transfer_annotations(m, begin->id, MOVE_ALL, front);

    Numbers args = {0};
    PUSH(&m->scratch, args, begin->id);
    FOR_EACH_INST (inst, function) {
        if (op(inst) == SpvOpFunctionParameter) {
            Id copy = emit_words(m, SpvOpFunctionParameter, inst->type, NULL, 0);
            transfer_annotations(m, inst->id, COPY_ALL, copy);
            PUSH(&m->scratch, args, copy);
        }
    }
    EMIT_STATEMENT(m, SpvOpLabel, new_id(m));
    Id result = emit_words(m, SpvOpFunctionCall, begin->type, args.items, args.count);
    emit_return(m, is_void(m, begin->type) ? 0 : result);
    emit_statement_words(m, SpvOpFunctionEnd, NULL, 0);
}

static void free_exported_bodies(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        Id id = function->begin->id;
        if (has_aggregate_signature(m, function) && linkage_of(m, id) == LINK_EXPORT &&
            !why_fixed(m, function) &&
            (has_role(m, function, CALLED) || second_aggregate_return(m, function)))
            add_exported_front(m, function);
    }
    commit(m);
}

static void report_fixed_result(Module *m, const Function *function, const char *reason)
{
    const Inst *merge = second_aggregate_return(m, function);
    if (merge)
        report_left(m, merge, "the function returns an aggregate from several places, and %s",
                    reason);
    FOR_EACH_LISTED (call, callers(m), function->begin->id)
        report_left(m, inst_at(m, call), "the callee returns an aggregate, and %s", reason);
}

static void split_signature(Survey *s, Id function, IdMap *candidates)
{
    Module *m = s->m;
    id_set(&s->splits_signature, function, true);
    id_set(candidates, function, true);
    FOR_EACH_LISTED (call, callers(m), function)
        id_set(candidates, function_of(m, inst_at(m, call))->begin->id, true);
}

static void choose_signatures(Survey *s, IdMap *candidates)
{
    Module *m = s->m;
    FOR_EACH_FUNCTION (function, m) {
        if (!has_aggregate_signature(m, function))
            continue;
        const char *reason = why_fixed(m, function);
        if (!reason && linkage_of(m, function->begin->id) == LINK_INTERNAL)
            split_signature(s, function->begin->id, candidates);
        else if (reason && is_aggregate(m, function->begin->type))
            report_fixed_result(m, function, reason);
    }
}

static inline void note_candidate(Module *m, IdMap *candidates, const Inst *inst, Id type)
{
    if (is_aggregate(m, type))
        id_set(candidates, function_of(m, inst)->begin->id, true);
}

/* Most functions hold no aggregate value, and these lists find the rest without a walk. */
static IdMap find_candidates(Module *m)
{
    static const uint32_t makers[] = {SpvOpLoad,
                                      SpvOpPhi,
                                      SpvOpSelect,
                                      SpvOpCopyObject,
                                      SpvOpCopyLogical,
                                      SpvOpCompositeInsert,
                                      SpvOpCompositeConstruct};
    IdMap candidates = id_map(m, &m->scratch);
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        FOR_EACH_OP (inst, m, makers[i])
            note_candidate(m, &candidates, inst, inst->type);
    }
    FOR_EACH_OP (store, m, SpvOpStore)
        note_candidate(m, &candidates, store, type_of(m, word(store, STORE_OBJECT)));
    FOR_EACH_OP (inst, m, SpvOpCompositeExtract)
        note_candidate(m, &candidates, inst, type_of(m, inst->arg[0]));
    return candidates;
}

static void scalarize_aggregates(Module *m)
{
    if (!has_op(m, SpvOpTypeStruct) && !has_op(m, SpvOpTypeArray))
        return;
    bool has_signatures = has_any_aggregate_signature(m);
    if (has_signatures)
        free_exported_bodies(m);

    Survey s = survey_create(m);
    Values values = values_create(&s);
    IdMap candidates = find_candidates(m);
    if (has_signatures)
        choose_signatures(&s, &candidates);
    FOR_EACH_FUNCTION (function, m) {
        const Inst *first =
            id_get(&candidates, function->begin->id) ? survey_aggregates(&s, function) : NULL;
        if (first) {
            report_rewrite(m, first);
            scalarize(&values);
        }
    }
}

const Rule aggregates_rule = {
    NAMED("aggregates"),
    .run = scalarize_aggregates,
    .summary = "split struct and array values into their members",
    .explanation =
        "Drivers crash on a struct or array value at a divergent merge, and form such values "
        "themselves from returns, loads and stores. Every aggregate value is split into its "
        "leaves, functions return through a pointer, and large values move through memory. Kernels "
        "and imported or exported functions keep their signatures.",
    .effects = SPVL_CRASH,
    .symptom =
        "a crash in `llvm::FixedVectorType::get`, as with complex numbers or other small structs",
    .advice = "return the struct or array through a pointer argument",
    .needs[INTEL_CPU] = {.evidence = "crashes 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "crashes IGC 1.0.12504, 1.0.17791 and 2.40"},
    .needs[RUSTICL] = {.evidence = "crashes 25.0", .absent_in = RUSTICL_26_1},
};
