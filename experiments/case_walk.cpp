#include "experiments/case_walk.hpp"

#include "base/errors.hpp"
#include "experiments/process/interruption.hpp"

namespace backlash::experiments {

void walk_cases(const std::vector<std::size_t>& indices, Recorder& recorder,
                const std::function<void(std::size_t place)>& measure) {
    for (std::size_t place = 0; place < indices.size(); ++place) {
        throw_if_interrupted();
        const std::size_t index = indices[place];
        try {
            measure(place);
        } catch (const Unsupported& reason) {
            recorder.add(Omission{.index = index, .skipped = reason.what()});
        } catch (const MeasurementError& error) {
            // A scheduler's signal reaches the worker too, whose death then says nothing about the case.
            throw_if_interrupted();
            recorder.add(Omission{.index = index, .error = error.what()});
            continue;
        }
        recorder.add(CaseEnd{index});
    }
}

}  // namespace backlash::experiments
