/* Mutations that keep the framing of instructions, and often validity, so that they reach the
 * passes. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { MAX_WORDS = 1 << 14, HEADER_WORDS = 5, MAGIC = 0x07230203 };

static uint32_t words[MAX_WORDS], starts[MAX_WORDS];
static uint32_t word_total, inst_total, capacity;
static uint64_t state;

static uint32_t below(uint32_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % limit;
}

static uint32_t length_at(uint32_t start)
{
    return words[start] >> 16;
}

static bool find_instructions(void)
{
    inst_total = 0;
    for (uint32_t at = HEADER_WORDS; at < word_total; at += length_at(at)) {
        if (!length_at(at) || length_at(at) > word_total - at)
            return false;
        starts[inst_total++] = at;
    }
    return words[0] == MAGIC && inst_total;
}

/* Opens a gap at `at`, or closes one if `change` is negative. */
static bool shift(uint32_t at, int change)
{
    uint32_t total = word_total + (uint32_t)change, from = change < 0 ? at - (uint32_t)change : at;
    if (total > capacity)
        return false;
    memmove(words + from + change, words + from, (word_total - from) * sizeof *words);
    word_total = total;
    return true;
}

/* An earlier result of the same type as `id`, which mostly keeps a module valid. */
static uint32_t similar_value(uint32_t id, uint32_t before)
{
    uint32_t type = 0, found = id;
    for (uint32_t i = 0; i < inst_total; i++) {
        if (length_at(starts[i]) > 2 && words[starts[i] + 2] == id)
            type = words[starts[i] + 1];
    }
    for (uint32_t i = 0; i < before; i++) {
        if (length_at(starts[i]) > 2 && words[starts[i] + 1] == type && below(3) == 0)
            found = words[starts[i] + 2];
    }
    return found;
}

static void mutate_once(void)
{
    static const uint32_t numbers[] = {0,      1,          2,          3,         8,   16,
                                       32,     64,         70,         255,       256, 0x8000,
                                       0xffff, 0x80000000, 0xbf800000, 0xffffffff};
    uint32_t index = below(inst_total), at = starts[index], length = length_at(at);
    uint32_t operand = at + (length > 1 ? 1 + below(length - 1) : 0),
             other = starts[below(inst_total)];
    switch (below(length > 1 ? 14 : 3)) {
    case 0:
        shift(at, -(int)length);
        break;
    case 1:
    case 2: { /* a copy, with a new result, here or somewhere else */
        uint32_t to = below(2) ? at : other;
        if (shift(to, (int)length)) {
            memmove(words + to, words + (at >= to ? at + length : at), length * sizeof *words);
            if (length > 2 && below(4))
                words[to + 2] = words[3]++;
        }
        break;
    }
    case 3:
        words[at] = length << 16 | ((below(2) ? words[at] + below(9) - 4 : words[other]) & 0xffff);
        break;
    case 4:
        words[operand] = numbers[below(sizeof numbers / sizeof *numbers)];
        break;
    case 5:
        words[operand] = below(words[3] % MAX_WORDS + 1);
        break;
    case 6:
        words[operand] = words[other + length_at(other) - 1];
        break;
    case 7: {
        int change = below(2) ? 1 : -1;
        if (shift(operand, change))
            words[at] += (uint32_t)change << 16;
        break;
    }
    case 8:
        if (below(2))
            words[1] = 0x10000 | below(7) << 8;
        else
            words[2] = below(INT32_MAX);
        break;
    default:
        words[operand] = similar_value(words[operand], index);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    state = seed;
    capacity = max_size / 4 < MAX_WORDS ? (uint32_t)(max_size / 4) : MAX_WORDS;
    word_total = size / 4 < capacity ? (uint32_t)(size / 4) : capacity;
    memcpy(words, data, word_total * sizeof *words);
    if (!find_instructions() || below(32) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    do
        mutate_once();
    while (find_instructions() && below(3) == 0);
    memcpy(data, words, word_total * sizeof *words);
    return word_total * sizeof *words;
}
