/* Drivers that are built on LLVM link a module with their OpenCL C library, so some producers just
 * import `get_global_id` or `barrier`. rusticl has nothing to link those with. */
#include "analysis/calls.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/built_ins.h"
#include "transform/lower.h"

enum { DIMENSIONS = 3 };

/* Beyond the last dimension, sizes are 1 and ids are 0. */
static Id read_dimension(Module *m, SpvBuiltIn built_in, Id dimension)
{
    bool is_size = built_in == SpvBuiltInGlobalSize || built_in == SpvBuiltInWorkgroupSize ||
                   built_in == SpvBuiltInEnqueuedWorkgroupSize ||
                   built_in == SpvBuiltInNumWorkgroups;
    Id all = read_built_in(m, built_in), type = lane_type(m, type_of(m, all));
    uint64_t known;
    if (literal_bits(m, dimension, &known) && known < DIMENSIONS)
        return extract(m, all, (uint32_t)known);
    Id value = constant(m, type, is_size);
    for (uint32_t i = 0; i < DIMENSIONS; i++) {
        Id is_this = compare(m, SpvOpIEqual, dimension, constant(m, type_of(m, dimension), i));
        value = choose(m, is_this, extract(m, all, i), value);
    }
    return value;
}

static bool is_integer(const Module *m, Id type)
{
    return int_width(m, type) && !is_vector(m, type);
}

static bool replace_query(Module *m, const Inst *call, SpvBuiltIn built_in)
{
    bool has_dimensions = built_in_lanes(built_in) == DIMENSIONS;
    if (!is_integer(m, call->type) || arg_count(call) != 1U + has_dimensions ||
        !can_read_built_in(m, built_in) ||
        (has_dimensions && !is_integer(m, type_of(m, call->arg[1]))))
        return false;
    Id value =
        has_dimensions ? read_dimension(m, built_in, call->arg[1]) : read_built_in(m, built_in);
    replace_inst(m, call,
                 bitcast(m, call->type, resize_unsigned(m, value, int_width(m, call->type))));
    return true;
}

/* The scope of a barrier function that takes only its flags, or 0. */
static uint32_t barrier_scope(const char *name)
{
    if (!strcmp(name, "_Z7barrierj") || !strcmp(name, "_Z18work_group_barrierj"))
        return SpvScopeWorkgroup;
    return !strcmp(name, "_Z17sub_group_barrierj") ? SpvScopeSubgroup : 0;
}

static bool replace_barrier(Module *m, const Inst *call, uint32_t scope)
{
    static const uint32_t fences[] = {SpvMemorySemanticsWorkgroupMemoryMask,
                                      SpvMemorySemanticsCrossWorkgroupMemoryMask,
                                      SpvMemorySemanticsImageMemoryMask};
    if (arg_count(call) != 2 || !is_void(m, call->type))
        return false;
    uint64_t flags;
    if (!literal_bits(m, call->arg[1], &flags))
        flags = UINT64_MAX;
    uint32_t semantics = SpvMemorySemanticsSequentiallyConsistentMask;
    for (uint32_t i = 0; i < COUNT_OF(fences); i++)
        semantics |= flags >> i & 1 ? fences[i] : 0;
    Id type = int_type(m, 32), within = constant(m, type, scope);
    EMIT_STATEMENT(m, SpvOpControlBarrier, within, within, constant(m, type, semantics));
    retire_inst(m, call);
    return true;
}

static void replace_import(Module *m, const Function *import, uint32_t built_in, uint32_t scope)
{
    Id id = import->begin->id;
    bool stays = has_role(m, import, ADDRESS_TAKEN | ENTRY_POINT) || has_unreadable_mention(m, id);
    FOR_EACH_LISTED (offset, callers(m), id) {
        const Inst *call = inst_at(m, offset);
        if (!function_of(m, call)->entry)
            malformed(m, call, "is outside any block");
        cursor_before(m, call);
        if (scope ? replace_barrier(m, call, scope) : replace_query(m, call, built_in)) {
            report_rewrite(m, call);
        } else {
            report_left(m, call,
                        "the import or its variable has another type than OpenCL gives it");
            stays = true;
        }
    }
    if (stays)
        return;
    for (const Inst *inst = import->begin; inst != next_inst(import->end); inst = next_inst(inst))
        retire_inst(m, inst);
    if (!has_role(m, import, CALLED))
        report_rewrite(m, import->begin);
}

static void replace_imported_built_ins(Module *m)
{
    FOR_EACH_FUNCTION (function, m) {
        Id id = function->begin->id;
        if (function->entry || linkage_of(m, id) != LINK_OTHER)
            continue;
        uint32_t built_in = built_in_of(m, id), scope = barrier_scope(name_of(m, id));
        if (scope || built_in != NO_BUILT_IN)
            replace_import(m, function, built_in, scope);
    }
}

const Rule imported_built_ins_rule = {
    NAMED("imported-built-ins"),
    .run = replace_imported_built_ins,
    .summary = "replace imports of OpenCL C's id functions and barriers",
    .explanation = "rusticl cannot link a module that imports get_global_id, barrier and the like. "
                   "The calls become loads of built-in variables and OpControlBarrier.",
    .effects = SPVL_REFUSAL,
    .symptom = "`Unresolved external reference to` a name such as `_Z13get_global_idj`",
    .advice = "declare the function as OpenCL C does",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
