#include "build_options.h"

#include <string.h>

enum { FOR_CLANG = 1, FOR_DRIVER = 2 };

/* Warnings, debugging and argument info are for the driver's own build of the source. */
static const struct {
    const char *name;
    unsigned audience, version;
} known_options[] = {
    {"-cl-std=CL1.0", FOR_DRIVER, 100},
    {"-cl-std=CL1.1", FOR_DRIVER, 110},
    {"-cl-std=CL1.2", FOR_DRIVER, 120},
    {"-cl-std=CL2.0", FOR_DRIVER, 200},
    {"-cl-std=CL3.0", FOR_DRIVER, 300},
    {"-cl-single-precision-constant", FOR_CLANG, 0},
    {"-cl-fp32-correctly-rounded-divide-sqrt", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-mad-enable", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-no-signed-zeros", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-unsafe-math-optimizations", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-finite-math-only", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-fast-relaxed-math", FOR_CLANG | FOR_DRIVER, 0},
    {"-cl-denorms-are-zero", FOR_DRIVER, 0},
    {"-cl-no-subgroup-ifp", FOR_DRIVER, 0},
    {"-cl-opt-disable", FOR_DRIVER, 0},
    {"-cl-uniform-work-group-size", 0, 0},
    {"-cl-strict-aliasing", 0, 0},
    {"-cl-kernel-arg-info", 0, 0},
    {"-Werror", 0, 0},
    {"-w", 0, 0},
    {"-g", 0, 0},
};

static const char blanks[] = " \t\n\v\f\r";

/* As the drivers split: double quotes group, and \" is a quote. They disagree on other uses of a
 * backslash. Returns what follows the word, or null. */
static const char *read_word(const char *text, Text *word)
{
    bool is_quoted = false;
    for (text += strspn(text, blanks); *text && (is_quoted || !strchr(blanks, *text)); text++) {
        if (*text == '"')
            is_quoted = !is_quoted;
        else if (*text != '\\' || *++text == '"')
            text_add(word, text, 1);
        else
            return NULL;
    }
    return is_quoted ? NULL : text;
}

static bool takes_value(const char *word)
{
    return word[0] == '-' && (word[1] == 'D' || word[1] == 'I');
}

static bool add_option(BuildOptions *options, const char *word)
{
    unsigned audience = takes_value(word) && word[2] ? FOR_CLANG : 0;
    if (!strncmp(word, "-cl-intel-", strlen("-cl-intel-")))
        audience = FOR_DRIVER;
    bool is_known = audience;
    for (size_t i = 0; !is_known && i < sizeof known_options / sizeof *known_options; i++) {
        is_known = !strcmp(word, known_options[i].name);
        audience = is_known ? known_options[i].audience : 0;
        if (is_known && known_options[i].version)
            options->version = known_options[i].version;
    }
    if (audience & FOR_CLANG)
        text_word(&options->for_clang, "%s", word);
    if (audience & FOR_DRIVER)
        text_print(&options->for_driver, "%s ", word);
    if (!strcmp(word, "-cl-opt-disable"))
        text_word(&options->for_clang, "-U__OPTIMIZE__");
    options->wants_uniform_groups |= !strcmp(word, "-cl-uniform-work-group-size");
    return is_known;
}

const char *parse_build_options(const char *text, BuildOptions *options, Text *diagnostics)
{
    *options = (BuildOptions){0};
    const char *problem = NULL;
    while (!problem && text && text[strspn(text, blanks)]) {
        /* A value is joined to its option, so that it cannot be taken for another. */
        Text word = {0};
        text = read_word(text, &word);
        if (text && word.size == 2 && takes_value(word.data))
            text = read_word(text, &word);

        if (word.has_failed)
            problem = OUT_OF_MEMORY;
        else if (!text)
            problem = "the build options have an open quote or a stray backslash";
        else if (!add_option(options, text_string(&word)))
            problem = "a build option is unknown";
        if (problem)
            text_print(diagnostics, "in the option %s\n", text_string(&word));
        text_free(&word);
    }
    return options->for_clang.has_failed || options->for_driver.has_failed ? OUT_OF_MEMORY
                                                                           : problem;
}

void free_build_options(BuildOptions *options)
{
    text_free(&options->for_clang);
    text_free(&options->for_driver);
}
