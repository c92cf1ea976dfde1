/* replay FILE...: runs the fuzz target on each, with no fuzzer. */
#include "support.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        Blob input = read_blob(argv[i]);
        LLVMFuzzerTestOneInput(input.bytes, input.size);
        free(input.bytes);
    }
    return 0;
}
