#include "analyzers/drift/watch/sampled_steps.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzers/drift/watch/progress.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::analyzers {
namespace {

bool counts(const ProfileStretch& stretch, const std::vector<const LiveTrial*>& trials) {
    return stretch.stage == ProfileStage::measured &&
           !meets_a_trial(trials, stretch.seconds - stretch.ms / 1000, stretch.seconds);
}

void add_samples(const ProfileStretch& stretch, SampledSteps::Span& span) {
    for (std::size_t i = 0; i < stretch.kinds.size(); ++i) {
        span.kind_ms[stretch.kinds[i]] += stretch.kind_ms[i];
    }
}

/// Serialising is a part of it.
bool reads_or_writes(const Frame* frame) {
    static const std::vector<std::string> files = words(
        "/torch/serialization.py /pickle.py /json/ /shutil.py /gzip.py /zipfile npyio /safetensors/ /h5py/ "
        "/tensorboard /pandas/io/");
    static const std::vector<std::string> calls = words(
        "read write pread pwrite pread64 pwrite64 readv writev fsync fdatasync open open64 openat close "
        "rename unlink sendfile fread fwrite fflush");
    if (frame->kind == FrameKind::python) {
        return !is_users_own(*frame) && std::ranges::any_of(files, [&](const std::string& file) {
            return contains(frame->file.value_or(""), file);
        });
    }
    // glibc has them under several names, such as __GI___libc_write.
    const std::vector<std::string> pieces = words(frame->function, "_");
    return frame->library.value_or("").starts_with("libc.so") && !pieces.empty() &&
           is_one_of(pieces.back(), calls);
}

}  // namespace

SampledSteps::SampledSteps(const Record& record, const std::vector<LoggedSeries>& progress)
    : sampled(record) {
    const std::vector<const LiveTrial*> trials = disturbing_trials(record);
    is_counted = sampled.leader() != nullptr;
    const auto printed = std::ranges::find_if(
        progress, [](const LoggedSeries& series) { return pace_in(series, HUGE_VAL).has_value(); });
    if (is_counted) {
        add_counted(trials, record);
    } else if (printed != progress.end()) {
        add_printed(trials, *printed);
    }
    for (const Span& span : spans) {
        for (const auto& [kind, ms] : span.kind_ms) {
            if (!stacks.contains(kind)) stacks.emplace(kind, sampled.stack_of(kind));
        }
    }
}

void SampledSteps::add_counted(const std::vector<const LiveTrial*>& trials, const Record& record) {
    const std::set chosen(sampled.stretches.begin(), sampled.stretches.end());
    double label = 0;
    for (const ProfileStretch* stretch : record.all<ProfileStretch>()) {
        const auto own = std::ranges::find(stretch->ranks, sampled.leader()->rank, &RankSteps::rank);
        if (own == stretch->ranks.end() || stretch->source != sampled.stretches.back()->source) continue;
        label += static_cast<double>(own->steps);
        if (!chosen.contains(stretch) || !counts(*stretch, trials) ||
            (!spans.empty() && !(stretch->seconds > spans.back().seconds && label > spans.back().label))) {
            continue;
        }
        Span& span = spans.emplace_back(
            Span{stretch->seconds, label, static_cast<double>(own->steps), own->ms, own->phase_ms});
        span.layer_ms = own->layer_ms;
        add_samples(*stretch, span);
    }
}

void SampledSteps::add_printed(const std::vector<const LiveTrial*>& trials, const LoggedSeries& progress) {
    axis = progress.axis;
    std::optional<double> label_before;
    Span span;
    for (const ProfileStretch* stretch : sampled.stretches) {
        const auto rows =
            std::ranges::upper_bound(progress.seconds, stretch->seconds) - progress.seconds.begin();
        if (rows == 0 || !counts(*stretch, trials)) continue;
        span.label = progress.labels[rows - 1];
        span.seconds = stretch->seconds;
        span.ms += stretch->ms;
        add_samples(*stretch, span);
        // A pause, as for an evaluation, lies in one span.
        if (span.label == label_before || (!spans.empty() && !(span.seconds > spans.back().seconds))) {
            continue;
        }
        span.steps = span.label - label_before.value_or(span.label);
        label_before = span.label;
        if (span.steps > 0 && span.ms > 0) spans.push_back(span);
        span = {};
    }
}

SampledSteps::Spans SampledSteps::within(const Period& seconds) const {
    const auto first = std::ranges::upper_bound(spans, seconds.from, {}, &Span::seconds);
    return {first, std::ranges::upper_bound(first, spans.end(), seconds.to, {}, &Span::seconds)};
}

std::optional<double> SampledSteps::share_of(bool (*holds)(const Stack&), const Period& seconds) const {
    std::map<int, double> by_kind;
    for (const Span& span : within(seconds)) {
        for (const auto& [kind, ms] : span.kind_ms) by_kind[kind] += ms;
    }
    double part = 0;
    double whole = 0;
    for (const auto& [kind, ms] : by_kind) {
        if (!sampled.is_leading(stacks.at(kind))) continue;
        whole += ms;
        part += holds(stacks.at(kind)) ? ms : 0;
    }
    return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

LoggedSeries SampledSteps::series() const {
    LoggedSeries series{.axis = axis, .columns = {{.name = timed::step, .is_in_ms = true}}};
    // Spans grow with the job, and longer ones would more often have an evaluation in them.
    constexpr double most_points = 100;
    double ms = 0;
    double steps = 0;
    for (const Span& span : spans) {
        ms += span.ms;
        steps += span.steps;
        if (ms < 1000 * spans.back().seconds / most_points) continue;
        series.labels.push_back(span.label);
        series.seconds.push_back(span.seconds);
        series.columns.front().values.push_back(std::exchange(ms, 0) / std::exchange(steps, 0));
    }
    return series;
}

Named<Track> SampledSteps::phases() const {
    Named<Track> tracks;
    for (const Span& span : spans) {
        for (std::size_t i = 0; i < span.phase_ms.size(); ++i) {
            tracks[name_of(job_phases[i])].x.push_back(span.seconds);
            tracks[name_of(job_phases[i])].y.push_back(span.phase_ms[i] / span.steps);
        }
    }
    return tracks;
}

const Frame* place_of(const SampledStacks::Stack& stack) {
    if (const Frame* line = stack.own_line()) return line;
    const auto own = std::find_if(stack.frames.rbegin(), stack.frames.rend(),
                                  [](const Frame* frame) { return is_own_function(*frame); });
    if (own != stack.frames.rend()) return *own;
    return stack.frames.empty() ? nullptr : stack.frames.back();
}

Place place_at(const Frame& frame) {
    return {.function = frame.function, .file = frame.file, .line = frame.line};
}

void sort_by_share(std::vector<Place>& places) {
    std::ranges::sort(places, std::greater(),
                      [](const Place& one) { return std::tie(one.share, one.file, one.line); });
}

Activity activity_of(const SampledStacks::Stack& stack) {
    if (stack.kind->is_collecting) return Activity::gc;
    if (stack.kind->phase == Phase::data) return Activity::data;
    if (stack.creates_primitive()) return Activity::creation;
    return std::ranges::any_of(stack.frames, reads_or_writes) ? Activity::io : Activity::work;
}

}  // namespace backlash::analyzers
