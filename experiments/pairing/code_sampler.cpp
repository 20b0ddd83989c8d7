#include "experiments/pairing/code_sampler.hpp"

#include "analyzers/profile/sampled_stacks.hpp"
#include "base/figures.hpp"
#include "probes/process/process_files.hpp"
#include "probes/profiler/waiting.hpp"

namespace backlash::experiments {
namespace {

/// The user's own frames, those by which a library is entered, and the last.
std::vector<const Frame*> outline_of(std::vector<const Frame*> frames) {
    std::erase_if(frames, [](const Frame* frame) { return frame->kind == FrameKind::inlined; });
    std::vector<const Frame*> kept;
    for (std::size_t i = 0; i < frames.size(); ++i) {
        if (i + 1 == frames.size() || analyzers::is_own_function(*frames[i]) ||
            (i > 0 &&
             (analyzers::is_own_function(*frames[i - 1]) || frames[i - 1]->library != frames[i]->library))) {
            kept.push_back(frames[i]);
        }
    }
    return kept;
}

/// A turn's first sample also has the end of the turn before in its weight. A function would then seem to
/// grow as another one pushed it later into the step.
std::int64_t in_whole_periods(std::int64_t ns, std::int64_t period_ns) {
    return period_ns * std::max<std::int64_t>((ns + period_ns / 10) / period_ns, 1);
}

/// The kernel looks at timers of CPU time no more often.
std::int64_t tick_ns() {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

}  // namespace

std::shared_ptr<probes::StackTable> shared_stack_table() {
    // Each revision brings files of its own.
    constexpr std::size_t most_open_files = 300;
    static std::shared_ptr<probes::StackTable> table;
    if (!table || table->files() > most_open_files) table = std::make_shared<probes::StackTable>();
    return table;
}

CodeSampler::~CodeSampler() {
    if (isolation_ == Isolation::in_place) std::ranges::for_each(processes_, remove_perf_map);
    table_->forget_what_may_be_stale();
}

void CodeSampler::switch_on() {
    // Both sides pay alike, so it can be as often as the kernel's tick allows.
    constexpr std::int64_t least_ns = 1'000'000;
    const std::int64_t ns = sample_period_ns(least_ns, probes::cpus_allowed_to(getpid()).size());
    mailbox_.content().sample_ns = ns;
    period_ns_ = std::max(ns, tick_ns());
}

void CodeSampler::sample_densely() {
    period_ns_ = mailbox_.content().sample_ns;
    turnstile().samples_densely = true;
}

void CodeSampler::forget_samples() {
    kept_ = recent_ = {};
}

void CodeSampler::keep_samples() {
    for (const auto& [key, ms] : recent_.ms) kept_.ms[key] += ms;
    kept_.samples += recent_.samples;
    recent_ = {};
}

std::vector<std::pair<pid_t, JobMessage>> CodeSampler::collect() {
    using enum probes::Letter::Kind;
    std::vector<std::pair<pid_t, JobMessage>> messages;
    mailbox_.content().open_letters([&](const probes::Letter& letter) {
        const pid_t process = letter.content.process;
        processes_.insert(process);
        if (letter.kind == sample) take(letter.content);
        if (letter.kind == interpreter) table_->add_interpreter(process, letter.item<probes::Interpreter>());
        if (letter.kind == message) messages.emplace_back(process, parse_job_message(letter.text()));
    });
    return messages;
}

bool CodeSampler::sample_wait(probes::ThreadId waiter, double ms) {
    const auto python = table_->interpreters().find(waiter.thread);
    if (!probes::sample_if_waiting(waiter.process, waiter.thread,
                                   python != table_->interpreters().end() ? &python->second : nullptr,
                                   *waiting_)) {
        return false;
    }
    waiting_->weight_ns = static_cast<std::int64_t>(ms * 1e6);
    take(*waiting_);
    return true;
}

void CodeSampler::take(const probes::StackSample& sample) {
    if (team_.contains(sample.thread) && !tally_) return;
    probes::StackTable::Unwound unwound = table_->unwind_sample(sample);
    const std::int64_t ns =
        sample.is_waiting ? sample.weight_ns : in_whole_periods(sample.weight_ns, period_ns_);
    if (tally_) tally_->add(sample.thread, unwound, static_cast<double>(ns) / 1e6);
    if (unwound.is_of_team || team_.contains(sample.thread)) {
        team_.insert(sample.thread);
        return;
    }
    // A wait at a barrier is the sign of another thread's work, and no place to look.
    if (tally_ && unwound.is_idle) unwound.sites.clear();
    const auto phase =
        sample.process == turnstile().process ? tagged_phase(sample.python.phase) : std::nullopt;
    recent_.ms[{std::move(unwound.sites), sample.is_waiting, phase}] += static_cast<double>(ns) / 1e6;
    ++recent_.samples;
}

std::optional<TeamProfile> CodeSampler::team_profile(double executions) {
    return tally_ ? std::optional(tally_->profile(*table_, executions)) : std::nullopt;
}

double CodeSampler::total_ms() {
    keep_samples();
    double total = 0;
    for (const auto& [key, ms] : kept_.ms) total += ms;
    return total;
}

SampledCode CodeSampler::code_in(double executions) {
    keep_samples();
    SampledCode code{.samples = kept_.samples};
    std::map<const Frame*, int> numbers;
    std::map<Key, double> merged;
    for (const auto& [key, ms] : kept_.ms) {
        const auto& [sites, waits, phase] = key;
        std::vector<int> kept;
        for (const Frame* frame : outline_of(table_->frames_in(sites))) {
            const auto [known, is_new] = numbers.try_emplace(frame, numbers.size());
            if (is_new) code.frames.push_back(*frame);
            kept.push_back(known->second);
        }
        if (!kept.empty()) merged[{kept, waits, phase}] += ms / executions;
    }
    for (const auto& [key, ms] : merged) {
        code.stacks.push_back({std::get<0>(key), rounded(ms), std::get<1>(key), std::get<2>(key)});
    }
    return code;
}

}  // namespace backlash::experiments
