#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_extend(Text *text, size_t size)
{
    if (text->has_failed)
        return NULL;
    if (size >= text->capacity - text->size) {
        size_t capacity = 2 * text->capacity + size + 1;
        char *data = realloc(text->data, capacity);
        text->has_failed = !data;
        if (!data)
            return NULL;
        text->data = data;
        text->capacity = capacity;
    }
    text->size += size;
    text->data[text->size] = 0;
    return text->data + text->size - size;
}

void text_add(Text *text, const void *bytes, size_t size)
{
    char *room = text_extend(text, size);
    if (room && size)
        memcpy(room, bytes, size);
}

void text_print(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed;
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->has_failed = true;
        return;
    }
    text_add(text, printed, (size_t)length);
    free(printed);
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}
