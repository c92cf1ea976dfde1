#include "demangle.h"
#include "print.h"

#include <setjmp.h>
#include <string.h>

enum { LONGEST_NAME = 240 };

/* DPC++ names a kernel after the type information of its class. */
static const char type_name[] = "typeinfo name for ";

typedef struct Name {
    char text[sizeof type_name + LONGEST_NAME + 1];
    size_t length;
    jmp_buf when_full;
} Name;

#ifdef HAVE_DEMANGLER
/* GCC's __cxa_demangle, in the form that can be stopped: a short name may expand without bound. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __gcclibcxx_demangle_callback(const char *mangled, void (*take)(const char *, size_t, void *),
                                  void *context);

static void append(const char *part, size_t length, void *context)
{
    Name *name = context;
    size_t room = sizeof name->text - 1 - name->length;
    memcpy(name->text + name->length, part, length < room ? length : room);
    if (length >= room)
        longjmp(name->when_full, 1);
    name->length += length;
}

static bool demangle(const char *mangled, Name *name)
{
    if (setjmp(name->when_full))
        return true;
    return !strncmp(mangled, "_Z", 2) && !__gcclibcxx_demangle_callback(mangled, append, name);
}
#else
#define demangle(mangled, name) false
#endif

void print_demangled(FILE *stream, const char *name)
{
    Name demangled = {0};
    if (demangle(name, &demangled)) {
        bool is_type = !strncmp(demangled.text, type_name, strlen(type_name));
        name = demangled.text + (is_type ? strlen(type_name) : 0);
    }
    size_t length = strnlen(name, LONGEST_NAME);
    print_plain(stream, name, length, "");
    if (name[length])
        fputs("...", stream);
}
