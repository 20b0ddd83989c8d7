// Each command's verdict, as phrases.

#include <fmt/core.h>

#include <algorithm>
#include <locale>
#include <map>
#include <set>

#include "reports/wording/phrases.hpp"

namespace backlash::reports {
namespace {

using reports::verdicts_on;

const Finding* first_of(FindingKind kind, const Report& report) {
    const auto found = std::ranges::find(report.findings, kind, &Finding::kind);
    return found != report.findings.end() ? &*found : nullptr;
}

std::string claim_of(const Finding& finding) {
    return in_words({finding.summary.front()});
}

std::string gaps_in_words(const Report& report, std::size_t measured) {
    std::size_t gaps = 0;
    std::set<std::string> cases;
    for (const Finding& finding : report.findings) {
        if (finding.kind != FindingKind::gap) continue;
        ++gaps;
        cases.insert(*finding.case_);
    }
    if (gaps == 0) {
        const bool is_in_doubt =
            count_of(report.unresolved, [](const Doubt& one) { return one.pass != timed::step; }) > 0;
        return fmt::format("no gap {} {}", is_in_doubt ? "is certain in" : "in", counted(measured, "case"));
    }
    const std::size_t remedied =
        count_of(report.findings, [](const Finding& gap) { return gap.remedy.has_value(); });
    return fmt::format("{} in {}{}", counted(gaps, "gap"),
                       measured == 1 ? "1 case" : fmt::format("{} of {} cases", cases.size(), measured),
                       remedied > 0 ? fmt::format(", {} with a verified remedy", remedied) : "");
}

Phrases verdicts_on(const NoResult& result, const Report& report) {
    Phrases phrases{"nothing was measured" + (result.error ? ": " + *result.error : "")};
    if (!report.complete) phrases.push_back(report.command + " was cut short");
    return phrases;
}

Phrases verdicts_on(const RunResult& run, const Report& report) {
    const std::size_t measured =
        count_of(run.cases, [](const CaseReport& entry) { return !entry.passes.empty(); });
    Phrases phrases{measured == 0 ? "nothing was measured" : gaps_in_words(report, measured)};
    if (!report.unresolved.empty()) {
        phrases.push_back("could not tell for " + counted(report.unresolved.size(), "pass"));
    }
    add_count(count_of(run.cases, [](const CaseReport& entry) { return entry.error.has_value(); }), "case",
              "failed", phrases);
    add_count(count_of(run.cases, [](const CaseReport& entry) { return entry.skipped.has_value(); }), "case",
              "skipped", phrases);
    if (!report.complete) phrases.emplace_back("the run was cut short");
    return phrases;
}

std::string blame_in(const Finding& finding) {
    Phrases confirmed;
    for (const Cause& cause : finding.causes) {
        if (cause.status == Status::confirmed) confirmed.push_back(spaced(cause.cause));
    }
    return confirmed.empty() ? "(no cause confirmed)" : "(cause: " + listed(confirmed) + ")";
}

Phrases verdicts_on(const SoakResult& soak, const Report& report) {
    const TrainingReport& training = soak.training;
    const std::string run = counted(training.steps, "step") + " in " + clock_time(training.seconds);
    const auto bound = report.unresolved.empty() ? soak.series.front().none_above : std::nullopt;
    Phrases phrases{bound ? fmt::format("no drift over {}: {}", run, bound_in_words(*bound))
                          : "no drift is certain over " + run};
    if (const Finding* drift = first_of(FindingKind::drift, report)) {
        phrases = {
            fmt::format("the job became {} slower over {} {}", times(*drift->ratio), run, blame_in(*drift))};
    } else if (soak.series.front().shape == SeriesShape::too_short) {
        phrases = {"a run of " + run + " is too short to judge drift"};
    }
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::memory) {
            phrases.push_back("memory keeps growing " + blame_in(finding));
        }
        if (finding.kind == FindingKind::environment && find_in<seen::Slowdown>(finding.summary) != nullptr) {
            phrases.push_back(
                fmt::format("the machine slowed it {} {}", times(*finding.ratio), blame_in(finding)));
        }
    }
    for (const SeriesReport& series : soak.series) {
        if (series.stalls) phrases.push_back(remarks_on(series).front());
    }
    if (training.nan_step) {
        phrases.push_back(fmt::format("the loss turned NaN at step {}", *training.nan_step));
    }
    if (training.error) phrases.emplace_back("the worker failed");
    if (!report.complete) phrases.emplace_back("the soak was cut short, or is still running");
    return phrases;
}

/// What was timed, and the size that would have shown in it.
std::string no_drift_in(const LogResult& log) {
    constexpr std::size_t most_named = 3;
    Phrases names;
    double bound = 1;
    for (const SeriesReport& series : log.series) {
        if (series.verdict != SeriesVerdict::none || !series.speaks_for_the_job) continue;
        if (!is_one_of("'" + series.name + "'", names)) names.push_back("'" + series.name + "'");
        bound = std::max(bound, *series.none_above);
    }
    if (names.empty()) return "no drift of the job is certain";
    return fmt::format("no drift in {}: {}",
                       names.size() > most_named ? fmt::format("{} series", names.size()) : listed(names),
                       bound_in_words(bound));
}

/// A phrase for each kind of finding, and after them for what was judged and is fine.
Phrases verdicts_on_log(const LogResult& log, const Report& report) {
    Phrases found;
    Phrases rest;
    if (const Finding* drift = first_of(FindingKind::drift, report)) {
        found.push_back("drift: " + in_a_line(*drift));
    } else if (const auto doubt = std::ranges::find(report.unresolved, timed::step, &Doubt::pass);
               doubt != report.unresolved.end()) {
        rest.push_back("could not tell: " + in_words(doubt->summary));
    } else if (!log.series.empty()) {
        rest.push_back(no_drift_in(log));
    }
    const auto has_remarks = [](const SeriesReport& one) {
        return one.speaks_for_the_job && !remarks_on(one).empty();
    };
    if (const auto notable = std::ranges::find_if(log.series, has_remarks);
        found.empty() && notable != log.series.end()) {
        rest.push_back(join(remarks_on(*notable), "; "));
    }
    const auto has_backward = [](const CaseReport& entry) {
        return std::ranges::any_of(entry.passes,
                                   [](const auto& pass) { return pass.second.to_forward.has_value(); });
    };
    if (first_of(FindingKind::gap, report) != nullptr) {
        found.push_back(gaps_in_words(report, log.cases.size()));
    } else if (std::ranges::any_of(log.cases, has_backward)) {
        rest.push_back(gaps_in_words(report, log.cases.size()));
    } else if (!log.cases.empty()) {
        rest.push_back("no backward pass to judge in " + counted(log.cases.size(), "case"));
    }
    for (const Finding& finding : report.findings) {
        if (finding.kind == FindingKind::memory) {
            found.push_back("memory keeps growing: " + in_a_line(finding));
        }
        if (finding.kind != FindingKind::environment) continue;
        // Its claim alone would read as drift.
        const bool is_workload = find_in<seen::MoreWork>(finding.summary) != nullptr;
        (is_workload ? rest : found).push_back(is_workload ? in_words(finding.summary) : in_a_line(finding));
    }
    found.insert(found.end(), rest.begin(), rest.end());
    return found;
}

Phrases verdicts_on(const LogResult& log, const Report& report) {
    Phrases phrases = verdicts_on_log(log, report);
    if (phrases.empty()) {
        phrases.emplace_back(log.input ? "nothing is timed here, and its memory was not seen to keep growing"
                                       : "nothing was read");
    }
    if (!report.complete) phrases.emplace_back("it was cut short");
    return phrases;
}

Phrases verdicts_on(const WatchResult& watched, const Report& report) {
    constexpr std::size_t fewest_samples = 3;
    Phrases phrases = verdicts_on_log(watched.output, report);
    if (watched.samples < fewest_samples) {
        phrases.emplace_back("the job was too short to sample");
    } else if (report.findings.empty()) {
        phrases.emplace_back("nothing wrong was seen in its threads or its memory");
    }
    if (watched.output.series.empty()) phrases.emplace_back("it showed no progress to judge drift by");
    if (!report.complete) phrases.emplace_back("the watch was cut short, or is still running");
    return phrases;
}

Phrases verdicts_on(const DoctorResult& /*result*/, const Report& report) {
    if (report.findings.empty()) return {"this machine is fit to measure on"};
    return {"backlash can measure here", counted(report.findings.size(), "thing") + " to know about"};
}

Phrases verdicts_on(const HistoryResult& result, const Report& report) {
    const HistoryReport& history = result.history;
    if (history.series.empty()) return {"the history holds no timing"};
    std::map<Standing, std::size_t> counts;
    for (const ChangeGroup& group : history.groups) counts[group.status] += group.members.size();
    Phrases phrases{fmt::format("{} in {} series over {}",
                                counts[Standing::open] > 0
                                    ? counted(counts[Standing::open], "open regression")
                                    : "no open regression",
                                history.series.size(), counted(history.commits.size(), "commit"))};
    for (const Standing standing : {Standing::fixed, Standing::accepted}) {
        if (counts[standing] > 0) {
            phrases.push_back(fmt::format("{} {}", counts[standing], name_of(standing)));
        }
    }
    add_count(count_of(report.findings, [](const Finding& one) { return one.kind == FindingKind::gap; }),
              "widening", "of backward against forward", phrases);
    if (!report.unresolved.empty()) {
        phrases.push_back(fmt::format("could not tell for {} series", report.unresolved.size()));
    }
    return phrases;
}

void add_shards(const ShardsReport& shards, Phrases& phrases) {
    constexpr std::size_t most_named = 5;
    Phrases names;
    for (const std::size_t number : shards.missing) {
        names.push_back(fmt::format("{}/{}", number, shards.count));
    }
    if (shards.only) {
        phrases.push_back(fmt::format("this is shard {}/{} alone", *shards.only, shards.count));
    } else if (names.size() > most_named) {
        phrases.push_back(fmt::format("{} of {} shards are missing", names.size(), shards.count));
    } else if (!names.empty()) {
        phrases.push_back(names.size() == 1 ? "shard " + names.front() + " is missing"
                                            : "shards " + listed(names) + " are missing");
    }
}

/// Those reasons that a command's own phrases do not give.
void add_unjudged(const Report& report, Phrases& phrases) {
    using enum Unjudged::Reason;
    const auto* bisected = report.as<BisectResult>();
    const auto* shown = report.as<HistoryResult>();
    const bool tells_only_of_commits =
        (bisected != nullptr && bisected->whole) ||
        (shown != nullptr && (report.shards || !shown->history.series.empty()));
    Phrases reasons;
    for (const Unjudged& one : report.unjudged) {
        if (one.reason == failed && one.case_ && tells_only_of_commits) {
            reasons.push_back(*one.case_ + " failed");
        } else if (tells_only_of_commits || one.reason == mostly_unresolved ||
                   one.reason == probably_slower || one.reason == commit_failed ||
                   one.reason == probably_leaks || (one.reason == too_short && one.case_)) {
            if (bisected == nullptr || one.reason != cut_short) reasons.push_back(in_words(one));
        }
    }
    if (!reasons.empty()) phrases.push_back("could not judge: " + first_few(reasons));
}

}  // namespace

std::string in_a_line(const Finding& finding) {
    std::string text = claim_of(finding);
    if (!finding.where.empty()) text += ", in " + in_words(finding.where.front());
    if (!finding.causes.empty() && finding.causes.front().status == Status::confirmed) {
        text += " " + blame_in(finding);
    }
    return text;
}

std::string headline_of(const Report& report) {
    Phrases phrases =
        std::visit([&](const auto& result) { return verdicts_on(result, report); }, report.result);
    if (report.shards) add_shards(*report.shards, phrases);
    add_unjudged(report, phrases);
    std::string sentence = join(phrases, "; ") + ".";
    if (!sentence.starts_with("backlash")) {
        sentence.front() = std::toupper(sentence.front(), std::locale::classic());
    }
    return sentence;
}

}  // namespace backlash::reports
