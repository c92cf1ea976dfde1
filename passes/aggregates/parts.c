#include "aggregates/parts.h"
#include "analysis/layout.h"
#include "transform/lower.h"

/* These bound the recursion below, and the code that one value can turn into. */
enum { MAX_NODES = 256, MAX_DEPTH = 16, MAX_COPIED_MEMBERS = 1024 };

bool lives_in_memory(Module *m, Id type)
{
    if (!is_aggregate(m, type))
        return false;
    Layout layout = layout_of(m, type);
    return layout.is_opaque || layout.leaves > MAX_LEAVES || layout.nodes > MAX_NODES ||
           layout.depth > MAX_DEPTH;
}

uint32_t part_count(Module *m, Id type)
{
    return lives_in_memory(m, type) ? 1 : layout_of(m, type).leaves;
}

static Id *append_leaf_types(Module *m, Id type, Id *out)
{
    if (!is_aggregate(m, type)) {
        *out = type;
        return out + 1;
    }
    for (uint32_t i = 0; i < member_count(m, type); i++)
        out = append_leaf_types(m, member_type(m, type, i), out);
    return out;
}

uint32_t part_types(Module *m, Id type, Id types[MAX_LEAVES])
{
    if (lives_in_memory(m, type)) {
        types[0] = pointer_type(m, SpvStorageClassFunction, type);
        return 1;
    }
    return (uint32_t)(append_leaf_types(m, type, types) - types);
}

uint32_t first_part_of_member(Module *m, Id type, uint32_t index)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < index; i++)
        first += part_count(m, member_type(m, type, i));
    return first;
}

Access natural_access(Module *m, Id type)
{
    return (Access){.align = layout_of(m, type).align};
}

Access read_access(Module *m, const Inst *inst, uint32_t mask_at, Id type)
{
    Access access = natural_access(m, type);
    uint32_t mask = optional_word(inst, mask_at);
    access.flags = mask & (SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask);
    if (mask & SpvMemoryAccessAlignedMask && mask_at + 1 < word_count(inst))
        access.align = MAX(word(inst, mask_at + 1), 1);
    return access;
}

static void copy_memory(Module *m, Id type, Id to, Id from, Access access)
{
    /* One alignment speaks for both sides, and our variable has only the natural one. */
    uint32_t align = MIN(access.align, layout_of(m, type).align);
    emit_copy(m, type, to, from, WORDS(access.flags | SpvMemoryAccessAlignedMask, align));
}

static const Id *transfer_leaves(Module *m, uint32_t opcode, Id type, Id pointer, Access access,
                                 const Id *leaf)
{
    uint32_t mask = access.flags | SpvMemoryAccessAlignedMask;
    if (!is_aggregate(m, type)) {
        if (opcode == SpvOpLoad)
            EMIT_AS(m, *leaf, SpvOpLoad, type, pointer, mask, access.align);
        else
            EMIT_STATEMENT(m, SpvOpStore, pointer, *leaf, mask, access.align);
        return leaf + 1;
    }
    for (uint32_t i = 0; i < member_count(m, type); i++) {
        Access member = {access.flags, member_alignment(m, type, i, access.align)};
        leaf = transfer_leaves(m, opcode, member_type(m, type, i),
                               member_pointer(m, pointer, type, i), member, leaf);
    }
    return leaf;
}

void load_parts(Module *m, Id type, Id pointer, Access access, const Id *parts)
{
    pointer = cast_pointer(m, pointer, type);
    if (lives_in_memory(m, type))
        copy_memory(m, type, parts[0], pointer, access);
    else
        transfer_leaves(m, SpvOpLoad, type, pointer, access, parts);
}

void store_parts(Module *m, Id type, Id pointer, Access access, const Id *parts)
{
    pointer = cast_pointer(m, pointer, type);
    if (lives_in_memory(m, type))
        copy_memory(m, type, pointer, parts[0], access);
    else
        transfer_leaves(m, SpvOpStore, type, pointer, access, parts);
}

static bool has_same_layout(Module *m, Id a, Id b)
{
    return a == b || !(layout_of(m, a).is_irregular || layout_of(m, b).is_irregular);
}

/* Takes from `budget` one for each member that has to be visited. */
static bool fits_budget(Module *m, Id to_type, Id from_type, int depth, int *budget)
{
    if (has_same_layout(m, to_type, from_type))
        return true;
    uint64_t count = member_count(m, to_type);
    bool fits = depth < MAX_DEPTH && count == member_count(m, from_type) &&
                !layout_of(m, to_type).is_opaque;
    for (uint64_t i = 0; fits && i < count; i++)
        fits = --*budget > 0 && fits_budget(m, member_type(m, to_type, i),
                                            member_type(m, from_type, i), depth + 1, budget);
    return fits;
}

bool can_copy_logically(Module *m, Id to_type, Id from_type)
{
    int budget = MAX_COPIED_MEMBERS;
    return fits_budget(m, to_type, from_type, 0, &budget);
}

void copy_logically(Module *m, Id to_type, Id to, Id from_type, Id from)
{
    if (has_same_layout(m, to_type, from_type)) {
        copy_memory(m, to_type, to, from, (Access){.align = 1});
        return;
    }
    for (uint32_t i = 0; i < member_count(m, to_type); i++) {
        Id to_member = member_pointer(m, to, to_type, i),
           from_member = member_pointer(m, from, from_type, i);
        copy_logically(m, member_type(m, to_type, i), to_member, member_type(m, from_type, i),
                       from_member);
    }
}

/* One level at a time here and below: drivers mishandle several indices in one instruction. */
void take_apart(Module *m, Id type, Id value, const Id *parts)
{
    if (lives_in_memory(m, type)) {
        EMIT_STATEMENT(m, SpvOpStore, parts[0], value);
        return;
    }
    for (uint32_t i = 0; i < member_count(m, type); i++) {
        Id member = member_type(m, type, i);
        if (is_aggregate(m, member))
            take_apart(m, member, EMIT(m, SpvOpCompositeExtract, member, value, i), parts);
        else
            EMIT_AS(m, *parts, SpvOpCompositeExtract, member, value, i);
        parts += part_count(m, member);
    }
}

void put_together(Module *m, Id type, Id id, const Id *parts)
{
    if (lives_in_memory(m, type)) {
        EMIT_AS(m, id, SpvOpLoad, type, parts[0]);
        return;
    }
    uint32_t count = (uint32_t)member_count(m, type);
    if (!count)
        emit_words_as(m, id, SpvOpUndef, type, NULL, 0);
    Id whole = undef(m, type);
    for (uint32_t i = 0; i < count; i++) {
        Id member = member_type(m, type, i);
        Id value = is_aggregate(m, member) ? new_id(m) : *parts;
        if (is_aggregate(m, member))
            put_together(m, member, value, parts);
        parts += part_count(m, member);

        Id next = i + 1 == count ? id : new_id(m);
        EMIT_AS(m, next, SpvOpCompositeInsert, type, value, whole, i);
        whole = next;
    }
}
