#include "analyzers/profile/sampled_stacks.hpp"

#include <algorithm>
#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "records/results/place.hpp"

namespace backlash::analyzers {
namespace {

void require_whole(bool holds) {
    if (!holds) throw InputError("the record is damaged: its samples do not fit their stacks");
}

template <class Items>
bool is_place_in(int place, const Items& items) {
    return place >= 0 && place < std::ssize(items);
}

}  // namespace

bool is_users_own(const Frame& frame) {
    const auto lies_in = [&](const char* folder) { return contains(*frame.file, folder); };
    if (!frame.file) return false;
    if (frame.file->starts_with('<')) return is_one_of(*frame.file, {"<string>", "<stdin>"});
    // glibc's debug files have relative names.
    if (frame.kind != FrameKind::python && frame.library.value_or("").starts_with("libc.so")) return false;
    return std::ranges::none_of(
        std::array{"/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3", "/backlash_probe/",
                   "/torchinductor_", "/usr/include/", "/usr/lib/"},
        lies_in);
}

bool is_own_function(const Frame& frame) {
    if (frame.kind == FrameKind::python) return is_users_own(frame);
    return frame.kind == FrameKind::native && frame.is_own && !frame.function.starts_with("std::") &&
           frame.function != "_start";
}

bool is_expression(const Frame& frame) {
    const auto is_named = [&](const char* name) { return frame.function.ends_with(name); };
    return std::ranges::any_of(std::array{"comp>", "<genexpr>", "<lambda>"}, is_named) &&
           frame.kind == FrameKind::python;
}

std::string label_of(const Frame& frame, bool with_place) {
    if (frame.kind != FrameKind::python) return brief_name(frame.function);
    const std::string file = std::filesystem::path(frame.file.value_or("")).filename();
    // A package's lines would only split its functions into slivers.
    if (!is_users_own(frame)) return fmt::format("{} ({})", frame.function, file);
    return with_place ? fmt::format("{} ({}:{})", frame.function, file, frame.line.value_or(0))
                      : frame.function;
}

std::optional<ProgressPace> pace_in(const LoggedSeries& series, double last_seconds) {
    constexpr std::size_t fewest_rows = 3;
    const std::size_t rows = series.labels.size();
    if (series.is_evaluation || rows < fewest_rows || series.seconds.size() != rows) return std::nullopt;
    const auto first =
        std::min<std::size_t>(std::ranges::lower_bound(series.seconds, series.seconds.back() - last_seconds) -
                                  series.seconds.begin(),
                              rows - 2);
    const double steps = series.labels.back() - series.labels[first];
    const double seconds = series.seconds.back() - series.seconds[first];
    if (!(steps >= 1 && steps < 1e15 && seconds > 0)) return std::nullopt;
    return ProgressPace{steps, 1000 * seconds / steps};
}

const Frame* SampledStacks::Stack::own_line() const {
    const bool has_python = !frames.empty() && frames.front()->kind == FrameKind::python;
    const auto found = std::find_if(frames.rbegin(), frames.rend(), [&](const Frame* frame) {
        return (!has_python || frame->kind == FrameKind::python) && is_users_own(*frame);
    });
    if (found == frames.rend()) return nullptr;
    const auto around = std::find_if(found, frames.rend(), [&](const Frame* frame) {
        return !is_expression(*frame) && frame->file == (*found)->file && frame->line == (*found)->line;
    });
    return around != frames.rend() ? *around : *found;
}

bool SampledStacks::Stack::fetches() const {
    return !kind->rank && std::ranges::any_of(frames, [](const Frame* frame) {
        return frame->file && frame->file->ends_with("/_utils/fetch.py");
    });
}

bool SampledStacks::Stack::creates_primitive() const {
    return std::ranges::any_of(frames, [](const Frame* frame) {
        const std::string& name = frame->function;
        return name.starts_with("Xbyak") || name == "dnnl_primitive_create" ||
               name.ends_with("_primitive_desc_create") ||
               (name.starts_with("dnnl::") &&
                (contains(name, "::create_kernel") || contains(name, "::create_primitive")));
    });
}

bool SampledStacks::is_leading(const Stack& stack) const {
    return stack.kind->is_main && (leader() == nullptr || stack.kind->rank == leader()->rank);
}

void SampledStacks::choose_stretches(const Record& record) {
    stretches = record.all<ProfileStretch>();
    if (stretches.empty()) return;
    const ProfileStretch& last = *stretches.back();
    std::erase_if(stretches, [&](const ProfileStretch* one) {
        return one->source != last.source || one->sampler != last.sampler;
    });
    // Where the job started over, what came before no longer counts.
    stretches.erase(stretches.begin(), std::ranges::is_sorted_until(stretches.rbegin(), stretches.rend(),
                                                                    std::greater(), &ProfileStretch::stage)
                                           .base());
    // A job that ended early has only its warm-up to show.
    const ProfileStage latest = std::ranges::max(stretches, {}, &ProfileStretch::stage)->stage;
    double latest_ms = 0;
    for (const ProfileStretch* one : stretches) latest_ms += one->stage == latest ? one->ms : 0;
    constexpr double too_short_ms = 1000;
    if (last.source || latest_ms >= too_short_ms) {
        std::erase_if(stretches, [&](const ProfileStretch* one) { return one->stage != latest; });
    }
    // A pass without gradients in most steps is a teacher's, and a part of them.
    std::int64_t plain_lead = 0;
    for (const ProfileStretch* one : stretches) {
        if (!one->ranks.empty()) plain_lead += one->ranks.front().steps * (one->evaluates ? -1 : 1);
    }
    std::erase_if(stretches, [&](const ProfileStretch* one) {
        const bool is_aside = one->evaluates && plain_lead > 0;
        evaluation_ms += is_aside ? one->ms : 0;
        return is_aside;
    });
}

SampledStacks::SampledStacks(const Record& record) {
    std::vector<const Frame*> frames;
    for (const ProfileNames* names : record.all<ProfileNames>()) {
        for (const Frame& frame : names->frames) frames.push_back(&frame);
        require_whole(names->parents.size() == names->node_frames.size());
        for (std::size_t i = 0; i < names->parents.size(); ++i) {
            require_whole((names->parents[i] == no_node || is_place_in(names->parents[i], nodes_)) &&
                          is_place_in(names->node_frames[i], frames));
            nodes_.emplace_back(names->parents[i], frames[names->node_frames[i]]);
        }
        for (const SampleKind& kind : names->kinds) {
            require_whole(kind.node == no_node || is_place_in(kind.node, nodes_));
            kinds_.push_back(&kind);
        }
    }
    choose_stretches(record);
    std::map<int, double> ms_by_kind;
    for (const ProfileStretch* stretch : stretches) {
        require_whole(stretch->kinds.size() == stretch->kind_ms.size());
        for (std::size_t i = 0; i < stretch->kinds.size(); ++i) {
            require_whole(is_place_in(stretch->kinds[i], kinds_) && stretch->kind_ms[i] >= 0);
            ms_by_kind[stretch->kinds[i]] += stretch->kind_ms[i];
        }
        for (const RankSteps& steps : stretch->ranks) {
            require_whole(steps.steps > 0 && steps.ms > 0 &&
                          (steps.phase_ms.empty() || steps.phase_ms.size() == job_phases.size()));
            ranks[steps.rank].add(steps);
        }
    }
    for (const auto& [kind, ms] : ms_by_kind) stacks.emplace_back(stack_of(kind)).ms = ms;
}

SampledStacks::Stack SampledStacks::stack_of(int kind) const {
    require_whole(is_place_in(kind, kinds_));
    Stack stack{kinds_[kind], {}, 0};
    for (int node = stack.kind->node; node != no_node; node = nodes_[node].first) {
        stack.frames.push_back(nodes_[node].second);
    }
    std::ranges::reverse(stack.frames);
    return stack;
}

}  // namespace backlash::analyzers
