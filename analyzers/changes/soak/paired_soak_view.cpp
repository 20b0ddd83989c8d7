#include "analyzers/changes/soak/paired_soak_view.hpp"

namespace backlash::analyzers {

PairedSoakView::PairedSoakView(const PairedSoakPlan& of, const std::vector<PairedStretch>& all,
                               const std::vector<PairedTrial>& experiments)
    : plan(&of) {
    for (const PairedStretch& stretch : all) stretches.push_back(&stretch);
    for (const PairedTrial& trial : experiments) trials.push_back(&trial);
}

PairedSoakView PairedSoakView::until(double last_second) const {
    PairedSoakView shorter = *this;
    std::erase_if(shorter.stretches,
                  [&](const PairedStretch* one) { return one->new_.seconds > last_second; });
    return shorter;
}

SoakedJob PairedSoakView::job_of(Whose side, std::size_t cpus) const {
    std::vector<const TrainingSample*> own;
    own.reserve(stretches.size());
    for (const PairedStretch* stretch : stretches) {
        own.push_back(side == Whose::base ? &stretch->base : &stretch->new_);
    }
    Outcomes outcomes{side == Whose::base ? plan->base : plan->new_};
    for (const PairedTrial* one : trials) {
        if (one->side == side && one->trial) outcomes.trials.push_back(&*one->trial);
        if (one->side == side && one->release) outcomes.release = &*one->release;
    }
    return {std::move(own), std::move(outcomes), cpus};
}

std::map<std::size_t, PairedSoakView> paired_soaks_in(const Record& record) {
    std::map<std::size_t, PairedSoakView> soaks;
    for (const Entry& entry : record.entries) {
        if (const auto* plan = std::get_if<PairedSoakPlan>(&entry)) {
            soaks.insert_or_assign(plan->index, PairedSoakView(*plan));
        } else if (const auto* stretch = std::get_if<PairedStretch>(&entry)) {
            soaks.at(stretch->index).stretches.push_back(stretch);
        } else if (const auto* trial = std::get_if<PairedTrial>(&entry)) {
            soaks.at(trial->index).trials.push_back(trial);
        }
    }
    std::erase_if(soaks, [](const auto& item) { return item.second.stretches.empty(); });
    return soaks;
}

}  // namespace backlash::analyzers
