#include "transform/built_ins.h"
#include "analysis/symbols.h"
#include "transform/hide.h"

static bool is_size_type(const Module *m, Id type)
{
    return int_width(m, type) == m->pointer_width && !word(def(m, lane_type(m, type)), 3);
}

bool can_read_built_in(Module *m, SpvBuiltIn built_in)
{
    Id variable = find_built_in(m, built_in), sizes = pointee(m, type_of(m, variable));
    return !variable || (pointer_storage(m, variable) == SpvStorageClassInput &&
                         lane_count(m, sizes) == 3 && is_size_type(m, sizes));
}

Id size_built_in(Module *m, SpvBuiltIn built_in)
{
    if (!m->cache.built_ins)
        m->cache.built_ins = NEW(&m->version_arena, Id, BUILT_INS);
    Id *variable = &m->cache.built_ins[built_in];
    if (!*variable) {
        *variable = find_built_in(m, built_in);
        if (!*variable)
            *variable =
                built_in_variable(m, built_in, vector_type(m, int_type(m, m->pointer_width), 3));
        list_in_interfaces(m, *variable);
    }
    return *variable;
}

Id first_lane_of(Module *m, SpvBuiltIn built_in)
{
    Id variable = size_built_in(m, built_in);
    return extract(m, EMIT(m, SpvOpLoad, pointee(m, type_of(m, variable)), variable), 0);
}

Id divergent_zero(Module *m, const Function *function, uint32_t width)
{
    Id size_type = int_type(m, m->pointer_width);
    Id zero = hidden_constant(m, function, constant(m, size_type, 0));
    cursor_at_prologue(m, function);
    Id local_id = first_lane_of(m, SpvBuiltInLocalInvocationId);
    return resize_unsigned(m, binary(m, SpvOpBitwiseAnd, local_id, zero), width);
}
