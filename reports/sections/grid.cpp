#include "reports/sections/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cases/case.hpp"

namespace backlash::reports {
namespace {

Named<std::string> parameters_of(const Case& layer) {
    Named<std::string> parameters{{"kind", name_of(layer.problem.kind)}};
    for (const auto& [key, value] : descriptor_keys(layer.descriptor)) parameters[key] = value;
    if (parameters.size() == 1) parameters["shape"] = layer.descriptor;
    for (const auto& [option, value] : layer.options) parameters[option] = value;
    return parameters;
}

}  // namespace

std::optional<Grid> grid_of(const std::vector<std::string>& ids) {
    std::vector<Named<std::string>> cases;
    for (const std::string& id : ids) {
        const std::optional<Case> layer = try_parse_case(id);
        if (!layer) return std::nullopt;
        cases.push_back(parameters_of(*layer));
        if (cases.back().names() != cases.front().names()) {
            return std::nullopt;
        }
    }
    if (cases.empty()) return std::nullopt;

    // The parameter that changes least often down the table comes first.
    std::vector<std::pair<std::size_t, std::string>> varying;
    std::vector<std::string> common;
    double combinations = 1;
    for (const auto& [name, first_value] : cases.front()) {
        std::set<std::string> distinct;
        std::size_t changes = 0;
        for (std::size_t i = 0; i < cases.size(); ++i) {
            distinct.insert(cases[i].at(name));
            changes += i > 0 && cases[i].at(name) != cases[i - 1].at(name) ? 1 : 0;
        }
        combinations *= static_cast<double>(distinct.size());
        if (changes > 0) varying.emplace_back(changes, name);
        if (changes == 0) common.push_back(fmt::format("{}={}", name, first_value));
    }
    if (varying.size() < 2 || combinations != static_cast<double>(cases.size())) return std::nullopt;
    std::ranges::sort(varying);

    Grid grid{.common = join(common, ", "), .values = {cases.size(), std::vector<std::string>{}}};
    for (const auto& [changes, name] : varying) {
        grid.parameters.push_back(name);
        for (std::size_t i = 0; i < cases.size(); ++i) grid.values[i].push_back(cases[i].at(name));
    }
    return grid;
}

}  // namespace backlash::reports
