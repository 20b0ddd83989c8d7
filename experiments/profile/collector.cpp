#include "experiments/profile/collector.hpp"

#include <cmath>
#include <csignal>
#include <numeric>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "experiments/profile/probing.hpp"
#include "probes/profiler/waiting.hpp"

namespace backlash::experiments {
namespace {

constexpr std::int64_t native_period_ns = 4'000'000;
constexpr int looks_of_suspicion = 100;  // after a wait

/// Such a sample costs more, and the job's phases and layers are timed apart. A short profile needs more of
/// them.
std::int64_t python_period_ns(const ProfileLength& length) {
    const bool is_short = length.steps || length.ms.value_or(HUGE_VAL) < longest_usual_profile_ms;
    return is_short ? 20'000'000 : 40'000'000;
}

std::int64_t now_ns() {
    return std::chrono::steady_clock::now().time_since_epoch().count();
}

}  // namespace

Collector::Collector(probes::Mailbox& mailbox, const ProfileLength& length, std::size_t cpus)
    : mailbox_(&mailbox), cpus_(cpus), stretches_(length, now_ns()), looked_ns_(now_ns()) {
    try {
        use_perf(std::nullopt);
    } catch (const Unsupported& reason) {
        ending_.no_perf = reason.what();
        use_probe(native_period_ns);
    }
}

Collector::Collector(pid_t job, const ProfileLength& length, std::size_t cpus)
    : cpus_(cpus), stretches_(length, now_ns()), looked_ns_(now_ns()) {
    use_perf(job);
}

Collector::Collector(probes::Mailbox& mailbox, std::size_t cpus, LetterSink others)
    : mailbox_(&mailbox),
      cpus_(cpus),
      others_(std::move(others)),
      stretches_({}, now_ns()),
      looked_ns_(now_ns()) {
    mailbox.is_watching = true;
    use_probe(static_cast<std::int64_t>(watch_sample_ms * 1e6));
}

void Collector::use_perf(std::optional<pid_t> job) {
    perf_.emplace(job, sample_period_ns(native_period_ns, cpus_));
    stretches_.set_sampler(Sampler::perf);
}

void Collector::use_probe(std::int64_t period_ns) {
    perf_.reset();
    mailbox_->sample_ns = sample_period_ns(period_ns, cpus_);
    stretches_.set_sampler(Sampler::probe);
}

double Collector::collect() {
    // Each waking takes a CPU from a job that uses them all. One that waits has some to spare.
    const double ms_while_busy = is_watching() ? 250 : 100;
    constexpr double ms_for_perf = 25;
    const double ms_while_waiting = is_watching() ? watch_sample_ms : 8;
    looks_since_a_wait_ = sample_waiting_threads() ? 0 : looks_since_a_wait_ + 1;
    if (perf_) perf_->drain([&](const probes::StackSample& sample) { take_sample(sample); });
    if (mailbox_ != nullptr) {
        mailbox_->opened_ns = now_ns();
        mailbox_->open_letters([&](const probes::Letter& letter) { open_letter(letter); });
    }
    stretches_.pass_time(now_ns());
    constexpr double seconds_of_trust = 3;
    if (since_forgetting_.seconds() > seconds_of_trust) {
        table_.forget_what_may_be_stale();
        since_forgetting_ = {};
    }
    const bool waits = ending_.has_python && looks_since_a_wait_ < looks_of_suspicion;
    // At random, so that the looks do not keep step with the job.
    return (waits   ? ms_while_waiting
            : perf_ ? ms_for_perf
                    : ms_while_busy) *
           std::uniform_real_distribution(0.5, 1.5)(random_);
}

/// Gives whether one that matters was waiting.
bool Collector::sample_waiting_threads() {
    constexpr std::size_t most_helpers = 4;
    probes::StackSample& sample = *waiting_;
    sample.clock_ns = now_ns();
    sample.weight_ns = sample.clock_ns - std::exchange(looked_ns_, sample.clock_ns);
    bool has_waited = false;
    std::size_t helpers = 0;
    // The newest first: they are the loader's workers, and the oldest only launched the job.
    for (auto one = table_.interpreters().rbegin(); one != table_.interpreters().rend(); ++one) {
        const auto& [process, interpreter] = *one;
        const bool is_helper = trainers_.empty() ? process != table_.interpreters().begin()->first
                                                 : !trainers_.contains(process);
        // Without steps, nothing tells a pool's idle worker from a wait that matters.
        const bool may_matter = !trainers_.empty() && looks_since_a_wait_ < looks_of_suspicion;
        if (is_helper && (!may_matter || ++helpers > most_helpers)) continue;
        if (!probes::sample_if_waiting(process, process, &interpreter, sample)) {
            continue;
        }
        has_waited = has_waited || !is_helper;
        take_sample(sample);
    }
    return has_waited;
}

void Collector::open_letter(const probes::Letter& letter) {
    const probes::StackSample& content = letter.content;
    processes_.insert(content.process);
    switch (letter.kind) {
        case probes::Letter::Kind::sample: return take_sample(content);
        case probes::Letter::Kind::mark: return take_mark(content);
        case probes::Letter::Kind::interpreter: {
            table_.add_interpreter(content.process, letter.item<probes::Interpreter>());
            // Only the probe can read Python's frames at the moment of a sample.
            if (!std::exchange(ending_.has_python, true) && !is_watching()) {
                use_probe(python_period_ns(stretches_.length()));
            }
            return;
        }
        case probes::Letter::Kind::message:
            std::visit([&](const auto& message) { take(content.process, message); },
                       parse_job_message(letter.text()));
            return;
        case probes::Letter::Kind::block:
        case probes::Letter::Kind::census:
        case probes::Letter::Kind::turn:
            if (is_watching()) others_(letter);
    }
}

Stretches::Stack Collector::stack_of(const probes::StackSample& sample) {
    auto [sites, is_idle, is_of_team, kernel] = table_.unwind_sample(sample);
    const auto trainer = trainers_.find(sample.process);
    SampleKind kind{.is_main = sample.thread == sample.process};
    if (sample.is_collecting) kind.is_collecting = true;
    if (is_idle || sample.is_waiting) {
        kind.state = is_idle ? SampleKind::State::idle : SampleKind::State::waiting;
    }
    if (trainer != trainers_.end()) {
        kind.rank = trainer->second.rank;
        kind.is_main = sample.thread == trainer->second.thread;
        kind.phase = tagged_phase(sample.python.phase);
        if (sample.python.layer_pass >= 0) kind.layer_pass = sample.python.layer_pass;
    }
    // Where the others spin tells nothing.
    if (is_idle && !kind.is_main) {
        sites.clear();
        kind.phase.reset();
        kind.layer_pass.reset();
    }
    return {kind, std::move(sites)};
}

void Collector::take_sample(const probes::StackSample& sample) {
    auto [kind, sites] = stack_of(sample);
    stretches_.add_sample(sample.clock_ns, kind, std::move(sites),
                          static_cast<double>(sample.weight_ns) / 1e6);
}

Collector::Trainer& Collector::trainer_in(pid_t process, pid_t thread) {
    const auto known = trainers_.find(process);
    if (known != trainers_.end()) return known->second;
    int rank = ranks_[process];
    while (std::ranges::any_of(trainers_, [&](const auto& other) {
        return other.second.rank == rank && kill(other.first, 0) == 0;
    })) {
        ++rank;
    }
    return trainers_[process] = {rank, thread};
}

void Collector::take_mark(const probes::StackSample& mark) {
    Trainer& trainer = trainer_in(mark.process, mark.thread);
    if (const auto before = std::exchange(trainer.last_mark_ns, mark.clock_ns)) {
        stretches_.add_step(StepSource::mark,
                            {.end_ns = mark.clock_ns,
                             .amounts = {trainer.rank, mark.weight_ns, 0,
                                         static_cast<double>(mark.clock_ns - *before) / 1e6}});
    }
}

void Collector::take(pid_t process, const message::Steps& steps) {
    constexpr std::size_t first_phase = message::Steps::first_phase;
    Trainer& trainer = trainer_in(process, steps.thread);
    trainer.thread = steps.thread;
    for (const std::vector<std::int64_t>& row : steps.rows) {
        if (row.size() != first_phase + job_phases.size()) continue;
        RankSteps amounts{trainer.rank, 1, row[2]};
        for (std::size_t i = first_phase; i < row.size(); ++i) {
            amounts.ms += amounts.phase_ms.emplace_back(static_cast<double>(row[i]) / 1e6);
        }
        // A checkpoint that grows may well follow an evaluation.
        stretches_.add_step(steps.source, {row[0], row[1] != 0 && !is_watching(), std::move(amounts)});
    }
}

void Collector::take(pid_t process, const message::Layer& layer) {
    JobLayer& described = layers_.emplace_back(layer);
    described.rank = trainer_in(process, process).rank;
    described.primitives = primitives_of(layer);
}

void Collector::take(pid_t process, const message::LayerTimes& times) {
    Series ms;
    for (const double ns : times.ns) ms.push_back(rounded(ns / 1e6));
    stretches_.add_layer_times(trainer_in(process, process).rank, times.evaluates, std::move(ms));
}

void Collector::take(pid_t process, const message::Torch& torch) {
    ranks_[process] = torch.rank;
    ending_.torch = torch.version;
    ending_.times_layers = torch.times_layers;
}

void Collector::take(pid_t /*process*/, const message::Prospect& prospect) {
    if (!trains_ && !prospect.trains && !has_steps()) stretches_.start_over(now_ns());
    trains_ = trains_.value_or(false) || prospect.trains;
}

void Collector::take(pid_t /*process*/, const message::Fault& fault) {
    ending_.fault = fault.error;
    trainers_.clear();
    stretches_.give_up_steps(now_ns());
}

bool Collector::has_enough() const {
    std::optional<StepSource> awaited;
    if (trains_.value_or(ending_.torch.has_value())) {
        awaited = trains_ ? StepSource::optimizer : StepSource::backward;
    }
    return stretches_.has_enough(now_ns(), awaited);
}

void Collector::record_if_due(Recorder& recorder) {
    const double seconds_between = is_watching() ? 2 : 60;
    if (since_recording_.seconds() >= seconds_between) record(recorder);
}

void Collector::record(Recorder& recorder) {
    since_recording_ = {};
    for (const JobLayer& layer : std::exchange(layers_, {})) recorder.add(layer);
    for (Stretches::Closed& closed : stretches_.take_closed()) {
        for (const auto& [kind, ms] : numbered(closed.ms, recorder)) {
            closed.stretch.kinds.push_back(kind);
            closed.stretch.kind_ms.push_back(rounded(ms));
        }
        recorder.add(closed.stretch);
    }
}

std::map<int, double> Collector::numbered(const std::map<Stretches::Stack, double>& amounts,
                                          Recorder& recorder) {
    ProfileNames news;
    std::map<int, double> by_kind;
    for (const auto& [stack, amount] : amounts) {
        SampleKind kind = stack.first;
        kind.node = table_.node_of(stack.second, news);
        const auto [known, is_new] = kinds_.try_emplace(kind, kinds_.size());
        if (is_new) news.kinds.push_back(kind);
        by_kind[known->second] += amount;
    }
    if (!news.kinds.empty()) recorder.add(news);
    return by_kind;
}

void Collector::stop() {
    collect();
    stretches_.pass_time(now_ns(), true);
    ending_.lost_samples = static_cast<std::int64_t>((perf_ ? perf_->lost() : 0) +
                                                     (mailbox_ != nullptr ? mailbox_->lost.load() : 0));
    perf_.reset();
    if (mailbox_ == nullptr) return;
    mailbox_->sample_ns = 0;
    mailbox_->is_closed = true;
}

ProfileEnding Collector::finish(Recorder& recorder) {
    record(recorder);
    return ending_;
}

}  // namespace backlash::experiments
