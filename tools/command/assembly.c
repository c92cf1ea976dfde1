#include "assembly.h"
#include "print.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

static const spv_target_env environments[] = {
    SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6,
};
enum { NEWEST = 6 };

static char *conclude(spv_context context, spv_result_t status, spv_diagnostic diagnostic)
{
    char *error = NULL;
    if (status != SPV_SUCCESS && diagnostic && diagnostic->isTextSource) {
        error = format("line %zu, column %zu: %s", diagnostic->position.line + 1,
                       diagnostic->position.column + 1, diagnostic->error);
    } else if (status != SPV_SUCCESS) {
        error = format("%s", diagnostic ? diagnostic->error : "SPIRV-Tools gave no reason");
    }
    for (char *at = error; at && (at = strchr(at, '\n'));)
        *at = ' ';
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return error;
}

static void copy_out(Bytes *bytes, const void *data, size_t size)
{
    free(bytes->data);
    *bytes = (Bytes){malloc(size + 1), size};
    if (!bytes->data)
        die("out of memory");
    memcpy(bytes->data, data, size);
}

static char *assemble_as(const char *text, size_t size, int minor_version, Bytes *binary)
{
    spv_context context = spvContextCreate(environments[minor_version]);
    spv_diagnostic diagnostic = NULL;
    spv_binary words = NULL;
    spv_result_t status = spvTextToBinaryWithOptions(
        context, text, size, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &words, &diagnostic);
    if (status == SPV_SUCCESS)
        copy_out(binary, words->code, words->wordCount * sizeof *words->code);
    spvBinaryDestroy(words);
    return conclude(context, status, diagnostic);
}

char *assemble(const char *text, size_t size, int minor_version, Bytes *binary)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf", version_line[] = "; Version: 1.";
    if (size >= 3 && !memcmp(text, byte_order_mark, 3)) {
        text += 3;
        size -= 3;
    }
    /* The assembler would stop there without a word. */
    if (memchr(text, 0, size))
        return format("the text holds a NUL byte");
    if (memchr(text, '\r', size) && !memchr(text, '\n', size))
        return format("the lines end in CR alone; save the text with LF or CRLF");

    const char *line = memmem(text, size ? size - 1 : 0, version_line, strlen(version_line));
    int stated = line ? line[strlen(version_line)] - '0' : -1;
    if (stated >= 0 && stated <= NEWEST)
        minor_version = stated;
    for (int minor = 0; minor_version < 0 && minor <= NEWEST; minor++) {
        char *error = assemble_as(text, size, minor, binary);
        if (!error && !(error = validate(binary->data, binary->size)))
            return NULL;
        free(error);
    }
    return assemble_as(text, size, minor_version < 0 ? NEWEST : minor_version, binary);
}

char *disassemble(const void *binary, size_t size, Bytes *text)
{
    spv_context context = spvContextCreate(environments[NEWEST]);
    spv_diagnostic diagnostic = NULL;
    spv_text result = NULL;
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_result_t status = spvBinaryToText(context, binary, size / 4, options, &result, &diagnostic);
    if (status == SPV_SUCCESS)
        copy_out(text, result->str, result->length);
    spvTextDestroy(result);
    return conclude(context, status, diagnostic);
}

char *validate(const void *binary, size_t size)
{
    spv_context context = spvContextCreate(environments[NEWEST]);
    spv_diagnostic diagnostic = NULL;
    spv_result_t status = spvValidateBinary(context, binary, size / 4, &diagnostic);
    return conclude(context, status, diagnostic);
}
