#include "records/results/place.hpp"

#include <vector>

#include "base/text.hpp"

namespace backlash::inline records {

std::string brief_name(std::string_view function) {
    if (!contains(function, "::")) return std::string(function);
    std::vector<std::string> levels(1);  // the name so far, within each open bracket
    for (std::size_t at = 0; at < function.size(); ++at) {
        const std::string_view rest = function.substr(at);
        std::string& name = levels.back();
        if (rest.starts_with("{lambda")) return name + "{lambda}";
        if (levels.size() == 1 && name.ends_with("::operator")) {
            const std::string_view symbol = rest.substr(0, rest.find_first_not_of("!%&()*+,-/<=>[]^|~"));
            const bool opens_template =
                symbol.size() < rest.size() && rest[symbol.size()] != ' ' && symbol.ends_with('<');
            return name.append(symbol.empty() ? rest
                                              : symbol.substr(0, symbol.size() - (opens_template ? 1 : 0)));
        }
        if (constexpr std::string_view anonymous = "(anonymous namespace)::"; rest.starts_with(anonymous)) {
            at += anonymous.size() - 1;
        } else if (constexpr std::string_view constant = " const"; rest.starts_with(constant)) {
            at += constant.size() - 1;
        } else if (contains("<(", rest.substr(0, 1))) {
            levels.emplace_back();
        } else if (contains(">)", rest.substr(0, 1)) && levels.size() > 1) {
            levels.pop_back();
        } else if (rest.front() == ' ') {
            name.clear();
        } else {
            name += rest.front();
        }
    }
    return levels.front();
}

}  // namespace backlash::inline records
