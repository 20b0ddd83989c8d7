#include "records/samples/joined_series.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/errors.hpp"

namespace backlash::inline records {
namespace {

void add_new_commits(const HistorySeries& from, HistorySeries& to) {
    const std::set<std::size_t> known(to.commits.begin(), to.commits.end());
    for (std::size_t i = 0; i < from.commits.size(); ++i) {
        if (known.contains(from.commits[i])) continue;
        to.add(from.commits[i], from.ms.at(i), from.impl_names.at(from.impls.at(i)));
        if (!from.links.empty()) to.links.push_back(from.links.at(i));
    }
}

}  // namespace

std::vector<Entry> join_histories(const std::vector<const Record*>& records) {
    if (records.empty()) throw MeasurementError("no shard got to its end");
    const HistoryPlan& plan = *records.front()->first<HistoryPlan>();
    std::vector<Entry> entries{plan};
    std::map<std::tuple<std::string, std::string, std::string, bool>, std::size_t> places;
    for (const Record* record : records) {
        if (!std::ranges::equal(record->first<HistoryPlan>()->commits, plan.commits, {}, &Commit::id,
                                &Commit::id)) {
            throw InputError("the records are not shards of one command: their commits differ");
        }
        for (const HistorySeries* series : record->all<HistorySeries>()) {
            const auto [place, is_new] = places.try_emplace(
                {series->machine, series->case_, series->pass, series->links.empty()}, entries.size());
            if (is_new) entries.emplace_back(HistorySeries{series->machine, series->case_, series->pass});
            try {
                add_new_commits(*series, std::get<HistorySeries>(entries[place->second]));
            } catch (const std::out_of_range&) {
                throw InputError("a record is damaged: the lists of a series differ in length");
            }
        }
    }
    return entries;
}

}  // namespace backlash::inline records
