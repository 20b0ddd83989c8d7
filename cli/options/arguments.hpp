#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "base/names.hpp"

namespace backlash::cli {

struct Option {
    std::string name;
    std::string value;  // its placeholder in the help; empty for a switch
    std::string help;
    bool repeatable = false;
    std::string usual;                 // what `text` gives without the flag
    std::vector<std::string> choices;  // for the shell to offer, where `value` does not list them

    bool needs_value() const { return !value.empty() && !value.starts_with('['); }
    bool takes_flags() const { return value == "OPTIONS"; }
    /// "--output FILE"
    std::string flag() const;
    /// The help, with the default.
    std::string description() const;
};

// These throw InputError, which gives the name of the flag or key and says what it takes.

/// From "30s", "500ms", "10m" or "2h"; a bare number is seconds.
double parse_duration_ms(const std::string& name, const std::string& text);
/// From "2%"; a bare number is refused, since 0.5 could be either.
double parse_share(const std::string& name, const std::string& text);

/// A command's arguments. The typed readers throw InputError, naming the flag and what it takes.
class Arguments {
public:
    /// Throws InputError for a flag that is unknown, repeated or lacks its value, and for a TIME, PERCENT,
    /// FACTOR or NUMBER that is none.
    Arguments(const std::vector<std::string>& given, const std::vector<Option>& options);

    const std::vector<std::string>& positional() const { return positional_; }
    /// Takes what follows `--` out of those.
    Arguments with_command_apart() const;
    const std::vector<std::string>& command() const { return command_; }

    bool has(const std::string& name) const { return values_.contains(name); }
    bool is_typed(const std::string& name) const { return has(name) && !fallbacks_.contains(name); }

    /// As if the flag had been given, unless it was.
    void fall_back_on(const std::string& name, const std::string& value);

    /// As they could be typed again.
    std::vector<std::string> typed_flags_but(const std::vector<std::string>& left_out) const;

    std::vector<std::string> all(const std::string& name) const;
    /// Without the flag, the option's usual value.
    std::string text(const std::string& name) const;
    std::optional<double> duration_ms(const std::string& name) const;
    std::optional<double> share(const std::string& name) const;
    /// A whole number, and any number; both above 0.
    std::optional<std::int64_t> count(const std::string& name) const;
    std::optional<double> amount(const std::string& name) const;
    /// From "3" or "3x"; above 1.
    std::optional<double> factor(const std::string& name) const;
    std::optional<std::string> choice(const std::string& name, const std::vector<std::string>& choices) const;

    template <Spelled Enum>
    std::optional<Enum> choice(const std::string& name) const {
        return from_name<Enum>(choice(name, names_of<Enum>()).value_or(""));
    }

private:
    std::vector<std::string> positional_;
    std::size_t before_dashes_ = 0;
    std::vector<std::string> command_;
    Named<std::vector<std::string>> values_;
    Named<std::string> usual_;
    std::set<std::string> fallbacks_;
};

}  // namespace backlash::cli
