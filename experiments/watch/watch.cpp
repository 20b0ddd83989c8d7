#include "experiments/watch/watch.hpp"

#include <algorithm>

#include "analyzers/drift/watch/advice.hpp"
#include "base/errors.hpp"
#include "experiments/profile/probing.hpp"
#include "probes/machine/system.hpp"

namespace backlash::experiments {
namespace {

/// The samples must go on. Whatever stops an early analysis stops the last one too, which says why.
std::function<double()> unless_it_fails(std::function<double()> analysis, const Stopwatch& clock) {
    return [analysis = std::move(analysis), &clock] {
        try {
            return analysis();
        } catch (const std::exception&) {
            return clock.seconds();
        }
    };
}

}  // namespace

Watch::Inside::Inside(std::size_t cpus, const Stopwatch& clock)
    : collector(mailbox.content(), cpus, [this, &clock](const probes::Letter& letter) {
          letter.kind == probes::Letter::Kind::turn ? prover.take(letter)
                                                    : leaks.take(letter, collector, clock.seconds());
      }) {}

Watch::Watch(WatchSettings settings)
    : settings_(std::move(settings)),
      progress_(settings_.reading),
      machine_(probes::describe_machine(probes::Topology())) {
    clock_ = {};
    if (!settings_.process && settings_.probes) inside_.emplace(machine_.cpus.size(), clock_);
    job_ = settings_.process ? attach_to(*settings_.process, clock_)
                             : start_job(command(), clock_, {.hides_verbose = settings_.traces});
}

Command Watch::command() const {
    Command command{settings_.command};
    Environment& environment = command.environment;
    if (inside_) {
        add_probes(environment, inside_->mailbox.name());
        environment[probes::board_variable] = inside_->board.name();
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

/// All grow rarer as the job goes on.
std::vector<Watch::Chore> Watch::chores(probes::JobSampler& sampler, Recorder& recorder,
                                        const Onlooker& onlooker) {
    const auto sample = [&, this] {
        const auto one = sampler.sample(clock_.seconds());
        if (one) recorder.add(*one);
        if (one && inside_) inside_->prover.take(*one, recorder);
        return std::clamp(clock_.seconds() / 100, 0.2, 5.0);
    };
    const auto recount_forks = [&] {
        sampler.recount_forks();
        return 0.2;
    };
    const auto find_runtimes = [&, this] {
        for (const Runtimes& runtimes : sampler.new_runtimes()) recorder.add(runtimes);
        return std::clamp(clock_.seconds() / 2, 0.2, 300.0);
    };
    const auto locate_memory = [&, this] {
        sampler.locate_memory();
        return std::clamp(clock_.seconds() / 4, 1.0, 300.0);
    };
    const auto save_progress = [&, this] {
        progress_.record_so_far(recorder);
        return std::max(clock_.seconds() / 10, std::min(clock_.seconds(), 10.0));
    };
    const auto show = [&, this] {
        progress_.record_so_far(recorder);
        return std::min(clock_.seconds() * (onlooker(recorder.record()) ? 0.25 : 1), 600.0);
    };
    std::vector<Chore> all{{sample, 0.002, 0.2, true},
                           {recount_forks, 1, 0.2},
                           {find_runtimes, 1, 0.2},
                           {locate_memory, 0.0005, 1},
                           {unless_it_fails(save_progress, clock_), 0.0005, 1},
                           {unless_it_fails(show, clock_), 0.002, 15}};
    if (inside_) std::ranges::move(chores_inside(recorder), std::back_inserter(all));
    return all;
}

std::vector<Watch::Chore> Watch::chores_inside(Recorder& recorder) {
    const auto collect = [&, this] {
        const double ms = inside_->collector.collect();
        inside_->collector.record_if_due(recorder);
        inside_->leaks.advance(clock_.seconds(), inside_->collector, recorder);
        inside_->prover.advance(clock_.seconds(), recorder);
        return ms / 1000;
    };
    const auto take_advice = [&, this] {
        analyzers::WatchAdvice advice = analyzers::advice_for_watch(recorder.record());
        inside_->leaks.hear(advice.memory_grows, clock_.seconds());
        if (settings_.proves) inside_->prover.suspect(std::move(advice.trials), settings_.threshold);
        return std::max(clock_.seconds() / (settings_.proves ? 12 : 6), 2.0);
    };
    return {{.run = collect, .wakes = true},
            {unless_it_fails(take_advice, clock_), settings_.proves ? 0.01 : 0.001, 5}};
}

void Watch::record(Recorder& recorder, const Onlooker& onlooker) {
    const pid_t id = job_->id();
    machine_.cpu_quota = probes::cpu_quota("/", id);
    recorder.add(WatchPlan{settings_.process ? probes::command_of(id) : settings_.command, id,
                           !settings_.process, inside_.has_value(), settings_.flushes, machine_,
                           settings_.threshold, settings_.proves});
    probes::JobSampler sampler(id, inside_ ? &inside_->board.content() : nullptr, machine_.cpus,
                               clock_.seconds());
    std::vector<Chore> all = chores(sampler, recorder, onlooker);
    const double end_ms = settings_.longest_ms.value_or(HUGE_VAL);
    const auto ms_to_wait = [&] {
        double due_ms = end_ms + 50;
        for (const Chore& chore : all) {
            due_ms = std::min(due_ms, chore.wakes ? 1000 * chore.due_seconds : HUGE_VAL);
        }
        return std::max(due_ms - clock_.ms(), 1.0);
    };
    while (clock_.ms() < end_ms &&
           job_->follow(ms_to_wait(), [&](const OutputPiece& piece) { progress_.read(piece); })) {
        for (Chore& chore : all) {
            if (clock_.seconds() < chore.due_seconds) continue;
            const double cpu_before = probes::cpu_seconds(0).value_or(0);
            const double pause = chore.run();
            const double cost = probes::cpu_seconds(0).value_or(0) - cpu_before;
            chore.due_seconds = clock_.seconds() + std::max(pause, cost / chore.most_share);
        }
    }
    if (inside_) {
        inside_->collector.stop();
        inside_->prover.end_trial(clock_.seconds(), recorder);
        if (const ProfileEnding ending = inside_->collector.finish(recorder); ending.fault) {
            recorder.add(ending);
        }
    }
    recorder.add(JobEnding{finish(), sampler.threads()});
    progress_.finish(recorder);
    recorder.add(End{.seconds = clock_.seconds()});
}

std::optional<int> Watch::finish() {
    if (inside_) inside_->mailbox.content().is_closed = true;
    return job_->finish();
}

}  // namespace backlash::experiments
