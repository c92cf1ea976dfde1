#include "demangle.h"
#include "print.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

enum { LONGEST_NAME = 240 };

/* DPC++ names a kernel after the type information of its class. */
static const char type_name[] = "typeinfo name for ";

typedef struct Name {
    char text[sizeof type_name + LONGEST_NAME + 1];
    size_t length;
} Name;

#ifdef HAVE_DEMANGLER
/* GCC's __cxa_demangle, in a form that allocates nothing and so can be left at any point. A short
 * name may take space or time that is exponential in its length. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __gcclibcxx_demangle_callback(const char *mangled, void (*take)(const char *, size_t, void *),
                                  void *context);

enum { OUT_OF_ROOM = 1, OUT_OF_TIME };
static sigjmp_buf stop;

static void append(const char *part, size_t length, void *context)
{
    Name *name = context;
    size_t room = sizeof name->text - 1 - name->length;
    memcpy(name->text + name->length, part, length < room ? length : room);
    if (length >= room)
        siglongjmp(stop, OUT_OF_ROOM);
    name->length += length;
}

static void give_up(int signal_number)
{
    (void)signal_number;
    siglongjmp(stop, OUT_OF_TIME);
}

static void limit_processor_time(long microseconds)
{
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static bool demangle(const char *mangled, Name *name)
{
    if (strncmp(mangled, "_Z", 2) != 0)
        return false;
    bool is_demangled;
    switch (sigsetjmp(stop, true)) {
    case 0:
        limit_processor_time(20000);
        is_demangled = !__gcclibcxx_demangle_callback(mangled, append, name);
        break;
    case OUT_OF_ROOM:
        is_demangled = true;
        break;
    default:
        is_demangled = false;
    }
    limit_processor_time(0);
    return is_demangled;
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
