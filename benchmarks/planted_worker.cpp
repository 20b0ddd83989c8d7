#include "backlash/worker.hpp"
#include "benchmarks/planted.hpp"

int main() {
    const auto prepare = [] {
        const auto passes = backlash::planted_passes();
        return backlash::worker::Kernels{.passes = {passes.begin(), passes.end()}};
    };
    return backlash::worker::serve({{backlash::planted_case, {"fwd", "bwd_data", "bwd_weights"}, prepare}});
}
