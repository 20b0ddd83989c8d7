#include "experiments/checkup.hpp"

#include <fmt/core.h>

#include "experiments/alternation.hpp"
#include "probes/clock.hpp"
#include "probes/denormals.hpp"

namespace backlash {

void run_checkup(const Lab& lab, Recorder& recorder, Progress& progress) {
    constexpr double noise_ms = 2000;
    constexpr int denormal_rounds = 31;
    progress.activity("measuring the machine's limits");
    recorder.add(lab.measure_limits());

    progress.activity("timing one kernel again and again");
    Checkup checkup;
    {
        // One image for each thread, about a millisecond.
        Bench bench = lab.set_up(fmt::format("conv:mb{}ic64ih28oc64kh3ph1", lab.context().threads));
        bench.worker->first_run();
        Alternation alternation;
        alternation.add(*bench.worker, bench.side, {pass::fwd});
        for (const Stopwatch watch; watch.ms() < noise_ms;) alternation.play_round();
        checkup.fixed_work = bench.side.turns.at(pass::fwd);
        checkup.waiting = alternation.waiting();
        checkup.probe = bench.worker->probe(pass::fwd, checkup.fixed_work.repeats);
    }
    checkup.denormals = time_denormal_update(denormal_rounds);
    recorder.add(checkup);
}

}  // namespace backlash
