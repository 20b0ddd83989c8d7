#include "cli/options/arguments.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/errors.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"

namespace backlash::cli {
namespace {

namespace po = boost::program_options;

using Values = std::vector<std::string>;

struct NumberWithUnit {
    const char* wanted = "";
    Named<double> units;  // what each multiplies by
    double above = 0;
    double most = HUGE_VAL;

    double parse(const std::string& name, const std::string& text) const {
        const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
        const auto number = to_number(text.substr(0, unit_start));
        const double* unit = units.find(text.substr(unit_start));
        if (number > above && number <= most && unit != nullptr) return *number * *unit;
        throw InputError("{} takes {}, not '{}'", name, wanted, text);
    }
};

const Named<NumberWithUnit> numbers_by_placeholder{
    {"TIME",
     {"a time such as 500ms, 30s, 10m or 2h",
      {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}}}},
    {"PERCENT",
     {"a percentage below 100 with its sign, such as 2% or 0.5%", {{"%", 1}}, 0, std::nextafter(100, 0)}},
    {"FACTOR", {"a factor above 1, such as 3 or 2.5x", {{"", 1}, {"x", 1}}, 1}},
    {"NUMBER", {"a number above 0 and up to 1e+09", {{"", 1}}, 0, 1e9}}};

void check_value(const Option& option, const std::string& value) {
    if (option.needs_value() && (value.empty() || (value.starts_with("--") && !option.takes_flags()))) {
        throw InputError("--{0} needs a value: --{0} {1}", option.name, option.value);
    }
    if (const auto* number = numbers_by_placeholder.find(option.value)) {
        number->parse("--" + option.name, value);
    }
}

po::value_semantic* typed_value(const Option& option, const std::function<void(const Values&)>& take) {
    if (option.repeatable) return po::value<Values>()->notifier(take);
    auto* single = po::value<std::string>()->notifier([take](const std::string& value) { take({value}); });
    if (option.value.empty()) single->zero_tokens();
    return option.needs_value() ? single : single->implicit_value("");
}

}  // namespace

double parse_duration_ms(const std::string& name, const std::string& text) {
    return numbers_by_placeholder.at("TIME").parse(name, text);
}

double parse_share(const std::string& name, const std::string& text) {
    return numbers_by_placeholder.at("PERCENT").parse(name, text) / 100;
}

std::string Option::flag() const {
    return trimmed("--" + name + " " + value);
}

std::string Option::description() const {
    return usual.empty() ? help : fmt::format("{} (default: {})", help, usual);
}

Arguments::Arguments(const std::vector<std::string>& given, const std::vector<Option>& options) {
    learn_secrets(given);
    po::options_description known;
    for (const Option& option : options) {
        usual_[option.name] = option.usual;
        const auto take = [this, &option](const Values& values) {
            for (const std::string& value : values) check_value(option, value);
            values_[option.name] = values;
        };
        known.add_options()(option.name.c_str(), typed_value(option, take));
    }
    // No abbreviations: a flag added later would break the scripts that used one.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const auto last_flag = std::ranges::find(given, "--");
    try {
        const auto parsed =
            po::command_line_parser(Values(given.begin(), last_flag)).options(known).style(style).run();
        positional_ = po::collect_unrecognized(parsed.options, po::include_positional);
        for (const Option& option : options) {
            if (!option.repeatable &&
                std::ranges::count(parsed.options, option.name, &po::option::string_key) > 1) {
                throw InputError("--" + option.name + " is given twice; keep one");
            }
        }
        po::variables_map flags;
        po::store(parsed, flags);
        po::notify(flags);
    } catch (const po::error& error) {
        throw InputError("{}; --help lists the options", error.what());
    }
    before_dashes_ = positional_.size();
    if (last_flag != given.end()) positional_.insert(positional_.end(), last_flag + 1, given.end());
}

Arguments Arguments::with_command_apart() const {
    Arguments apart = *this;
    apart.command_.assign(positional_.begin() + static_cast<std::ptrdiff_t>(before_dashes_),
                          positional_.end());
    apart.positional_.resize(before_dashes_);
    return apart;
}

void Arguments::fall_back_on(const std::string& name, const std::string& value) {
    if (has(name)) return;
    learn_secrets({"--" + name, value});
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
    return has(name) ? std::optional(parse_duration_ms("--" + name, text(name))) : std::nullopt;
}

std::optional<double> Arguments::share(const std::string& name) const {
    return has(name) ? std::optional(parse_share("--" + name, text(name))) : std::nullopt;
}

std::optional<std::int64_t> Arguments::count(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    const auto value = to_integer(text(name));
    if (value > 0) return value;
    throw InputError("--{} takes a whole number above 0, not '{}'", name, text(name));
}

std::optional<double> Arguments::amount(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    return numbers_by_placeholder.at("NUMBER").parse("--" + name, text(name));
}

std::optional<double> Arguments::factor(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    return numbers_by_placeholder.at("FACTOR").parse("--" + name, text(name));
}

std::optional<std::string> Arguments::choice(const std::string& name,
                                             const std::vector<std::string>& choices) const {
    if (!has(name)) return std::nullopt;
    if (!is_one_of(text(name), choices)) {
        throw InputError("--{} cannot be '{}'; use {}", name, text(name), either(choices));
    }
    return text(name);
}

}  // namespace backlash::cli
