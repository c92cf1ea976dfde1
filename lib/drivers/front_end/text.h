/* Bytes that grow, with a zero after them. A failed allocation sticks, so one test at the end is
 * enough. Start from {0}. */
#ifndef SPVL_TEXT_H
#define SPVL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Text {
    char *data;
    size_t size, capacity;
    bool has_failed;
} Text;

#define OUT_OF_MEMORY "memory ran out"

/* Returns the `size` bytes that it adds, for the caller to fill, or null. */
char *text_extend(Text *text, size_t size);
void text_add(Text *text, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void text_print(Text *text, const char *format, ...);

/* A list of words is a text with a zero after each. */
#define text_word(text, ...) (text_print(text, __VA_ARGS__), text_add(text, "", 1))

/* Never null. */
const char *text_string(const Text *text);
void text_free(Text *text);

#endif
