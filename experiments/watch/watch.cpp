#include "experiments/watch/watch.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "experiments/process/preloading.hpp"
#include "probes/machine/system.hpp"
#include "probes/process/float_mode.hpp"
#include "probes/process/job_sampler.hpp"

namespace backlash::experiments {
namespace {

/// Samples grow rarer as the job goes on, and so that each takes no more than a 500th of the time.
double ms_to_next_sample(double seconds, double cost_ms) {
    return std::max(std::clamp(seconds * 1000 / 100, 200.0, 5000.0), 500 * cost_ms);
}

}  // namespace

Watch::Watch(WatchSettings settings)
    : settings_(std::move(settings)),
      reader_(settings_.reading),
      splitters_(2, readers::LineSplitter([this](const readers::Line& line) { reader_.read(line); })),
      machine_(probes::describe_machine(probes::Topology())) {
    if (settings_.flushes && !probes::flushes_denormals().has_value()) {
        throw InputError("--flush-denormals is for x86-64 only");
    }
    if (!settings_.process && settings_.probes) board_.emplace();
    clock_ = {};
    job_ = settings_.process ? attach_to(*settings_.process, clock_)
                             : start_job(command(), clock_, {.hides_verbose = settings_.traces});
}

Command Watch::command() const {
    Command command{settings_.command};
    Environment& environment = command.environment;
    if (board_) {
        preload_probe(environment);
        environment[probes::board_variable] = path_of(board_->file());
    }
    if (settings_.flushes) environment[probes::flush_variable] = "1";
    if (settings_.threads) environment["OMP_NUM_THREADS"] = std::to_string(*settings_.threads);
    for (const std::string prefix : {"ONEDNN_", "DNNL_", "MKLDNN_"}) {
        if (!settings_.traces) break;
        environment[prefix + "VERBOSE"] = "2";
        environment[prefix + "VERBOSE_TIMESTAMP"] = "1";
    }
    return command;
}

void Watch::read(const OutputPiece& piece) {
    readers::LineSplitter& splitter = splitters_.at(piece.stream);
    if (piece.follows_loss) {
        for (readers::LineSplitter& each : splitters_) each.drop_unfinished();
        reading_trouble_ = "backlash fell behind";
    }
    try {
        splitter.feed(piece.bytes, piece.seconds);
    } catch (const InputError& error) {
        reading_trouble_ = error.what();
    }
}

void Watch::record(Recorder& recorder) {
    const pid_t id = job_->id();
    machine_.cpu_quota = probes::cpu_quota("/", id);
    recorder.add(WatchPlan{settings_.process ? probes::command_of(id) : settings_.command, id,
                           !settings_.process, board_.has_value(), settings_.flushes, machine_,
                           settings_.threshold});
    std::vector<int> cpus;
    for (const Cpu& cpu : machine_.cpus) cpus.push_back(cpu.number);
    probes::JobSampler sampler(id, board_ ? &board_->content() : nullptr, cpus, clock_.seconds());

    const double end_ms = settings_.longest_ms.value_or(HUGE_VAL);
    double cost_ms = 0;
    double runtimes_due_ms = 0;
    while (clock_.ms() < end_ms &&
           job_->follow(std::min(ms_to_next_sample(clock_.seconds(), cost_ms), end_ms - clock_.ms() + 50),
                        [&](const OutputPiece& piece) { read(piece); })) {
        const double cpu_before = probes::cpu_seconds(0).value_or(0);
        if (const auto sample = sampler.sample(clock_.seconds())) recorder.add(*sample);
        cost_ms = 1000 * (probes::cpu_seconds(0).value_or(0) - cpu_before);
        sampler.recount_forks();
        if (clock_.ms() < runtimes_due_ms) continue;
        // Libraries are loaded early, so these looks grow rarer.
        runtimes_due_ms = std::min(1.5 * clock_.ms(), clock_.ms() + 300'000);
        for (const Runtimes& runtimes : sampler.new_runtimes()) recorder.add(runtimes);
    }
    recorder.add(JobEnding{finish(), sampler.threads()});

    readers::Reading reading{{.name = "the job's output"}};
    try {
        for (readers::LineSplitter& splitter : splitters_) splitter.finish();
        reading = reader_.finish(reading.source.name);
    } catch (const InputError& error) {
        reading_trouble_ = error.what();
    }
    if (reading_trouble_) reading.source.readings.push_back("some of it was not read: " + *reading_trouble_);
    reading.add_to(recorder);
    recorder.add(End{.seconds = clock_.seconds()});
}

}  // namespace backlash::experiments
