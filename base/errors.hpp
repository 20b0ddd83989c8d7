#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace backlash::inline base {

/// Takes a message, or a format and its arguments.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    template <class First, class... Rest>
    Error(fmt::format_string<const First&, const Rest&...> format, const First& first, const Rest&... rest)
        : std::runtime_error(fmt::format(format, first, rest...)) {}
};

/// The user's arguments or files are at fault (exit status 2). The message says what to change.
class InputError : public Error {
public:
    using Error::Error;
};

/// A file that should be text is not.
class BinaryFile : public InputError {
public:
    using InputError::InputError;
};

/// The input was fine but could not be measured (exit status 3).
class MeasurementError : public Error {
public:
    using Error::Error;
};

class BuildFailure : public MeasurementError {
public:
    using MeasurementError::MeasurementError;
};

/// A valid case that this library, CPU or amount of memory cannot run. It is skipped, which is no failure.
class Unsupported : public Error {
public:
    using Error::Error;
};

}  // namespace backlash::inline base
