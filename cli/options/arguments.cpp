#include "cli/options/arguments.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> tokenise(const std::vector<std::string>& given, const std::vector<Option>& options) {
    po::options_description known;
    for (const Option& option : options) {
        if (option.value.empty()) {
            known.add_options()(option.name.c_str(), "");
        } else if (option.has_optional_value()) {
            known.add_options()(option.name.c_str(), po::value<std::string>()->implicit_value(""), "");
        } else {
            known.add_options()(option.name.c_str(), po::value<std::string>(), "");
        }
    }
    try {
        // No abbreviations: a flag added later would break the scripts that used one.
        const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
        return po::command_line_parser(given).options(known).style(style).run().options;
    } catch (const po::error& error) {
        throw InputError(fmt::format("{}; --help lists the options", error.what()));
    }
}

}  // namespace

std::string Option::flag() const {
    return trimmed("--" + name + " " + value);
}

std::string Option::description() const {
    return usual.empty() ? help : fmt::format("{} (default: {})", help, usual);
}

Arguments::Arguments(const std::vector<std::string>& given, const std::vector<Option>& options) {
    for (const Option& option : options) usual_[option.name] = option.usual;
    const auto last_flag = std::ranges::find(given, "--");
    for (const po::option& token : tokenise({given.begin(), last_flag}, options)) {
        const std::string value = token.value.empty() ? "" : token.value.front();
        const auto option = std::ranges::find(options, token.string_key, &Option::name);
        if (option == options.end()) {
            positional_.push_back(value);
            continue;
        }
        if (has(option->name) && !option->repeatable) {
            throw InputError(fmt::format("--{} is given twice; keep one", option->name));
        }
        if (!option->value.empty() && !option->has_optional_value() &&
            (value.empty() || (value.starts_with("--") && !option->takes_flags()))) {
            throw InputError(fmt::format("--{0} needs a value: --{0} {1}", option->name, option->value));
        }
        values_[option->name].push_back(value);
    }
    if (last_flag != given.end()) positional_.insert(positional_.end(), last_flag + 1, given.end());
}

void Arguments::fall_back_on(const std::string& name, const std::string& value) {
    if (has(name)) return;
    values_[name] = {value};
    fallbacks_.insert(name);
}

std::vector<std::string> Arguments::typed_flags_but(const std::vector<std::string>& left_out) const {
    std::vector<std::string> flags;
    for (const auto& [name, values] : values_) {
        if (!is_typed(name) || is_one_of(name, left_out)) continue;
        for (const std::string& value : values) {
            flags.push_back(fmt::format("--{}{}{}", name, value.empty() ? "" : "=", value));
        }
    }
    return flags;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& name) const {
    if (has(name)) return values_.at(name).front();
    return usual_.value_or(name, "");
}

std::optional<double> Arguments::duration_ms(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    static const Named<double> units{{"ms", 1},   {"", 1e3},     {"s", 1e3},
                                     {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}};
    const std::string given = text(name);
    const std::size_t unit_start = given.find_last_of("0123456789.") + 1;
    const auto count = to_number(given.substr(0, unit_start));
    const double* unit = units.find(given.substr(unit_start));
    if (!count || *count <= 0 || unit == nullptr) {
        throw InputError(
            fmt::format("--{} takes a time such as 500ms, 30s, 10m or 2h, not '{}'", name, given));
    }
    return *count * *unit;
}

std::optional<std::int64_t> Arguments::count(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const auto value = to_integer(text(name));
    if (value > 0) return value;
    throw InputError(fmt::format("--{} takes a whole number above 0, not '{}'", name, text(name)));
}

std::optional<double> Arguments::amount(const std::string& name) const {
    constexpr double most = 1e9;
    if (!has(name)) return std::nullopt;
    const auto value = to_number(text(name));
    if (value > 0 && value <= most) return value;
    throw InputError(
        fmt::format("--{} takes a number above 0 and up to {:g}, not '{}'", name, most, text(name)));
}

std::optional<double> Arguments::factor(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const std::string given = text(name);
    const auto value = to_number(given.ends_with('x') ? given.substr(0, given.size() - 1) : given);
    if (!value || *value <= 1) {
        throw InputError(
            fmt::format("--{} takes a factor above 1, such as 3 or 2.5x, not '{}'", name, given));
    }
    return value;
}

std::optional<double> Arguments::share(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const std::string given = text(name);
    const auto value = given.ends_with('%') ? to_number(given.substr(0, given.size() - 1)) : std::nullopt;
    if (!value || *value <= 0 || *value >= 100) {
        throw InputError(fmt::format(
            "--{} takes a percentage below 100 with its sign, such as 2% or 0.5%, not '{}'", name, given));
    }
    return *value / 100;
}

std::optional<std::string> Arguments::choice(const std::string& name,
                                             const std::vector<std::string>& choices) const {
    if (!has(name)) return std::nullopt;
    if (!is_one_of(text(name), choices)) {
        throw InputError(fmt::format("--{} cannot be '{}'; use {}", name, text(name), either(choices)));
    }
    return text(name);
}

}  // namespace backlash::cli
