#include <algorithm>
#include <map>

#include "analyzers/blame.hpp"
#include "analyzers/drift/logs/log_findings.hpp"
#include "analyzers/gaps/case_report.hpp"
#include "analyzers/gaps/causes/causes.hpp"
#include "analyzers/gaps/gaps.hpp"
#include "analyzers/gaps/impl_class.hpp"
#include "base/text.hpp"
#include "stats/intervals.hpp"

namespace backlash::analyzers {
namespace {

CaseReport report_of_logged(const LoggedCase& logged) {
    CaseReport report{.id = logged.id, .error = logged.error};
    for (const auto& [name, pass] : logged.passes) {
        if (pass.ms.empty()) continue;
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
        own.to_forward =
            stats::quotient_of({own.ms, own.low, own.high}, {forward.ms, forward.low, forward.high});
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
    LoggedGapFinder(const Record& record, double threshold, std::vector<CaseReport>& cases)
        : logged_(record.all<LoggedCase>()),
          trace_(record.first<Trace>()),
          threshold_(threshold),
          cases_(cases) {
        for (const LoggedCase* logged : logged_) cases.push_back(report_of_logged(*logged));
        for (const CaseReport& entry : cases) {
            by_id_[entry.id] = &entry;
            if (const auto parts = without_batch(entry.id)) by_batch_[parts->first][parts->second] = &entry;
            for (const auto& [name, pass] : entry.passes) execution_ms_ += pass.total_ms.value_or(0);
        }
    }

    std::vector<Finding> find(std::vector<Doubt>& doubts) const {
        std::vector<Finding> findings;
        for (std::size_t i = 0; i < logged_.size(); ++i) {
            const CaseReport& entry = cases_[i];
            for (const auto& [name, pass] : entry.passes) {
                auto finding = against_forward(*logged_[i], entry, name, doubts);
                if (!finding) finding = on_reference_code(*logged_[i], name, pass);
                if (finding) findings.push_back(completed(std::move(*finding), *logged_[i], entry, name));
            }
        }
        std::ranges::stable_sort(findings, std::greater(), &Finding::lost_ms);
        return findings;
    }

private:
    std::optional<Finding> against_forward(const LoggedCase& logged, const CaseReport& entry,
                                           const std::string& name, std::vector<Doubt>& doubts) const {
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
        const Gap gap{name,   Baseline::forward, stats::scaled(*own.to_forward, 1 / work),
                      own.ms, work * forward.ms, work};
        const seen::Implementation runs{own.impl, classify(own.impl, logged.kind()), gap.against,
                                        forward.impl};
        const bool is_fallback = is_of_slower_class(runs, logged.kind());
        Contrast contrast{gap, threshold_, own.min_ms / forward.min_ms / work};
        // Generating code takes up to about this long, and some of that is left to the first execution.
        constexpr double generation_ms = 50;
        if (logged.passes.at(name).is_first_run && gap.lost_ms() < generation_ms && !is_fallback) {
            contrast.caveat = seen::GapRemark::first_execution;
        }
        Assessment assessment;
        assess_pass(entry.id, {contrast}, assessment);
        doubts.insert(doubts.end(), assessment.doubts.begin(), assessment.doubts.end());
        if (assessment.gaps.empty()) return std::nullopt;

        Finding finding{.summary = {gap}, .against = gap.against, .lost_ms = gap.lost_ms()};
        Evidence signs;
        if (is_fallback) signs.emplace_back(runs);
        if (const auto sign = fixed_cost_in(entry.id, name)) signs.emplace_back(*sign);
        if (!signs.empty()) finding.causes = {{gap_cause::implementation, Status::suspected, signs}};
        return finding.sized(gap.ratio);
    }

    std::optional<seen::FixedCost> fixed_cost_in(const std::string& id, const std::string& name) const {
        // From the smallest batch to the largest, forward must grow by the first and this pass by the second.
        constexpr double least_growth = 3;
        constexpr double most_growth = 1.5;
        const auto parts = without_batch(id);
        if (!parts) return std::nullopt;
        const auto& [fewest, small] = *by_batch_.at(parts->first).begin();
        const auto& [most, large] = *by_batch_.at(parts->first).rbegin();
        for (const CaseReport* end : {small, large}) {
            if (!end->passes.contains(name) || !end->passes.contains(pass::fwd)) return std::nullopt;
        }
        const double own = large->passes.at(name).ms / small->passes.at(name).ms;
        const double forward = large->passes.at(pass::fwd).ms / small->passes.at(pass::fwd).ms;
        if (forward < least_growth || own > most_growth) return std::nullopt;
        return seen::FixedCost{fewest, most, own, forward};
    }

    std::optional<Finding> on_reference_code(const LoggedCase& logged, const std::string& name,
                                             const PassReport& own) const {
        constexpr double least_share = 0.005;
        if (classify(own.impl, logged.kind()) != ImplClass::reference || own.ms < least_lost_ms ||
            own.total_ms.value_or(0) < least_share * execution_ms_) {
            return std::nullopt;
        }
        Finding finding{.lost_ms = own.ms,
                        .causes = {{gap_cause::implementation,
                                    Status::suspected,
                                    {seen::Implementation{own.impl, ImplClass::reference}}}}};
        if (const PassReport* baseline = baseline_of(logged, name);
            baseline != nullptr && baseline->ms < own.ms) {
            finding.against = Baseline::elementwise;
            finding.ratio = own.ms / baseline->ms;
            finding.lost_ms = own.ms - baseline->ms;
        }
        const auto share = own.total_ms ? std::optional(*own.total_ms / execution_ms_) : std::nullopt;
        finding.summary = {seen::ReferenceCode{name, own.ms, share, finding.ratio}};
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
    const std::vector<CaseReport>& cases_;
    std::map<std::string, const CaseReport*> by_id_;
    std::map<std::string, std::map<std::int64_t, const CaseReport*>> by_batch_;
    double execution_ms_ = 0;
};

}  // namespace

void judge_logged_cases(const Record& record, double gap, LogResult& log, Report& report) {
    const std::vector<Finding> gaps = LoggedGapFinder(record, gap, log.cases).find(report.unresolved);
    report.findings.insert(report.findings.begin(), gaps.begin(), gaps.end());
    // These were created and never ran.
    std::erase_if(log.cases, [](const CaseReport& entry) { return entry.passes.empty() && !entry.error; });
}

}  // namespace backlash::analyzers
