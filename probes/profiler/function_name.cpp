#include "probes/profiler/function_name.hpp"

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace backlash::probes {
namespace {

std::string without_parameters(std::string_view name) {
    int depth = 0;
    for (std::size_t at = name.rfind(')'); at < name.size(); --at) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth > 0) continue;
        name = name.substr(0, at);
        break;
    }
    if (name.starts_with("void ")) name.remove_prefix(name.find(' ') + 1);
    return std::string(name);
}

/// GCC's demangler gives up on lambdas in nested templates, and PyTorch's kernels are such.
std::string home_of_lambda(std::string_view mangled) {
    const std::size_t lambda = mangled.find("Ul");
    const std::size_t home = mangled.rfind("ZN", lambda);
    if (lambda == std::string_view::npos || home == std::string_view::npos) return std::string(mangled);
    std::string_view rest = mangled.substr(home + 2);
    if (rest.starts_with('S')) {
        rest.remove_prefix(rest.find_first_of("_t") + 1);  // a scope that was named before
    }
    std::string name;
    for (std::size_t length = 0;;) {
        const auto [start, error] = std::from_chars(rest.begin(), rest.end(), length);
        rest = {start, rest.end()};
        if (error != std::errc() || length > rest.size()) return name + "{lambda}";
        if (!rest.starts_with("_GLOBAL__N")) name.append(rest.substr(0, length)).append("::");
        rest.remove_prefix(length);
    }
}

}  // namespace

std::string function_name(std::string_view symbol) {
    constexpr std::size_t longest = 300;
    if (!symbol.starts_with("_Z")) return std::string(symbol.substr(0, symbol.find('@')));
    // Without its version, and the compiler's .cold or .isra.0.
    const std::string mangled(symbol.substr(0, symbol.find_first_of("@.")));
    const std::string demangled = boost::core::demangle(mangled.c_str());
    return shortened(demangled == mangled ? home_of_lambda(mangled) : without_parameters(demangled), longest);
}

}  // namespace backlash::probes
