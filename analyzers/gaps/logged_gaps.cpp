#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/gaps/case_report.hpp"
#include "analyzers/gaps/gaps.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

CaseReport report_of_logged(const LoggedCase& logged) {
    CaseReport report{.id = logged.id, .error = logged.error};
    for (const auto& [name, pass] : logged.passes) {
        if (pass.ms.empty()) continue;
        if (!std::ranges::all_of(pass.ms, [](double ms) { return ms > 0; })) {
            throw std::invalid_argument("a time is not positive");
        }
        PassReport& figures = report.passes[name] = figures_of(pass.ms, {pass.impl, pass.layout});
        if (pass.executions == 0) continue;
        figures.executions = pass.executions;
        figures.total_ms = pass.total_ms;
    }
    for (const std::string& name :
         report.passes.contains(pass::fwd) ? report.passes.names() : std::vector<std::string>{}) {
        const PassReport forward = report.passes.at(pass::fwd);
        PassReport& own = report.passes[name];
        if (name == pass::fwd) continue;
        own.to_forward = {own.ms / forward.ms};
        if (own.low && forward.low) {
            own.to_forward = {own.ms / forward.ms, *own.low / *forward.high, *own.high / *forward.low};
        }
    }
    return report;
}

/// The batch of an id such as conv:mb4ic32..., and the id without it.
std::optional<std::pair<std::string, std::int64_t>> without_batch(const std::string& id) {
    const std::size_t start = id.find("mb");
    if (start == std::string::npos) return std::nullopt;
    const std::size_t end = std::min(id.find_first_not_of("0123456789", start + 2), id.size());
    const auto batch = to_integer(id.substr(start + 2, end - start - 2));
    return batch ? std::optional(std::pair(id.substr(0, start) + id.substr(end), *batch)) : std::nullopt;
}

class LoggedGapFinder {
public:
    LoggedGapFinder(const Record& record, double threshold, Report& report)
        : logged_(record.all<LoggedCase>()),
          trace_(record.first<Trace>()),
          threshold_(threshold),
          report_(report) {
        for (const LoggedCase* logged : logged_) report.cases.push_back(report_of_logged(*logged));
        for (const CaseReport& entry : report.cases) {
            by_id_[entry.id] = &entry;
            if (const auto parts = without_batch(entry.id)) by_batch_[parts->first][parts->second] = &entry;
            for (const auto& [name, pass] : entry.passes) execution_ms_ += pass.total_ms.value_or(0);
        }
    }

    std::vector<Finding> find() {
        std::vector<Finding> findings;
        for (std::size_t i = 0; i < logged_.size(); ++i) {
            const CaseReport& entry = report_.cases[i];
            for (const auto& [name, pass] : entry.passes) {
                auto finding = against_forward(*logged_[i], entry, name);
                if (!finding) finding = on_reference_code(*logged_[i], name, pass);
                if (finding) findings.push_back(completed(std::move(*finding), *logged_[i], entry, name));
            }
        }
        std::ranges::stable_sort(findings, std::greater(), &Finding::lost_ms);
        return findings;
    }

private:
    std::optional<Finding> against_forward(const LoggedCase& logged, const CaseReport& entry,
                                           const std::string& name) {
        const PassReport& own = entry.passes.at(name);
        if (!name.starts_with(pass::bwd) || !own.to_forward || own.to_forward->ratio < threshold_) {
            return std::nullopt;
        }
        const PassReport& forward = entry.passes.at(pass::fwd);
        const Case* layer = logged.try_layer();
        // A whole backward pass makes two gradients.
        const double usual_work = name == pass::bwd ? 2 : 1;
        const double work =
            layer != nullptr && layer->passes.contains(name) ? relative_work(*layer, name) : usual_work;
        const Gap gap{name, Baseline::forward, stats::scaled(*own.to_forward, 1 / work), own.ms,
                      work * forward.ms};
        if (gap.ratio.ratio < threshold_ || gap.lost_ms() < least_lost_ms) return std::nullopt;

        const ImplClass kind = classify(own.impl, logged.kind());
        const bool is_fallback = kind > std::max(classify(forward.impl, logged.kind()), ImplClass::generated);
        auto doubt = doubt_from_noise(gap.ratio, own.min_ms / forward.min_ms / work, threshold_);
        // Generating code takes up to about this long, and some of that is left to the first execution.
        constexpr double generation_ms = 50;
        if (logged.passes.at(name).is_first_run && gap.lost_ms() < generation_ms && !is_fallback) {
            doubt = "that was its first execution, which may generate code; log more steps";
        }
        if (doubt) {
            report_.unresolved.push_back({entry.id, name, summary_of(gap, work) + ", but " + *doubt});
            return std::nullopt;
        }

        Finding finding{.summary = summary_of(gap, work),
                        .against = gap.against,
                        .ratio = gap.ratio.ratio,
                        .low = gap.ratio.low,
                        .high = gap.ratio.high,
                        .lost_ms = gap.lost_ms()};
        std::vector<std::string> signs;
        if (is_fallback) {
            signs.push_back(
                fmt::format("it runs {}, {}, where forward runs {}", own.impl, in_words(kind), forward.impl));
        }
        if (auto sign = fixed_cost_in(entry.id, name)) signs.push_back(std::move(*sign));
        if (!signs.empty()) {
            finding.causes = {{Suspect::implementation, Status::suspected, join(signs, "; ")}};
        }
        return finding;
    }

    std::optional<std::string> fixed_cost_in(const std::string& id, const std::string& name) const {
        const auto parts = without_batch(id);
        if (!parts) return std::nullopt;
        const auto& [fewest, small] = *by_batch_.at(parts->first).begin();
        const auto& [most, large] = *by_batch_.at(parts->first).rbegin();
        for (const CaseReport* end : {small, large}) {
            if (!end->passes.contains(name) || !end->passes.contains(pass::fwd)) return std::nullopt;
        }
        const double own = large->passes.at(name).ms / small->passes.at(name).ms;
        const double forward = large->passes.at(pass::fwd).ms / small->passes.at(pass::fwd).ms;
        if (forward < 3 || own > 1.5) return std::nullopt;
        return fmt::format(
            "its time hardly moves from batch {} to {} ({}, and forward {}), so it is a fixed cost and not "
            "arithmetic",
            fewest, most, change_text(own), change_text(forward));
    }

    std::optional<Finding> on_reference_code(const LoggedCase& logged, const std::string& name,
                                             const PassReport& own) const {
        constexpr double least_share = 0.005;
        if (classify(own.impl, logged.kind()) != ImplClass::reference || own.ms < least_lost_ms ||
            own.total_ms.value_or(0) < least_share * execution_ms_) {
            return std::nullopt;
        }
        Finding finding{
            .summary = fmt::format("{} falls back to the reference code, and takes {}", pass::in_words(name),
                                   duration(own.ms)),
            .lost_ms = own.ms,
            .causes = {{Suspect::implementation, Status::suspected,
                        fmt::format("it runs {}, which is written to be right and not fast", own.impl)}}};
        if (own.total_ms) {
            finding.summary +=
                fmt::format(" each time, or {} of all execution", percent(*own.total_ms / execution_ms_));
        }
        if (const PassReport* baseline = baseline_of(logged, name);
            baseline != nullptr && baseline->ms < own.ms) {
            finding.against = Baseline::elementwise;
            finding.ratio = own.ms / baseline->ms;
            finding.lost_ms = own.ms - baseline->ms;
            finding.summary +=
                fmt::format("; that is {} the same output without broadcast", times(*finding.ratio));
        }
        return finding;
    }

    const PassReport* baseline_of(const LoggedCase& logged, const std::string& name) const {
        const Case* layer = logged.try_layer();
        const auto baseline = layer != nullptr ? elementwise_baseline(*layer) : std::nullopt;
        if (!baseline) return nullptr;
        // The log spells its options as it spells those of the broadcast.
        const auto found = by_id_.find(std::string(logged.id).replace(
            logged.id.find(':') + 1, layer->descriptor.size(), baseline->descriptor));
        return found != by_id_.end() ? found->second->passes.find(name) : nullptr;
    }

    Finding completed(Finding finding, const LoggedCase& logged, const CaseReport& entry,
                      const std::string& name) const {
        finding.kind = FindingKind::gap;
        finding.case_ = entry.id;
        finding.pass = name;
        *finding.lost_ms *= static_cast<double>(entry.passes.at(name).executions.value_or(1));
        if (const Case* layer = logged.try_layer(); layer != nullptr && layer->passes.contains(name)) {
            const bool is_old = trace_ != nullptr && trace_->version.value_or("3") < "3";
            finding.reproduce = {"backlash run " + shell_word(entry.id),
                                 benchdnn_command(*layer, name, is_old ? 2 : 3)};
        }
        return finding;
    }

    std::vector<const LoggedCase*> logged_;
    const Trace* trace_;
    double threshold_;
    Report& report_;
    std::map<std::string, const CaseReport*> by_id_;
    std::map<std::string, std::map<std::int64_t, const CaseReport*>> by_batch_;
    double execution_ms_ = 0;
};

}  // namespace

void judge_logged_cases(const Record& record, double gap, Report& report) {
    const std::vector<Finding> gaps = LoggedGapFinder(record, gap, report).find();
    report.findings.insert(report.findings.begin(), gaps.begin(), gaps.end());
    // These were created and never ran.
    std::erase_if(report.cases, [](const CaseReport& entry) { return entry.passes.empty() && !entry.error; });
}

}  // namespace backlash::analyzers
