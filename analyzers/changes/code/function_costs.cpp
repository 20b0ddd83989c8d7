#include "analyzers/changes/code/function_costs.hpp"

#include <algorithm>
#include <set>

#include "analyzers/profile/sampled_stacks.hpp"
#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

struct CostTally {
    FunctionCost cost;
    std::array<std::map<std::pair<Frame, std::optional<Phase>>, double>, 2> ms_by_line;  // on each side
};

bool enters_model(const Frame& callee) {
    return callee.kind == FrameKind::python && callee.file &&
           (contains(*callee.file, "/torch/nn/modules/") || contains(*callee.file, "/torch/optim/") ||
            callee.function.ends_with("backward"));
}

/// The user's innermost function and what it called, or else the function that ran.
std::pair<const Frame*, const Frame*> blamed_in(const SampledCode& code, const SampledCode::Stack& stack) {
    const Frame& leaf = code.frames[stack.frames.back()];
    const bool has_python = code.frames[stack.frames.front()].kind == FrameKind::python;
    if (leaf.kind == FrameKind::generated && !has_python) return {&leaf, nullptr};
    const Frame* callee = nullptr;
    for (auto number = stack.frames.rbegin(); number != stack.frames.rend(); ++number) {
        const Frame& frame = code.frames[*number];
        if (!is_own_function(frame)) {
            callee = &frame;
        } else if (!is_expression(frame)) {
            return {&frame, callee != nullptr && callee->kind == FrameKind::python ? callee : nullptr};
        }
    }
    return {&leaf, nullptr};
}

/// What tells a function from others, as far as it is the same on both sides.
class SharedNames {
public:
    explicit SharedNames(const std::vector<const PairedProfile*>& profiles) {
        for (const PairedProfile* profile : profiles) {
            base_.add(profile->base);
            new_.add(profile->new_);
        }
    }

    /// Python names a function's class only from 3.11 on.
    Frame operator()(Frame frame) const {
        if (base_.names_classes != new_.names_classes && frame.kind == FrameKind::python) {
            frame.function.erase(0, frame.function.rfind('.') + 1);
        }
        return frame;
    }

    /// With its file's name, unless only one side has that, as with old.py and new.py.
    std::string key_of(const Frame& frame) const {
        const std::string file = Names::file_of(frame);
        return (*this)(frame).function +
               (base_.files.contains(file) && new_.files.contains(file) ? " " + file : "");
    }

private:
    struct Names {
        bool names_classes = false;
        std::set<std::string> files;

        static std::string file_of(const Frame& frame) {
            return frame.kind == FrameKind::python && frame.file
                       ? frame.file->substr(frame.file->rfind('/') + 1)
                       : "";
        }

        void add(const SampledCode& code) {
            for (const Frame& frame : code.frames) {
                names_classes =
                    names_classes || (frame.kind == FrameKind::python && contains(frame.function, "."));
                files.insert(file_of(frame));
            }
        }
    };

    Names base_;
    Names new_;
};

}  // namespace

std::vector<const PairedProfile*> profiles_of(const std::string& pass, const Pairs& pairs) {
    std::vector<const PairedProfile*> profiles;
    for (const Pair* pair : pairs) {
        if (const PairedProfile* profile = pair->profiles.find(pass)) profiles.push_back(profile);
    }
    return profiles;
}

std::vector<FunctionCost> function_costs(const std::vector<const PairedProfile*>& profiles) {
    const auto pairs = static_cast<double>(profiles.size());
    const SharedNames shared(profiles);
    std::map<std::tuple<std::string, std::string, bool>, CostTally> tallies;
    for (std::size_t pair = 0; pair < profiles.size(); ++pair) {
        for (const SampledCode* code : {&profiles[pair]->base, &profiles[pair]->new_}) {
            const bool is_new = code == &profiles[pair]->new_;
            const double sample_ms =
                code->total_ms() / static_cast<double>(std::max<std::int64_t>(code->samples, 1));
            for (const SampledCode::Stack& stack : code->stacks) {
                const auto [frame, callee] = blamed_in(*code, stack);
                CostTally& tally = tallies[{shared.key_of(*frame),
                                            callee != nullptr ? shared(*callee).function : "", stack.waits}];
                tally.cost.base_ms.resize(profiles.size());
                tally.cost.new_ms.resize(profiles.size());
                (is_new ? tally.cost.new_ms : tally.cost.base_ms)[pair] += stack.ms;
                tally.cost.variance += stack.ms * sample_ms / pairs / pairs;
                tally.cost.is_named = frame->kind != FrameKind::unnamed;
                tally.cost.about.runs_model = callee != nullptr && enters_model(*callee);
                tally.ms_by_line.at(is_new ? 1 : 0)[{*frame, stack.phase}] += stack.ms;
            }
        }
    }
    std::vector<FunctionCost> costs;
    for (auto& [key, tally] : tallies) {
        const auto& lines =
            tally.ms_by_line.back().empty() ? tally.ms_by_line.front() : tally.ms_by_line.back();
        const auto& [frame, phase] =
            std::ranges::max_element(lines, {}, [](const auto& item) { return item.second; })->first;
        tally.cost.about = {.function = frame.function,
                            .file = frame.file,
                            .line = frame.line,
                            .phase = phase,
                            .base_ms = stats::mean(tally.cost.base_ms),
                            .waits = std::get<bool>(key),
                            .runs_model = tally.cost.about.runs_model};
        costs.push_back(std::move(tally.cost));
    }
    return costs;
}

std::vector<FoldedStack> differential_stacks(const std::vector<const PairedProfile*>& profiles) {
    const SharedNames shared(profiles);
    std::map<std::vector<std::string>, FoldedStack> merged;
    for (const PairedProfile* profile : profiles) {
        for (const SampledCode* code : {&profile->base, &profile->new_}) {
            for (const SampledCode::Stack& stack : code->stacks) {
                std::vector<std::string> labels;
                for (const int frame : stack.frames) {
                    labels.push_back(label_of(shared(code->frames[frame]), false));
                }
                if (stack.waits) labels.emplace_back("[waiting]");
                FoldedStack& folded = merged[labels];
                const double ms = stack.ms / static_cast<double>(profiles.size());
                folded.ms += code == &profile->new_ ? ms : 0;
                folded.gained_ms += code == &profile->new_ ? ms : -ms;
            }
        }
    }
    std::vector<FoldedStack> stacks;
    for (const auto& [labels, folded] : merged) stacks.push_back({labels, folded.ms, folded.gained_ms});
    return stacks;
}

}  // namespace backlash::analyzers
