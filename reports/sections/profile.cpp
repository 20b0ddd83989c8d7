#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/masking.hpp"
#include "reports/sections/sections.hpp"
#include "reports/wording/words.hpp"

namespace backlash::reports {
namespace {

constexpr std::size_t most_rows_of_a_profile = 12;

template <class Item>
std::span<const Item> first_rows(const std::vector<Item>& items, std::size_t most = most_rows_of_a_profile) {
    return std::span(items).first(std::min(items.size(), most));
}

Table table_of_ranks(const ProfileReport& profile) {
    Table table{"", {{"steps", true}, {"step ms", true}}, {{}}};
    for (const std::string& phase : profile.ranks.front().phase_shares.names()) {
        table.columns.push_back({phase, true});
    }
    if (profile.ranks.size() > 1) table.columns.insert(table.columns.begin(), {"rank", true});
    for (const RankProfile& rank : profile.ranks) {
        Row& row =
            table.groups.front().rows.emplace_back(Row{{std::to_string(rank.steps), figure(rank.step_ms)}});
        for (const std::string& phase : profile.ranks.front().phase_shares.names()) {
            row.cells.push_back(percent(rank.phase_shares.value_or(phase, 0)));
        }
        if (profile.ranks.size() > 1) row.cells.insert(row.cells.begin(), std::to_string(rank.rank));
    }
    return table;
}

std::string cost_in_words(const Place& cost, bool is_of_step) {
    const std::string share = percent(cost.share) + (is_of_step ? " of the step" : " of the busy time");
    if (cost.function) return fmt::format("{} takes {}", in_words(cost), share);
    if (cost.layer) return fmt::format("the {} layers take {}, forward and backward", *cost.layer, share);
    return fmt::format(
        "{} takes {}",
        pick(*cost.phase, {"loading data", "the forward pass", "the backward pass", "the optimiser"}), share);
}

Facts facts_of_step(const ProfileReport& profile) {
    std::vector<Fact> facts;
    for (const Place& cost : profile.costs) {
        facts.push_back(
            {facts.empty() ? "costs" : "", cost_in_words(cost, profile.phase_shares.has_value())});
    }
    if (profile.gflops) {
        facts.push_back(
            {"speed",
             fmt::format("{} GFLOP/s{}, counting convolutions and dense, recurrent and attention modules",
                         figure(*profile.gflops),
                         profile.peak_share
                             ? ", or " + percent(*profile.peak_share) + " of this machine's limit"
                             : "")});
    }
    if (profile.epoch_seconds) facts.push_back({"epoch", "about " + clock_time(*profile.epoch_seconds)});
    if (profile.evaluation_share) {
        facts.push_back({"left out", "steps with an evaluation, which took " +
                                         percent(*profile.evaluation_share) + " of the time"});
    }
    return {facts};
}

Table table_of_lines(const ProfileReport& profile) {
    constexpr double least_share = 0.005;
    Table table{"", {{"share", true}, {"line"}, {"mostly in"}}, {{}}};
    if (!profile.phase_shares) table.columns.pop_back();
    for (const Place& line : first_rows(profile.lines)) {
        if (line.share < least_share) break;
        Row& row = table.groups.front().rows.emplace_back(Row{{percent(line.share), in_words(line)}});
        if (profile.phase_shares) row.cells.push_back(line.phase ? name_of(*line.phase) : "");
    }
    return table;
}

std::string shape_in_words(const TensorShapes& shapes) {
    std::vector<std::string> sizes;
    for (const std::int64_t size : shapes.empty() ? std::vector<std::int64_t>{} : shapes.front()) {
        sizes.push_back(std::to_string(size));
    }
    return join(sizes, "x");
}

Table table_of_layers(const ProfileReport& profile) {
    constexpr std::size_t longest_kernel = 26;
    Table table{
        "",
        {{"share", true}, {"layer"}, {"type"}, {"input"}, {"fwd ms", true}, {"bwd ms", true}, {"kernel"}},
        {{}}};
    for (const LayerProfile& layer : first_rows(profile.layers)) {
        table.groups.front().rows.push_back(
            {{percent(layer.share), layer.name, layer.type, shape_in_words(layer.inputs),
              figure(layer.forward_ms), layer.backward_ms ? figure(*layer.backward_ms) : "-",
              shortened(layer.impl.value_or(""), longest_kernel)}});
    }
    return table;
}

Chart chart_of_layers(const ProfileReport& profile) {
    constexpr std::size_t most_drawn = 20;
    BarGroup group;
    for (const LayerProfile& layer : first_rows(profile.layers, most_drawn)) {
        group.bars.push_back({.label = layer.name + ", forward",
                              .text = duration(layer.forward_ms),
                              .value = layer.forward_ms,
                              .tone = Tone::quiet});
        if (layer.backward_ms) {
            group.bars.push_back(
                {layer.name + ", backward", duration(*layer.backward_ms), *layer.backward_ms});
        }
    }
    return {"Forward against backward, by layer", Bars{{"ms in a step"}, {group}}};
}

Table table_of_functions(const ProfileReport& profile) {
    Table table{"", {{"self", true}, {"total", true}, {"function"}}, {{}}};
    for (const FunctionProfile& one : first_rows(profile.functions)) {
        if (one.self_share == 0) break;
        table.groups.front().rows.push_back(
            {{percent(one.self_share), percent(one.total_share),
              in_words(Place{.function = one.function, .file = one.file, .line = one.line})}});
    }
    return table;
}

Facts facts_of_job(const ProfileReport& profile) {
    constexpr std::size_t most_files = 8;
    std::vector<Fact> facts{
        {"command", line_to_paste(profile.command), Style::command},
        {"sampled",
         fmt::format("for {} by {}: {}{}", clock_time(profile.seconds),
                     pick(profile.sampler, {"the probe", "perf events"}),
                     counted(profile.samples, "busy sample"),
                     profile.named_share ? ", " + percent(*profile.named_share) + " with a name" : "")}};
    if (profile.idle_share > 0) {
        facts.push_back(
            {"idle", percent(*profile.idle_share) + " of the threads' time, at OpenMP's barriers"});
    }
    if (profile.isolation <= Isolation::files) {
        std::vector<std::string> files(
            profile.discarded.begin(),
            profile.discarded.begin() + std::ssize(first_rows(profile.discarded, most_files)));
        if (const std::int64_t more = profile.discarded_files - std::ssize(files); more > 0) {
            files.push_back(fmt::format("{} more", more));
        }
        facts.push_back({"thrown away", files.empty() ? "nothing; it wrote no file" : listed(files)});
    }
    for (const Observation& lack : profile.missing) {
        facts.push_back({&lack == &profile.missing.front() ? "missing" : "", in_words({lack})});
    }
    return {facts};
}

}  // namespace

void add_step(const ProfileReport& profile, Blocks& blocks) {
    if (profile.error) blocks.emplace_back(failure_callout("", *profile.error));
    if (profile.phase_shares || profile.ranks.size() > 1) blocks.emplace_back(table_of_ranks(profile));
    if (const Facts facts = facts_of_step(profile); !facts.facts.empty()) blocks.emplace_back(facts);
}

void add_profile(const ProfileReport& profile, Blocks& blocks) {
    const auto add = [&](const char* heading, Table table) {
        if (table.groups.front().rows.empty()) return;
        blocks.emplace_back(Heading{heading});
        blocks.emplace_back(std::move(table));
    };
    add("Your dearest lines, by the main thread's time", table_of_lines(profile));
    add("The dearest layers, without those that they call", table_of_layers(profile));
    if (!profile.layers.empty()) blocks.emplace_back(chart_of_layers(profile));
    add("The dearest functions, by the busy time of all threads", table_of_functions(profile));
    if (!profile.stacks.empty()) {
        blocks.emplace_back(Chart{"Where the threads were", flames_of(profile.stacks)});
    }
    blocks.emplace_back(Heading{"The job"});
    blocks.emplace_back(facts_of_job(profile));
}

}  // namespace backlash::reports
