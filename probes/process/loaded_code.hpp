#pragma once

// What code this process has really loaded, whatever was asked for.

#include <optional>
#include <string>
#include <vector>

namespace backlash::probes {

struct LoadedObject {
    std::string path;  // with links resolved
    std::optional<std::string> build_id;
};

/// The shared objects whose file name starts with one of the prefixes.
std::vector<LoadedObject> loaded_objects(const std::vector<std::string>& prefixes);

/// Whether a function whose first parameter is an int was compiled with optimisation. Libraries do not say,
/// and may be stripped, but unoptimised code starts by storing its parameter on the stack.
bool is_optimised(const void* function);

}  // namespace backlash::probes
