#include "readers/text/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"

namespace backlash::readers {
namespace {

std::string pcre_message(int error) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(error, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

PCRE2_SPTR code_units(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.data());
}

void check_search(int result) {
    if (result < PCRE2_ERROR_NOMATCH) {
        throw InputError("a line is too hard for the regular expression: " + pcre_message(result));
    }
}

pcre2_code* compile(const std::string& expression, std::uint32_t options) {
    int error = 0;
    PCRE2_SIZE position = 0;
    pcre2_code* code =
        pcre2_compile(code_units(expression), expression.size(), options, &error, &position, nullptr);
    if (code == nullptr) {
        throw InputError("'{}' is no regular expression: {}, at character {}", expression,
                         pcre_message(error), position);
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);  // where that is not allowed, matching is only slower
    return code;
}

template <class Value>
Value info_of(const pcre2_code* code, std::uint32_t what) {
    Value value{};
    pcre2_pattern_info(code, what, &value);
    return value;
}

}  // namespace

Pattern::Pattern(const std::string& expression, Letters letters)
    : code_(compile(expression, letters == Letters::in_any_case ? PCRE2_CASELESS : 0), pcre2_code_free),
      match_(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free),
      names_(info_of<std::uint32_t>(code_.get(), PCRE2_INFO_CAPTURECOUNT)) {
    // Each entry is a group's number in two bytes, and then its name.
    const auto* entry = info_of<PCRE2_SPTR>(code_.get(), PCRE2_INFO_NAMETABLE);
    for (auto left = info_of<std::uint32_t>(code_.get(), PCRE2_INFO_NAMECOUNT); left > 0; --left) {
        names_.at(entry[0] * 256U + entry[1] - 1) = reinterpret_cast<const char*>(entry + 2);
        entry += info_of<std::uint32_t>(code_.get(), PCRE2_INFO_NAMEENTRYSIZE);
    }
}

bool Pattern::find_in(std::string_view text) {
    if (text.empty()) return false;
    text_ = text;
    const int result = pcre2_match(code_.get(), code_units(text), text.size(), 0, 0, match_.get(), nullptr);
    check_search(result);
    return result >= 0;
}

std::string Pattern::replaced_in(std::string_view text, std::string_view replacement) const {
    std::string replaced;
    int result = PCRE2_ERROR_NOMEMORY;
    // A call that lacks room says how much it needs.
    PCRE2_SIZE length = text.size() + 1;
    for (int attempt = 0; attempt < 2 && result == PCRE2_ERROR_NOMEMORY; ++attempt) {
        replaced.resize(length);
        result = pcre2_substitute(code_.get(), code_units(text), text.size(), 0,
                                  PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH, nullptr,
                                  nullptr, code_units(replacement), replacement.size(),
                                  reinterpret_cast<PCRE2_UCHAR*>(replaced.data()), &length);
    }
    check_search(result);
    replaced.resize(length);
    return replaced;
}

std::string_view Pattern::group(std::size_t number) const {
    if (number > names_.size()) return {};
    const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match_.get()) + 2 * number;
    return ends[0] == PCRE2_UNSET ? std::string_view() : text_.substr(ends[0], ends[1] - ends[0]);
}

std::string_view Pattern::group(std::string_view name) const {
    return group(static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin()) +
                 1);
}

}  // namespace backlash::readers
