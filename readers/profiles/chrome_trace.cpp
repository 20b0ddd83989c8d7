#include "readers/profiles/chrome_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_set>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/profiles/operators.hpp"
#include "readers/profiles/trace_events.hpp"

namespace backlash::readers {
namespace {

using Spans = std::span<const TraceSpan>;

enum class Role { other, step, optimizer, loading, node, backward, operation };

constexpr std::string_view profiler_step = "ProfilerStep#";

Role role_of(const std::string& name, const ReadOptions& options) {
    const bool is_step =
        options.columns.empty()
            ? name.starts_with(profiler_step)
            : is_one_of(name.substr(0, name.find('#')), options.columns) || is_one_of(name, options.columns);
    if (is_step) return Role::step;
    if (name.starts_with("Optimizer.step#")) return Role::optimizer;
    if (name.starts_with("enumerate(DataLoader)") || name.starts_with("Optimizer.zero_grad#")) {
        return Role::loading;
    }
    if (is_engine_event(name)) return Role::node;
    if (is_backward_operator(name)) return contains(name, "_backward") ? Role::backward : Role::node;
    return contains(name, "::") ? Role::operation : Role::other;
}

/// The time that some spans cover, which come by their start.
struct Cover {
    double ms = 0;
    double until = -HUGE_VAL;

    void add(const TraceSpan& span) {
        ms += std::max(span.end_ms - std::max(span.start_ms, until), 0.0);
        until = std::max(until, span.end_ms);
    }
};

class ProcessReader {
public:
    ProcessReader(const TraceEvents& trace, const std::vector<Role>& roles, OperatorPairs& pairs)
        : trace_(trace), roles_(roles), pairs_(pairs) {}

    SeriesDraft read(Spans spans) {
        const std::vector<TraceSpan> steps = steps_in(spans);
        const bool has_operators = std::ranges::any_of(
            spans, [&](const TraceSpan& span) { return roles_[span.name] >= Role::node; });
        const Meaning in_ms{Quantity::duration, 1, Cumulative::never};
        SeriesDraft draft{"a Chrome trace",
                          {},
                          {{"step", in_ms}, {"forward", in_ms}, {"backward", in_ms}, {"optimizer", in_ms}}};
        if (steps.empty()) read_step(spans, std::nullopt);
        for (const TraceSpan& step : steps) {
            const auto from = std::ranges::lower_bound(spans, step.start_ms, {}, &TraceSpan::start_ms);
            // Rounding can let a step reach into the next.
            const double end_ms =
                &step == &steps.back() ? step.end_ms : std::min(step.end_ms, (&step)[1].start_ms);
            const auto to = std::ranges::lower_bound(spans, end_ms, {}, &TraceSpan::start_ms);
            const Phases phases = read_step({from, to}, step.end_ms - step.start_ms);
            spans = {to, spans.end()};
            // The last call of step() opens one more, in which nothing runs.
            if (has_operators && &step == &steps.back() && phases.forward.ms + phases.backward.ms == 0) break;
            const std::string& name = trace_.texts[step.name];
            const auto number = to_integer(name.substr(name.rfind('#') + 1));
            draft.places.push_back(
                {.step = static_cast<double>(number.value_or(std::ssize(draft.places) + 1))});
            const std::array times{step.end_ms - step.start_ms, phases.forward.ms, phases.backward.ms,
                                   phases.optimizer.ms};
            for (std::size_t i = 0; i < times.size(); ++i) draft.columns[i].values.push_back(times.at(i));
        }
        // A GPU works after the CPU's operators have returned.
        if (trace_.has_gpu) draft.columns.resize(1);
        return draft;
    }

private:
    struct Phases {
        Cover forward;
        Cover backward;
        Cover optimizer;
        Cover loading;
    };

    /// Without marks, a step ends with each step of the first optimizer.
    std::vector<TraceSpan> steps_in(Spans spans) const {
        std::vector<TraceSpan> marked;
        std::vector<TraceSpan> optimised;
        for (const TraceSpan& span : spans) {
            if (roles_[span.name] == Role::step) marked.push_back(span);
            if (roles_[span.name] != Role::optimizer) continue;
            if (optimised.empty()) {
                optimised.push_back({spans.front().start_ms, span.end_ms, span.name});
            } else if (span.name == optimised.back().name && span.start_ms >= optimised.back().end_ms) {
                optimised.push_back({optimised.back().end_ms, span.end_ms, span.name});
            }
        }
        return marked.empty() ? optimised : marked;
    }

    Phases read_step(Spans spans, std::optional<double> step_ms) {
        Phases phases;
        std::map<std::uint32_t, double> in_node_until;  // by thread
        std::map<std::pair<std::uint32_t, std::uint32_t>, OperatorTotal> totals;
        for (const TraceSpan& span : spans) {
            const Role role = roles_[span.name];
            double& node_end = in_node_until.try_emplace(span.thread, -HUGE_VAL).first->second;
            const bool is_forward =
                role == Role::operation &&
                span.start_ms >= std::max({node_end, phases.optimizer.until, phases.loading.until});
            const bool is_backward = role == Role::node || role == Role::backward;
            if (role == Role::node) node_end = std::max(node_end, span.end_ms);
            if (role == Role::optimizer) phases.optimizer.add(span);
            if (role == Role::loading) phases.loading.add(span);
            if (!is_forward && !is_backward) continue;
            (is_forward ? phases.forward : phases.backward).add(span);
            OperatorTotal& total = totals[{span.name, span.shapes}];
            ++total.calls;
            total.total_ms += span.end_ms - span.start_ms;
        }
        std::vector<OperatorTotal> operators;
        operators.reserve(totals.size());
        for (const auto& [key, total] : totals) {
            operators.push_back(
                {trace_.texts[key.first], trace_.texts[key.second], total.calls, total.total_ms});
        }
        if (!trace_.has_gpu) {
            pairs_.add_profile(
                operators, step_ms.value_or(phases.forward.ms + phases.backward.ms + phases.optimizer.ms));
        }
        return phases;
    }

    const TraceEvents& trace_;
    const std::vector<Role>& roles_;
    OperatorPairs& pairs_;
};

}  // namespace

Reading read_chrome_trace(std::string_view start, TextStream& stream, const ReadOptions& options) {
    TraceEvents trace = read_trace_events(start, stream);
    Reading reading{{.name = stream.name(), .lines = trace.events}};
    std::vector<Role> roles;
    roles.reserve(trace.texts.size());
    for (const std::string& name : trace.texts) roles.push_back(role_of(name, options));
    // The forward event of a user's own autograd function has a bare name, to which its node adds Backward.
    const std::unordered_set<std::string> names(trace.texts.begin(), trace.texts.end());
    for (std::size_t i = 0; i < roles.size(); ++i) {
        if (roles[i] == Role::other && !trace.texts[i].empty() &&
            names.contains(trace.texts[i] + "Backward")) {
            roles[i] = Role::operation;
        }
    }
    std::erase_if(trace.spans, [&](const TraceSpan& span) { return roles[span.name] == Role::other; });
    // What holds another comes before it.
    std::ranges::sort(trace.spans, {}, [](const TraceSpan& span) {
        return std::tuple(span.process, span.start_ms, -span.end_ms);
    });

    OperatorPairs pairs;
    for (Spans rest = trace.spans; !rest.empty();) {
        const Spans process(rest.begin(),
                            std::ranges::upper_bound(rest, rest.front().process, {}, &TraceSpan::process));
        rest = rest.subspan(process.size());
        SeriesDraft draft = ProcessReader(trace, roles, pairs).read(process);
        if (process.size() < trace.spans.size()) {
            for (DraftColumn& column : draft.columns) {
                column.name += " (process " + trace.texts[process.front().process] + ")";
            }
        }
        reading.add(finish_series(std::move(draft), options));
    }
    if (const std::vector<std::string> phrases = pairs.finish(reading); !phrases.empty()) {
        reading.source.readings.push_back("its operators: " + join(phrases, "; "));
    }
    if (reading.series.empty() && reading.cases.empty()) {
        reading.lack = options.columns.empty()
                           ? "is a Chrome trace with no ProfilerStep, optimizer step or backward operator; "
                             "name the event that marks a step with --column"
                           : "is a Chrome trace with no event " + either(options.columns);
    }
    return reading;
}

}  // namespace backlash::readers
