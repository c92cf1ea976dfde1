#include "analysis/built_in_names.h"

#include <stdlib.h>

#define BUILT_IN(name, function)                            \
    {                                                       \
        SpvBuiltIn##name, "__spirv_BuiltIn" #name, function \
    }

static const struct {
    SpvBuiltIn built_in;
    const char *spirv_name, *opencl_name;
} names[] = {
    BUILT_IN(GlobalInvocationId, "get_global_id"),
    BUILT_IN(GlobalLinearId, "get_global_linear_id"),
    BUILT_IN(GlobalOffset, "get_global_offset"),
    BUILT_IN(GlobalSize, "get_global_size"),
    BUILT_IN(LocalInvocationId, "get_local_id"),
    BUILT_IN(LocalInvocationIndex, "get_local_linear_id"),
    BUILT_IN(WorkDim, "get_work_dim"),
    BUILT_IN(WorkgroupId, "get_group_id"),
    BUILT_IN(WorkgroupSize, "get_local_size"),
    BUILT_IN(EnqueuedWorkgroupSize, "get_enqueued_local_size"),
    BUILT_IN(NumWorkgroups, "get_num_groups"),
    BUILT_IN(SubgroupId, "get_sub_group_id"),
    BUILT_IN(SubgroupSize, "get_sub_group_size"),
    BUILT_IN(SubgroupMaxSize, "get_max_sub_group_size"),
    BUILT_IN(SubgroupLocalInvocationId, "get_sub_group_local_id"),
    BUILT_IN(NumSubgroups, "get_num_sub_groups"),
    BUILT_IN(NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"),
};

uint32_t built_in_named(const char *name)
{
    size_t length = strlen(name);
    if (starts_with(name, "_Z")) {
        char *start;
        length = strtoul(name + 2, &start, 10);
        name = start;
    }
    for (size_t i = 0; i < COUNT_OF(names) && length <= strlen(name); i++) {
        if (is_text_of(names[i].spirv_name, name, length) ||
            is_text_of(names[i].opencl_name, name, length))
            return names[i].built_in;
    }
    return SpvBuiltInMax;
}
