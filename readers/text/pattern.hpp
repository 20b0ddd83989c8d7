#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace backlash::readers {

/// A regular expression as Perl and Python write them, and its last match. It matches bytes.
class Pattern {
public:
    enum class Letters { as_written, in_any_case };

    /// Throws InputError, with the position, if it is malformed.
    explicit Pattern(const std::string& expression, Letters letters = Letters::as_written);

    /// Throws InputError if the search would take too long.
    bool find_in(std::string_view text);

    /// With `replacement`, in which $1 is the first group, in place of every match.
    std::string replaced_in(std::string_view text, std::string_view replacement) const;

    /// The name of each group from the first on; empty for one that has none.
    const std::vector<std::string>& group_names() const { return names_; }

    /// A part of the text that was searched. Empty if the group took no part, or there is no such group.
    std::string_view group(std::size_t number) const;
    std::string_view group(std::string_view name) const;

private:
    std::unique_ptr<pcre2_real_code_8, void (*)(pcre2_real_code_8*)> code_;
    std::unique_ptr<pcre2_real_match_data_8, void (*)(pcre2_real_match_data_8*)> match_;
    std::vector<std::string> names_;
    std::string_view text_;
};

}  // namespace backlash::readers
