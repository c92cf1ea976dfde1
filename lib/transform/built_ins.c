#include "transform/built_ins.h"
#include "analysis/symbols.h"

static bool is_of_32_bits(SpvBuiltIn built_in)
{
    return built_in == SpvBuiltInWorkDim || built_in >= SpvBuiltInSubgroupSize;
}

static uint32_t width_of(const Module *m, SpvBuiltIn built_in)
{
    return is_of_32_bits(built_in) ? 32 : m->pointer_width;
}

uint32_t built_in_lanes(SpvBuiltIn built_in)
{
    bool is_linear =
        built_in == SpvBuiltInGlobalLinearId || built_in == SpvBuiltInLocalInvocationIndex;
    return is_linear || is_of_32_bits(built_in) ? 1 : 3;
}

bool can_read_built_in(Module *m, SpvBuiltIn built_in)
{
    Id variable = find_built_in(m, built_in);
    if (!variable)
        return true;
    Id type = variable_type(m, def(m, variable));
    return lane_count(m, type) == built_in_lanes(built_in) &&
           int_width(m, type) == width_of(m, built_in) &&
           !word(def(m, lane_type(m, type)), TYPE_INT_SIGNEDNESS);
}

static Id find_or_declare(Module *m, SpvBuiltIn built_in)
{
    Id variable = find_built_in(m, built_in);
    if (variable)
        return variable;
    Id lane = int_type(m, width_of(m, built_in));
    return built_in_variable(
        m, built_in,
        built_in_lanes(built_in) > 1 ? vector_type(m, lane, built_in_lanes(built_in)) : lane);
}

Id read_built_in(Module *m, SpvBuiltIn built_in)
{
    if (!m->cache.built_ins)
        m->cache.built_ins = NEW(&m->version_arena, Id, BUILT_INS);
    Id *variable = &m->cache.built_ins[built_in];
    if (!*variable)
        *variable = find_or_declare(m, built_in);
    list_in_interfaces(m, *variable);
    return EMIT(m, SpvOpLoad, variable_type(m, def(m, *variable)), *variable);
}
