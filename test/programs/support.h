/* For the test programs. */
#ifndef SPVL_TEST_SUPPORT_H
#define SPVL_TEST_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    ((condition)         \
         ? (void)0       \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct Blob {
    unsigned char *bytes;
    size_t size;
} Blob;

static inline Blob read_blob(const char *path)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && !fseek(file, 0, SEEK_END));
    size_t size = (size_t)ftell(file);
    Blob blob = {malloc(size + 1), size};
    rewind(file);
    CHECK(blob.bytes && fread(blob.bytes, 1, size, file) == size);
    fclose(file);
    return blob;
}

#endif
