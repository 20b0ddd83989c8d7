#include "analyzers/tuning/remedies/remedies.hpp"

namespace backlash::analyzers::remedies {

JobRemedies compiled(const TunedJob& job) {
    // One without layers is compiled already.
    if (!job.has_torch || job.profile.layers.empty()) return {};
    return {{.name = "compiled",
             .summary = "compile the model",
             .model_code = "model.compile()",
             .compiles = true}};
}

}  // namespace backlash::analyzers::remedies
