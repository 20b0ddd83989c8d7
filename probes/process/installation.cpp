#include "probes/process/installation.hpp"

#include <cstdlib>

#include "base/errors.hpp"

namespace backlash::probes::installation {
namespace {

namespace fs = std::filesystem;

fs::path prefix() {
    return program().parent_path().parent_path();
}

fs::path from_environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

}  // namespace

fs::path program() {
    return fs::read_symlink("/proc/self/exe");
}

fs::path worker() {
    return prefix() / "libexec/backlash/backlash-worker";
}

fs::path probe() {
    return prefix() / "libexec/backlash/libbacklash-probe.so";
}

fs::path python_module() {
    return sources() / "probes/python";
}

fs::path suites() {
    return prefix() / "share/backlash/suites";
}

fs::path sources() {
    return prefix() / "share/backlash/source";
}

fs::path cache() {
    if (const fs::path chosen = from_environment("BACKLASH_CACHE"); !chosen.empty()) {
        return fs::absolute(chosen);
    }
    if (const fs::path base = from_environment("XDG_CACHE_HOME"); base.is_absolute()) {
        return base / "backlash";
    }
    if (const fs::path home = from_environment("HOME"); !home.empty()) return home / ".cache/backlash";
    throw InputError("there is no folder to keep builds in; set BACKLASH_CACHE or HOME");
}

}  // namespace backlash::probes::installation
