#include "print.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { BROKEN = 0xfffd };

/* Reads one UTF-8 character and returns its length. A bad byte reads as BROKEN. */
static size_t decode(const unsigned char *text, size_t size, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = text[0] < 0x80 ? 1 : text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t value = length == 1 ? text[0] : text[0] & (0x7fU >> length);
    bool is_whole = length <= size && (length == 1 || (text[0] >= 0xc0 && text[0] < 0xf8));
    for (size_t i = 1; is_whole && i < length; i++) {
        is_whole = (text[i] & 0xc0) == 0x80;
        value = value << 6 | (text[i] & 0x3fU);
    }
    is_whole &= value >= least[length] && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
    *point = is_whole ? value : BROKEN;
    return is_whole ? length : 1;
}

/* C0, C1, and what reorders or breaks a line. */
static bool is_control(uint32_t point)
{
    return point < ' ' || (point >= 0x7f && point < 0xa0) || (point >= 0x2028 && point <= 0x202e) ||
           (point >= 0x2066 && point <= 0x2069) || point == BROKEN;
}

void print_plain(FILE *stream, const char *text, size_t size, const char *kept)
{
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t at = 0; at < size;) {
        uint32_t point;
        size_t end = at + decode(bytes + at, size - at, &point);
        bool is_safe = !is_control(point) || (point && point < ' ' && strchr(kept, (int)point));
        for (; at < end; at++) {
            if (is_safe)
                putc(bytes[at], stream);
            else
                fprintf(stream, "\\x%02x", bytes[at]);
        }
    }
}

void print_name(FILE *stream, const char *text)
{
    print_plain(stream, text, strlen(text), "");
}

void print_json(FILE *stream, const char *text)
{
    if (!text) {
        fputs("null", stream);
        return;
    }
    putc('"', stream);
    for (size_t size = strlen(text), length; size; text += length, size -= length) {
        uint32_t point;
        length = decode((const unsigned char *)text, size, &point);
        if (is_control(point) || point == '"' || point == '\\')
            fprintf(stream, "\\u%04x", point);
        else
            fwrite(text, 1, length, stream);
    }
    putc('"', stream);
}

void print_member(const char *key, const char *value)
{
    printf(", \"%s\": ", key);
    print_json(stdout, value);
}

void print_flag(const char *key, bool value)
{
    printf(", \"%s\": %s", key, value ? "true" : "false");
}

bool wants_json(const char *report)
{
    if (strcmp(report, "json") != 0 && strcmp(report, "text") != 0)
        die("--report takes text or json");
    return !strcmp(report, "json");
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory");
    return memory;
}

char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

_Noreturn void die(const char *message)
{
    fputs("spv-legalize: ", stderr);
    print_name(stderr, message);
    putc('\n', stderr);
    exit(EXIT_ERROR);
}

_Noreturn void finish(ExitCode code)
{
    if (fflush(stdout) || ferror(stdout))
        die(format("cannot write to standard output: %s", strerror(errno)));
    exit((int)code);
}
