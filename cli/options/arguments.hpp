#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::cli {

struct Option {
    std::string name;
    std::string value;  // its placeholder in the help; empty for a switch
    std::string help;
    bool repeatable = false;
    std::string usual;                 // what `text` gives without the flag
    std::vector<std::string> choices;  // for the shell to offer, where `value` does not list them

    bool has_optional_value() const { return value.starts_with('['); }
    bool takes_flags() const { return value == "OPTIONS"; }
    /// "--output FILE"
    std::string flag() const;
    /// The help, with the default.
    std::string description() const;
};

/// A command's arguments. The typed readers throw InputError, naming the flag and what it takes.
class Arguments {
public:
    /// Throws InputError for a flag that is unknown, repeated or lacks its value.
    Arguments(const std::vector<std::string>& given, const std::vector<Option>& options);

    const std::vector<std::string>& positional() const { return positional_; }
    bool has(const std::string& name) const { return values_.contains(name); }
    bool is_typed(const std::string& name) const { return has(name) && !fallbacks_.contains(name); }

    /// As if the flag had been given, unless it was.
    void fall_back_on(const std::string& name, const std::string& value);

    /// As they could be typed again.
    std::vector<std::string> typed_flags_but(const std::vector<std::string>& left_out) const;

    std::vector<std::string> all(const std::string& name) const;
    /// Without the flag, the option's usual value.
    std::string text(const std::string& name) const;
    /// From "30s", "500ms", "10m" or "2h"; a bare number is seconds.
    std::optional<double> duration_ms(const std::string& name) const;
    /// A whole number, and any number; both above 0.
    std::optional<std::int64_t> count(const std::string& name) const;
    std::optional<double> amount(const std::string& name) const;
    /// From "3" or "3x"; above 1.
    std::optional<double> factor(const std::string& name) const;
    /// From "2%"; a bare number is refused, since 0.5 could be either.
    std::optional<double> share(const std::string& name) const;
    std::optional<std::string> choice(const std::string& name, const std::vector<std::string>& choices) const;

private:
    std::vector<std::string> positional_;
    Named<std::vector<std::string>> values_;
    Named<std::string> usual_;
    std::set<std::string> fallbacks_;
};

}  // namespace backlash::cli
