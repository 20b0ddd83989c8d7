#pragma once

#include <stdexcept>

namespace backlash::inline base {

/// The user's arguments or files are at fault (exit status 2). The message says what to change.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file that should be text is not.
class BinaryFile : public InputError {
public:
    using InputError::InputError;
};

/// The input was fine but could not be measured (exit status 3).
class MeasurementError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class BuildFailure : public MeasurementError {
public:
    using MeasurementError::MeasurementError;
};

/// A valid case that this library, CPU or amount of memory cannot run. It is skipped, which is no failure.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace backlash::inline base
