#include "front_end.h"

#include "../scan.h"
#include "child.h"
#include "overflow.h"
#include "tools.h"
#include "trim.h"

static void add_dialect(Child *clang, const Dialect *dialect)
{
    text_word(&clang->words, "-triple=spir%s", dialect->address_bits == 64 ? "64" : "");
    text_word(&clang->words, "-cl-std=CL%u.%u", dialect->version / 100, dialect->version / 10 % 10);
    text_print(&clang->words, "-cl-ext=%call", dialect->extensions.size ? '-' : '+');
    for (const char *name = text_string(&dialect->extensions); *(name += strspn(name, " "));) {
        int length = (int)strcspn(name, " ");
        text_print(&clang->words, ",+%.*s", length, name);
        name += length;
    }
    text_add(&clang->words, "", 1);
}

/* Only clang sees a header's name, so no name can lead outside a folder. */
static void add_headers(Child *clang, const Translation *translation)
{
    static const char folder[] = "/spv-legalize/embedded/headers";
    for (size_t i = translation->header_count; i--;) { /* the first of a name must win */
        const NamedSource *header = &translation->headers[i];
        text_word(&clang->words, "-remap-file");
        text_word(&clang->words, "%s/%s;" CHILD_FILE, folder, text_string(&header->name),
                  child_file(clang, header->text.data, header->text.size));
    }
    if (translation->header_count)
        text_word(&clang->words, "-I%s", folder);
}

static void add_input(Child *clang, const char *path)
{
    if (!path) {
        text_word(&clang->words, "-");
        return;
    }
    text_word(&clang->words, "-debug-info-kind=line-tables-only");
    text_word(&clang->words, "%s%s", *path == '-' || *path == '@' ? "./" : "", path);
}

/* The compiler proper, as clang's driver reads configuration files and splits joined options.
 * -O2 with no passes gives lifetime markers, and marks no function as not to be inlined. Whether a
 * warning is an error is for the device's own compiler to say. */
static const char clang_words[] = "-cc1\0-x\0cl\0-O2\0-disable-llvm-passes\0-fgnu89-inline\0"
                                  "-Wno-everything\0-ferror-limit\0005\0-emit-llvm-bc\0-o\0-\0"
                                  "-finclude-default-header";

static const char *run_clang(const Tools *tools, const Translation *translation,
                             bool wants_full_header, Text *bitcode, Text *diagnostics)
{
    Child clang = {0};
    text_word(&clang.words, "%s", tools->clang);
    text_add(&clang.words, clang_words, sizeof clang_words);
    if (!wants_full_header)
        text_word(&clang.words, "-fdeclare-opencl-builtins");
    if (tools->version == 15 || tools->version == 16)
        text_word(&clang.words, "-no-opaque-pointers"); /* their translators lack them */

    const Text *prelude = &translation->dialect->prelude,
               *options = &translation->options->for_clang;
    add_dialect(&clang, translation->dialect);
    text_word(&clang.words, "-include" CHILD_FILE,
              child_file(&clang, prelude->data, prelude->size));
    if (tools->version < 19)
        text_word(&clang.words, "-include" CHILD_FILE,
                  child_file(&clang, OVERFLOW_PRELUDE, strlen(OVERFLOW_PRELUDE)));
    add_headers(&clang, translation);
    text_add(&clang.words, options->data, options->size);
    text_word(&clang.words, "-I.");
    for (size_t i = 0; i < translation->linked_count; i++) {
        const Text *linked = translation->linked[i];
        text_word(&clang.words, "-mlink-bitcode-file");
        text_word(&clang.words, CHILD_FILE, child_file(&clang, linked->data, linked->size));
    }
    add_input(&clang, translation->path);
    const Text *source = translation->source ? translation->source : &(Text){0};
    return child_run(&clang, source->data, source->size, bitcode, diagnostics,
                     "clang did not compile it");
}

const char *source_to_bitcode(const Translation *translation, Text *bitcode, Text *diagnostics)
{
    const Tools *tools = find_tools();
    if (!tools)
        return NO_TOOLS;
    const char *problem = run_clang(tools, translation, false, bitcode, diagnostics);

    /* Only the full header, which takes ten times as long, has Intel's built-in functions. */
    if (problem && strstr(text_string(diagnostics), "'intel_")) {
        text_free(diagnostics);
        problem = run_clang(tools, translation, true, bitcode, diagnostics);
    }
    return problem;
}

static const char translator_words[] =
    "--spirv-mem2reg\0--spirv-max-version=1.4\0--spirv-ext=-all,+SPV_INTEL_subgroups\0-\0-o\0-";

const char *bitcode_to_spirv(const Text *bitcode, Text *spirv, Text *diagnostics)
{
    static const char failure[] = "llvm-spirv did not translate it";
    const Tools *tools = find_tools();
    if (!tools)
        return NO_TOOLS;
    Child translator = {0};
    text_word(&translator.words, "%s", tools->translator);
    text_add(&translator.words, translator_words, sizeof translator_words);
    const char *problem =
        child_run(&translator, bitcode->data, bitcode->size, spirv, diagnostics, failure);
    if (problem || !is_spirv(spirv->data, spirv->size))
        return problem ? problem : failure;
    trim_module(spirv);
    return spirv->has_failed ? OUT_OF_MEMORY : NULL;
}

const char *source_file_to_spirv(const char *path, const char *build_options, Text *spirv,
                                 Text *diagnostics)
{
    BuildOptions options;
    const char *problem = parse_build_options(build_options, &options, diagnostics);
    Dialect dialect = {.version = options.version ? options.version : 120, .address_bits = 64};
    text_print(&dialect.prelude, "#define __OPENCL_VERSION__ 300\n#define __IMAGE_SUPPORT__ 1\n");
    Translation translation = {.dialect = &dialect, .options = &options, .path = path};
    Text bitcode = {0};
    if (!problem)
        problem = source_to_bitcode(&translation, &bitcode, diagnostics);
    if (!problem)
        problem = bitcode_to_spirv(&bitcode, spirv, diagnostics);
    text_free(&bitcode);
    text_free(&dialect.prelude);
    free_build_options(&options);
    return problem;
}
