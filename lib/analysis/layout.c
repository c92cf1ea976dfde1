#include "analysis/layout.h"
#include "analysis/symbols.h"
#include "ir/types.h"

#define MAX_SIZE (UINT64_C(1) << 60)

enum { SATURATED = 1 << 20 };

typedef struct Layouts {
    IdMap numbers; /* from 1 */
    VECTOR(Layout) aggregates;
    IdMap strides; /* as find_decorated() gives them */
    IdLists
        member_offsets; /* by struct: the offset of each such OpMemberDecorate, or 0 for a group */
    bool has_explicit;
} Layouts;

static uint32_t saturate(uint64_t count)
{
    return (uint32_t)MIN(count, SATURATED);
}

static uint64_t align_up(uint64_t offset, uint32_t align)
{
    return (offset + align - 1) & ~(uint64_t)(align - 1);
}

static bool is_power_of_two(uint32_t number)
{
    return number && !(number & (number - 1));
}

static Layout leaf_layout(const Module *m, Id type)
{
    uint32_t lanes = lane_count(m, type) == 3 ? 4 : lane_count(m, type);
    uint32_t width = number_width(m, type);
    if (is_pointer(m, type))
        width = m->pointer_width;
    if (is_bool(m, type) && lanes == 1)
        width = 8;
    bool is_known = is_power_of_two(width) && width >= 8 && width <= 64 && is_power_of_two(lanes) &&
                    lanes <= 16;
    uint32_t size = is_known ? width / 8 * lanes : 1;
    return (Layout){.size = size,
                    .align = size,
                    .is_known = is_known,
                    .is_opaque = !width,
                    .leaves = 1,
                    .nodes = 1};
}

/* Types are declared before their users, so a member's layout is always ready. */
static Layout ready_layout(const Module *m, Id type)
{
    uint32_t number = id_get(&m->cache.layouts->numbers, type);
    return number ? m->cache.layouts->aggregates.items[number - 1] : leaf_layout(m, type);
}

static Layout array_layout(const Module *m, Id type)
{
    Id element_type = member_type(m, type, 0);
    Layout array = ready_layout(m, element_type);
    uint64_t length = member_count(m, type);
    array.is_known &= length && array.size <= MAX_SIZE / length;
    array.is_opaque |= !length;
    array.size = array.is_known ? array.size * length : 0;
    array.wraps_bytes |= int_width(m, element_type) == 8 && !is_vector(m, element_type);
    array.leaves = saturate((uint64_t)array.leaves * saturate(length));
    array.nodes = saturate((uint64_t)array.nodes * saturate(length) + 1);
    array.depth = saturate(array.depth + 1);
    array.has_array = true;
    array.offsets = NULL;
    return array;
}

static Layout struct_layout(Module *m, Id type, bool is_packed)
{
    uint64_t count = member_count(m, type);
    uint64_t *offsets = NEW(&m->version_arena, uint64_t, count);
    Layout whole = {
        .align = 1, .is_known = true, .is_irregular = is_packed, .nodes = 1, .offsets = offsets};
    for (uint64_t i = 0; i < count; i++) {
        Layout member = ready_layout(m, member_type(m, type, i));
        uint32_t align = is_packed ? 1 : member.align;
        offsets[i] = align_up(whole.size, align);
        whole.size = MIN(offsets[i] + member.size, MAX_SIZE);
        whole.align = MAX(whole.align, align);
        whole.is_known &= member.is_known && whole.size < MAX_SIZE;
        whole.is_opaque |= member.is_opaque;
        whole.is_irregular |= member.is_irregular;
        whole.has_array |= member.has_array;
        whole.wraps_bytes = count == 1 && member.wraps_bytes;
        whole.leaves = saturate(whole.leaves + member.leaves);
        whole.nodes = saturate(whole.nodes + member.nodes);
        whole.depth = MAX(whole.depth, saturate(member.depth + 1));
    }
    whole.size = align_up(whole.size, whole.align);
    return whole;
}

/* ---- Offset and ArrayStride. They need the Shader capability, but drivers do not validate. ----
 */

static void find_member_offsets(Module *m, IdLists *lists)
{
    FOR_EACH_OP (inst, m, SpvOpMemberDecorate) {
        if (word(inst, MEMBER_DECORATE_DECORATION) == SpvDecorationOffset)
            list_add(lists, word(inst, MEMBER_DECORATE_STRUCTURE_TYPE), offset_of(m, inst));
    }
    if (!has_op(m, SpvOpGroupMemberDecorate))
        return;
    IdMap groups = find_decorated(m, &m->scratch, SpvDecorationOffset, ANY_VALUE);
    FOR_EACH_OP (inst, m, SpvOpGroupMemberDecorate) {
        bool has_offset = id_get(&groups, word(inst, GROUP_MEMBER_DECORATE_DECORATION_GROUP));
        for (uint32_t i = GROUP_MEMBER_DECORATE_TARGETS; has_offset && i < word_count(inst);
             i += 2) {
            if (is_defined(m, word(inst, i)))
                list_add(lists, word(inst, i), 0);
        }
    }
}

static bool has_natural_offsets(const Module *m, Id type, const Layout *layout)
{
    FOR_EACH_LISTED (offset, &m->cache.layouts->member_offsets, type) {
        if (!offset || !layout->is_known)
            return false;
        const Inst *inst = inst_at(m, offset);
        uint32_t member = word(inst, MEMBER_DECORATE_MEMBER);
        if (member >= member_count(m, type) ||
            layout->offsets[member] != optional_word(inst, MEMBER_DECORATE_DECORATION + 1))
            return false;
    }
    return true;
}

static bool has_natural_stride(const Module *m, Id type, Id element_type)
{
    const IdMap *strides = &m->cache.layouts->strides;
    if (!id_get(strides, type))
        return true;
    Layout element = ready_layout(m, element_type);
    return element.is_known && element.size == decoration_operand(m, strides, type, 0);
}

static Layout aggregate_layout(Module *m, Id type, const IdMap *packed)
{
    bool is_array = op(def(m, type)) == SpvOpTypeArray;
    Layout layout = is_array ? array_layout(m, type) : struct_layout(m, type, id_get(packed, type));
    if (is_array ? has_natural_stride(m, type, member_type(m, type, 0))
                 : has_natural_offsets(m, type, &layout))
        return layout;
    layout.is_known = false;
    layout.align = 1;
    layout.is_irregular = m->cache.layouts->has_explicit = true;
    return layout;
}

static void compute_layouts(Module *m)
{
    Layouts *layouts = m->cache.layouts = NEW(&m->version_arena, Layouts, 1);
    layouts->numbers = layouts->member_offsets.heads = id_map(m, &m->version_arena);
    layouts->strides = find_decorated(m, &m->version_arena, SpvDecorationArrayStride, ANY_VALUE);
    find_member_offsets(m, &layouts->member_offsets);
    IdMap packed = {0};
    if (has_op(m, SpvOpTypeStruct))
        packed = find_decorated(m, &m->scratch, SpvDecorationCPacked, ANY_VALUE);

    /* Links are numbered in module order, so this merges the two lists. */
    uint32_t arrays = first_link(m, SpvOpTypeArray), structs = first_link(m, SpvOpTypeStruct);
    while (arrays || structs) {
        bool is_array = !structs || (arrays && arrays < structs);
        Id type = word(is_array ? follow_link(m, &arrays, SpvOpTypeArray)
                                : follow_link(m, &structs, SpvOpTypeStruct),
                       TYPE_STRUCT_RESULT);
        Layout layout = aggregate_layout(m, type, &packed);
        PUSH(&m->version_arena, layouts->aggregates, layout);
        id_set(&layouts->numbers, type, layouts->aggregates.count);
    }
    if (is_empty_map(&layouts->strides))
        return;
    FOR_EACH_IN_CLASS (inst, m, OP_TYPE) {
        Id type = optional_word(inst, TYPE_POINTER_RESULT);
        layouts->has_explicit |=
            is_pointer(m, type) && !has_natural_stride(m, type, pointee(m, type));
    }
}

Layout layout_of(Module *m, Id type)
{
    if (!is_aggregate(m, type))
        return leaf_layout(m, type);
    if (!m->cache.layouts)
        compute_layouts(m);
    return ready_layout(m, type);
}

bool has_explicit_layout(Module *m)
{
    if (!m->cache.layouts)
        compute_layouts(m);
    return m->cache.layouts->has_explicit;
}

uint32_t member_alignment(Module *m, Id type, uint32_t index, uint32_t align)
{
    Layout layout = layout_of(m, type);
    if (!layout.is_known)
        return 1;
    uint64_t offset =
        layout.offsets ? layout.offsets[index] : layout_of(m, member_type(m, type, 0)).size * index;
    offset |= align;
    return (uint32_t)(offset & -offset);
}
