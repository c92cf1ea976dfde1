// SPIRV-Tools' optimizer with no pass and no validation: a load and a save.
#include "peer.h"

#include <spirv-tools/optimizer.hpp>

bool load_and_save(const uint32_t *words, size_t count)
{
    static const spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> saved;
    return optimizer.Run(words, count, &saved, options);
}
