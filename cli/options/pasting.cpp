#include "cli/options/pasting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "readers/suites/benchdnn_batch.hpp"
#include "readers/suites/suite_tokens.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::cli {
namespace {

const Option* own_option(const std::string& word, const std::vector<Option>& options, bool is_in_command) {
    if (!word.starts_with("--") || (is_in_command && word.starts_with("--batch="))) return nullptr;
    const auto found = std::ranges::find(options, word.substr(2, word.find('=') - 2), &Option::name);
    return found != options.end() ? &*found : nullptr;
}

}  // namespace

std::vector<std::string> with_pasted_command_joined(std::vector<std::string> given,
                                                    const std::vector<Option>& options) {
    const auto has = [&](const char* name) { return std::ranges::count(options, name, &Option::name) > 0; };
    if (!has("suite")) return given;
    // Where commands can be compared, what follows -- is one.
    const auto end = has("prepare") ? std::ranges::find(given, "--") : given.end();
    const bool has_driver = std::any_of(given.begin(), end, readers::is_driver_flag);
    std::vector<std::string> ours;
    std::optional<std::size_t> command;
    for (auto word = given.begin(); word != end; ++word) {
        if (const Option* option = own_option(*word, options, command.has_value())) {
            ours.push_back(*word);
            if (option->needs_value() && !contains(*word, "=") && word + 1 != end) ours.push_back(*++word);
        } else if (command) {
            ours[*command] += " " + *word;
        } else if (word->starts_with("--") && *word != "--" && (has_driver || words(*word).size() > 1)) {
            if (!ours.empty() && readers::names_benchdnn(ours.back())) {
                ours.back() += " " + *word;
            } else {
                ours.push_back("benchdnn " + *word);
            }
            if (has_driver) command = ours.size() - 1;
        } else if (!has_driver || !word->starts_with("-v")) {
            ours.push_back(*word);
        }
    }
    ours.insert(ours.end(), end, given.end());
    return ours;
}

const std::string& cases_on_standard_input() {
    static const std::string text = readers::read_text("-") + "\n";
    return text;
}

bool has_cases_on_standard_input() {
    std::error_code ignored;
    const auto type = std::filesystem::status("/dev/stdin", ignored).type();
    return (type == std::filesystem::file_type::fifo || type == std::filesystem::file_type::regular) &&
           !words(cases_on_standard_input()).empty();
}

}  // namespace backlash::cli
