#pragma once

// Takes secrets, home folders and host names out of what is stored or shown. Masking twice changes nothing.
// A secret that is once seen under its name is from then on masked wherever it appears, and so are those in
// this process's environment.

#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"

namespace backlash::inline base {

/// Each masks what the one before it does, and more.
enum class TextKind {
    name,  // of a case or a series, by which it is found again: only what can be nothing but a secret
    path,  // or other text that is typed again: also values with a secret's name, and home folders
    prose  // also this machine's name
};

std::string masked(std::string_view text, TextKind kind = TextKind::prose);

/// Also the value after an option such as --password, and variables that are not known to bear on speed.
std::vector<std::string> masked_arguments(std::vector<std::string> arguments, TextKind kind);

/// Those of two sides. Values that differ get masks that differ.
void mask_variables(Named<std::string>& base, Named<std::string>& changed);

/// So that the secrets among them are masked even where they stand alone.
void learn_secrets(const std::vector<std::string>& arguments);

/// The same for a host on every machine and in every release.
std::string host_alias(const std::string& host);

/// Masked arguments as a command to paste: the shell fills in the home folder and masked variables, and stops
/// at one that is not set.
std::string line_to_paste(const std::vector<std::string>& arguments);

}  // namespace backlash::inline base
