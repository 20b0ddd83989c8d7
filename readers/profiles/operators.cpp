#include "readers/profiles/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "readers/text/pattern.hpp"
#include "stats/descriptive.hpp"

namespace backlash::readers {
namespace {

Pattern& backward_ending() {
    static Pattern ending(R"((?:_backward(?:_data)?|Backward\d*)$)");
    return ending;
}

/// Without what names a backend or a variant: aten::convolution for aten::mkldnn_convolution.
std::string plain_name(const std::string& name) {
    static const Pattern variant(R"((?:^|(?<=::))_*(?:(?:native|mkldnn)_|Native|Mkldnn)?|(?:_forward|_)$)");
    return variant.replaced_in(backward_ending().replaced_in(name, ""), "");
}

/// The same for aten::batch_norm, aten::native_batch_norm_backward and NativeBatchNormBackward0.
std::string family_of(const std::string& name) {
    static const Pattern spelling("^.*::|_");
    return lowered(spelling.replaced_in(plain_name(name), ""));
}

bool computes(const std::string& family) {
    static Pattern stem("conv|mm$|matmul|linear|norm|rnn|lstm|gru|attention|pool|softmax|sampl");
    return stem.find_in(family);
}

struct Family {
    std::vector<OperatorTotal> forward;
    std::vector<OperatorTotal> backward;
};

struct Match {
    OperatorTotal forward;
    OperatorTotal backward;
    bool is_on_onednn = false;  // it leaves out the calls that ran elsewhere
};

/// With one entry for each name, the longest first: of operators that call each other, the outermost.
Family summed(Family family) {
    for (std::vector<OperatorTotal>* side : {&family.forward, &family.backward}) {
        std::map<std::string, OperatorTotal> sums;
        for (const OperatorTotal& one : *side) {
            OperatorTotal& sum = sums[one.name];
            sum = {one.name, "", sum.calls + one.calls, sum.total_ms + one.total_ms,
                   sum.self_ms + one.self_ms};
        }
        side->clear();
        for (const auto& [name, sum] : sums) side->push_back(sum);
        std::ranges::stable_sort(*side, std::greater(), &OperatorTotal::total_ms);
    }
    return family;
}

/// Only the number of calls shows that two rows are about the same layers.
std::optional<Match> best_match(const Family& family) {
    for (const OperatorTotal& backward : family.backward) {
        const auto same = std::ranges::find(family.forward, backward.calls, &OperatorTotal::calls);
        if (same != family.forward.end()) return Match{*same, backward};
    }
    // An operator such as aten::mm, which has no backward one of its own, is also called by backward passes.
    const auto own = std::ranges::find_if(
        family.backward, [](const OperatorTotal& one) { return contains(one.name, "_backward"); });
    if (own == family.backward.end()) return std::nullopt;
    for (const OperatorTotal& forward : family.forward) {
        if (forward.calls > own->calls) return Match{forward, *own};
    }
    // oneDNN's backward convolutions have no row, so they are the self time of the operator that calls them.
    const auto onednn = std::ranges::find(family.forward, "aten::mkldnn_convolution", &OperatorTotal::name);
    if (onednn == family.forward.end() || !stats::is_a_time(own->self_ms)) return std::nullopt;
    return Match{*onednn, {"the self time of " + own->name, "", own->calls, own->self_ms}, true};
}

/// Those of the first tensors, as 8x3x32x32.
std::vector<std::string> leading_shapes(std::string_view shapes) {
    constexpr std::size_t most = 3;
    static Pattern tensor(R"(\[(\d[\d, ]*)\])");
    std::vector<std::string> found;
    while (found.size() < most && tensor.find_in(shapes)) {
        const std::string_view sizes = tensor.group(1);
        found.push_back(join(words(sizes, ", "), "x"));
        shapes.remove_prefix(static_cast<std::size_t>(sizes.end() - shapes.begin()));
    }
    return found;
}

/// By the shapes of the input and the weights, which a backward operator takes after the gradient. Where the
/// profile has none that agree, the whole family is one match without a name.
Named<Match> matches_in(const Family& family) {
    const auto part = [](const std::vector<std::string>& shapes, std::size_t from, std::size_t count) {
        std::string text;
        for (std::size_t i = from; i < std::min(from + count, shapes.size()); ++i) text += " " + shapes[i];
        return trimmed(text);
    };
    Named<Family> by_shape;
    for (const OperatorTotal& one : family.forward) {
        if (const std::string key = part(leading_shapes(one.shapes), 0, 2); !key.empty()) {
            by_shape[key].forward.push_back(one);
        }
    }
    for (const OperatorTotal& one : family.backward) {
        const std::vector<std::string> shapes = leading_shapes(one.shapes);
        for (const std::string& key : {part(shapes, 1, 2), part(shapes, 1, 1)}) {
            if (!by_shape.contains(key)) continue;
            by_shape[key].backward.push_back(one);
            break;
        }
    }
    Named<Match> matches;
    for (const auto& [shapes, alike] : by_shape) {
        if (auto match = best_match(summed(alike))) matches[shapes] = std::move(*match);
    }
    if (auto match = matches.empty() ? best_match(summed(family)) : std::nullopt) {
        matches[""] = std::move(*match);
    }
    return matches;
}

void add_calls(LoggedPass& pass, double total_ms, double calls) {
    pass.ms.push_back(total_ms / calls);
    pass.executions += static_cast<std::int64_t>(calls);
    pass.total_ms += total_ms;
}

}  // namespace

bool is_backward_operator(std::string_view name) {
    return backward_ending().find_in(name);
}

bool is_engine_event(std::string_view name) {
    return name.starts_with("autograd::engine::evaluate_function");
}

void OperatorPairs::add_profile(const std::vector<OperatorTotal>& operators, double whole_ms) {
    whole_ms_ += whole_ms;
    Named<Family> families;
    for (const OperatorTotal& one : operators) {
        if (is_engine_event(one.name) || !(one.calls > 0) || !stats::is_a_time(one.total_ms)) continue;
        Family& family = families[family_of(one.name)];
        (is_backward_operator(one.name) ? family.backward : family.forward).push_back(one);
    }
    // The kernels that a convolution chooses between have backward operators of their own within it.
    const Family* convolution = families.find("convolution");
    const auto whole = convolution != nullptr ? best_match(summed(*convolution)) : std::nullopt;
    const bool has_whole_convolution = whole && !whole->is_on_onednn;

    for (const auto& [name, family] : families) {
        if (family.backward.empty() ||
            (has_whole_convolution && name != "convolution" && contains(name, "conv"))) {
            continue;
        }
        const Named<Match> matches = matches_in(family);
        for (const auto& [shapes, match] : matches) {
            const std::string id =
                trimmed(plain_name(match.forward.name) + (match.is_on_onednn ? " on oneDNN " : " ") + shapes);
            Paired& pair = pairs_[id];
            pair.layer.id = id;
            pair.computes = computes(name);
            pair.how = fmt::format("{} against {}", match.backward.name, match.forward.name);
            // Where only some forward calls had a backward one, all their time is the most that those took.
            const double calls = std::min(match.forward.calls, match.backward.calls);
            if (match.forward.calls > calls) pair.how += ", whose further calls count towards it";
            add_calls(pair.layer.passes[pass::fwd], match.forward.total_ms, calls);
            add_calls(pair.layer.passes[pass::bwd], match.backward.total_ms, calls);
        }
        if (!matches.empty()) continue;
        const OperatorTotal longest = summed(family).backward.front();
        unpaired_ms_[longest.name] += longest.total_ms;
    }
}

std::vector<std::string> OperatorPairs::finish(Reading& reading) const {
    // Fixed costs rule small operators. And backward fills a whole tensor where forward only takes a view, a
    // few rows or a sum, which is a fault only if the job feels it.
    constexpr double least_share = 0.05;
    constexpr double least_share_without_arithmetic = 0.25;
    std::vector<std::string> phrases;
    for (const auto& [id, pair] : pairs_) {
        const double share = pair.layer.passes.at(pass::bwd).total_ms / whole_ms_;
        if (!(share >= (pair.computes ? least_share : least_share_without_arithmetic))) continue;
        reading.cases.push_back(pair.layer);
        if (!is_one_of(pair.how, phrases)) phrases.push_back(pair.how);
    }
    std::vector<std::string> unpaired;
    for (const auto& [name, ms] : unpaired_ms_) {
        if (ms >= least_share_without_arithmetic * whole_ms_) unpaired.push_back(name);
    }
    if (!unpaired.empty()) {
        phrases.push_back(fmt::format("{} could not be judged, for lack of the same calls' forward time",
                                      listed(unpaired)));
    }
    return phrases;
}

}  // namespace backlash::readers
