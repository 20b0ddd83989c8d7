#pragma once

// What a secret looks like, by its name or by its shape.

#include <string>
#include <string_view>

namespace backlash::inline base {

inline constexpr std::string_view mask = "***";
inline constexpr const char* variable_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// Letters, digits, - and _.
bool is_in_word(char character);

/// By the name of its option, variable or key, as `hf-token` is and `max_tokens` and `ms_per_token=3` are
/// not.
bool is_secret(std::string_view name, std::string_view value);

/// For a variable's name.
bool bears_on_speed(std::string_view name);

/// The length of the shell word or quoted value that the text starts with.
std::size_t value_length(std::string_view text, std::string_view ends);

/// Without URLs' user information and queries, well-known tokens and private keys.
std::string without_shaped_secrets(std::string_view text);

/// Without the values in `password=X`, `"api_key": "X"`, `--token X` and `Authorization: Bearer X`.
std::string without_named_secrets(std::string_view text);

}  // namespace backlash::inline base
