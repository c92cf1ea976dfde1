#include "features/packing.h"
#include "features/formulas.h"

uint32_t container_width(uint32_t width)
{
    uint32_t container = 8;
    while (container < width && container < 128)
        container *= 2;
    return MAX(container, width);
}

Id container_type(Module *m, Id type)
{
    uint32_t width = int_width(m, type);
    return width ? shaped_like(m, type, int_type(m, container_width(width))) : type;
}

/* A string of bits, in scalars that follow each other. Each has zeros above its part. */
typedef struct Bits {
    struct Part {
        Id value;
        uint32_t width;
    } parts[2 * MAX_LANES + 3];
    uint32_t count;
} Bits;

static void append(Bits *bits, Id value, uint32_t width)
{
    ASSERT(bits->count < COUNT_OF(bits->parts));
    bits->parts[bits->count++] = (struct Part){value, width};
}

/* `width` bits from `start` on, in a container. */
static Id read_bits(Module *m, const Bits *bits, uint32_t start, uint32_t width)
{
    Id all = 0;
    for (uint32_t i = 0, at = 0; i < bits->count; at += bits->parts[i++].width) {
        if (at >= start + width || at + bits->parts[i].width <= start)
            continue;
        Id part = shift_right(m, bits->parts[i].value, start > at ? start - at : 0);
        part = resize_unsigned(m, part, container_width(width));
        part = shift_left(m, part, at > start ? at - start : 0);
        all = all ? binary(m, SpvOpBitwiseOr, all, part) : part;
    }
    return all;
}

static Bits bits_from(Module *m, Id value)
{
    Id type = type_of(m, value);
    uint32_t width = number_width(m, type);
    value = zero_extend(m, bits_of(m, view_as(m, container_type(m, type), value)), width);
    Bits bits = {0};
    for (uint32_t i = 0; i < lane_count(m, type); i++)
        append(&bits, lane_of(m, value, i), width);
    return bits;
}

static Id value_from(Module *m, const Bits *bits, Id type)
{
    uint32_t width = number_width(m, type);
    Id lanes[MAX_LANES] = {0}, integers = shaped_like(m, type, int_type(m, container_width(width)));
    for (uint32_t i = 0; i < lane_count(m, type); i++)
        lanes[i] = read_bits(m, bits, i * width, width);
    return bitcast(m, container_type(m, type), from_lanes(m, integers, lanes));
}

Id emit_packed_bitcast(Module *m, const Inst *bitcast)
{
    Id from = type_of(m, bitcast->arg[0]), to = bitcast->type;
    uint64_t size = (uint64_t)number_width(m, from) * lane_count(m, from);
    if (!size || size != (uint64_t)number_width(m, to) * lane_count(m, to) ||
        MAX(lane_count(m, from), lane_count(m, to)) > MAX_LANES)
        return 0;
    Bits bits = bits_from(m, bitcast->arg[0]);
    return value_from(m, &bits, to);
}

/* An access in pieces of 8, 4, 2 and 1 bytes, the largest first. */
typedef struct Access {
    Id pointer;
    uint32_t mask, align;
    uint32_t size, at, piece;
} Access;

static Access begin_access(Module *m, const Inst *inst, uint32_t mask_at, Id type)
{
    Id pointer = word(inst, op(inst) == SpvOpLoad ? LOAD_POINTER : STORE_POINTER);
    if (pointee(m, type_of(m, pointer)) != type)
        malformed(m, inst, "has a pointer to another type");
    uint32_t mask = optional_word(inst, mask_at), align = optional_word(inst, mask_at + 1);
    uint32_t size = (int_width(m, type) * lane_count(m, type) + 7) / 8;
    if (!(mask & SpvMemoryAccessAlignedMask) || !align)
        align = MIN(container_width(8 * size) / 8, 8);
    mask &= SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask;
    return (Access){pointer, mask | SpvMemoryAccessAlignedMask, align, size, 0, 0};
}

static bool next_piece(Access *access)
{
    access->at += access->piece;
    for (access->piece = 8; access->at + access->piece > access->size;)
        access->piece /= 2;
    return access->piece;
}

static uint32_t piece_alignment(const Access *access)
{
    uint32_t offsets = access->at | access->align;
    return offsets & -offsets;
}

static Id piece_pointer(Module *m, const Access *access)
{
    Id pointer = cast_pointer(m, access->pointer, int_type(m, 8 * access->piece));
    if (!access->at)
        return pointer;
    Id index = constant(m, int_type(m, m->pointer_width), access->at / access->piece);
    return binary(m, SpvOpInBoundsPtrAccessChain, pointer, index);
}

Id emit_packed_load(Module *m, const Inst *load)
{
    Bits bits = {0};
    for (Access access = begin_access(m, load, LOAD_MEMORY_ACCESS, load->type);
         next_piece(&access);) {
        Id pointer = piece_pointer(m, &access), type = int_type(m, 8 * access.piece);
        Id piece = EMIT(m, SpvOpLoad, type, pointer, access.mask, piece_alignment(&access));
        append(&bits, piece, 8 * access.piece);
    }
    return value_from(m, &bits, load->type);
}

void emit_packed_store(Module *m, const Inst *store)
{
    Id value = word(store, STORE_OBJECT);
    Bits bits = bits_from(m, value);
    for (Access access = begin_access(m, store, STORE_MEMORY_ACCESS, type_of(m, value));
         next_piece(&access);) {
        Id piece = read_bits(m, &bits, 8 * access.at, 8 * access.piece);
        Id pointer = piece_pointer(m, &access);
        EMIT_STATEMENT(m, SpvOpStore, pointer, piece, access.mask, piece_alignment(&access));
    }
}
