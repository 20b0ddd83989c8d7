// Cases run as a network would run them: every forward pass, then every backward pass in reverse.

#include "base/errors.hpp"
#include "kernels/training/network.hpp"

namespace backlash::kernels {
namespace {

class CaseLoop : public Workload {
public:
    explicit CaseLoop(const Job& job) {
        std::vector<Stage> backward;
        for (const PlannedCase& planned : job.cases) {
            const std::vector<Stage> passes = prepare(planned);
            stages_.push_back(passes.front());
            backward.insert(backward.begin(), passes.begin() + 1, passes.end());
        }
        stages_.insert(stages_.end(), backward.begin(), backward.end());
    }

    const std::vector<Stage>& stages() const override { return stages_; }

private:
    std::vector<Stage> prepare(const PlannedCase& planned) {
        try {
            steps_.push_back(std::make_unique<Step>(planned.layer()));
        } catch (const Unsupported& reason) {
            throw Unsupported(planned.id + ": " + reason.what());
        }
        std::vector<Stage> passes = stages_of(*steps_.back(), planned.name.value_or(planned.id), planned.id);
        for (Stage& stage : passes) {
            stage.part.repeats = planned.repeats;
            stage.run = [once = stage.run, repeats = planned.repeats] {
                for (std::int64_t i = 0; i < repeats; ++i) once();
            };
        }
        return passes;
    }

    std::vector<std::unique_ptr<Step>> steps_;
    std::vector<Stage> stages_;
};

}  // namespace

std::unique_ptr<Workload> case_loop(const Job& job) {
    return std::make_unique<CaseLoop>(job);
}

}  // namespace backlash::kernels
