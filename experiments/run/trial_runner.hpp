#pragma once

#include "analyzers/gaps/gaps.hpp"
#include "experiments/progress.hpp"
#include "experiments/sides/testbed.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Times changed versions of one case, each in a worker of its own, in alternation with the case as it is.
class TrialRunner {
public:
    TrialRunner(const Testbed& testbed, const Case& layer, std::size_t index, std::vector<Gap> gaps,
                Recorder& recorder, Progress& progress);

    /// Records the trial. A change that fails, hangs or is hopeless is a dropped trial, and no error.
    Trial run(Purpose purpose, const Change& change);

    /// The trials so far, without their warm-up.
    const std::vector<Trial>& trials() const { return trials_; }
    Worker& base_worker();

private:
    void carry_out(Trial& trial);
    void time_rounds(Trial& trial, Worker& changed);

    const Testbed& testbed_;
    const Case& layer_;
    std::size_t index_;
    std::vector<Gap> gaps_;
    Recorder& recorder_;
    Progress& progress_;
    std::unique_ptr<Worker> base_;
    Outputs base_outputs_;
    double base_step_ms_ = 0;
    std::vector<Trial> trials_;
};

}  // namespace backlash::experiments
