#include "experiments/doctor/checkup.hpp"

#include <fmt/core.h>

#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "probes/machine/denormals.hpp"

namespace backlash::experiments {

void run_checkup(const Testbed& testbed, Recorder& recorder, Progress& progress) {
    constexpr double noise_ms = 2000;
    constexpr int denormal_rounds = 31;
    progress.activity("measuring the machine's limits");
    recorder.add(testbed.measure_limits());

    progress.activity("timing one kernel again and again");
    Checkup checkup;
    {
        // One image for each thread, about a millisecond.
        const auto worker =
            testbed.set_up(fmt::format("conv:mb{}ic64ih28oc64kh3ph1", testbed.context().threads));
        worker->first_run();
        Samples samples;
        Alternation alternation;
        alternation.add(*worker, samples, {pass::fwd});
        for (const Stopwatch watch; watch.ms() < noise_ms;) alternation.time_round();
        checkup.fixed_work = samples.turns.at(pass::fwd);
        checkup.waiting = alternation.waiting();
        checkup.probe = worker->ask(request::Probe{pass::fwd, checkup.fixed_work.repeats});
    }
    checkup.denormals = probes::time_denormal_update(denormal_rounds);
    recorder.add(checkup);
}

}  // namespace backlash::experiments
