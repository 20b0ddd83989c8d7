#include "experiments/builds/toolchain.hpp"

#include <unistd.h>

#include <limits>
#include <set>

#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "probes/process/installation.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

std::string variable_or(const char* name, const char* usual) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : usual;
}

/// As NAME=VALUE.
std::set<std::string> variables_like(const std::string& names) {
    readers::Pattern pattern("^(" + names + ")=");
    std::set<std::string> found;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (pattern.find_in(*entry)) found.insert(*entry);
    }
    return found;
}

/// The first on PATH, past any link that only stands in for it.
std::optional<fs::path> find_program(const std::string& name) {
    for (const std::string& folder : split(variable_or("PATH", ""), ':')) {
        const fs::path file = fs::path(folder) / name;
        std::error_code ignored;
        if (access(file.c_str(), X_OK) != 0 || !fs::is_regular_file(file, ignored)) continue;
        if (name == "ccache" || through_links(file).filename() != "ccache") return fs::absolute(file);
    }
    return std::nullopt;
}

fs::path compiler_identifier() {
    return probes::installation::sources() / "cmake/identify-compiler";
}

std::set<std::string> compilers_on_path() {
    readers::Pattern pattern(R"(^(cc|c\+\+|(\w+-linux-\w+-)?(gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?)$)");
    std::set<std::string> names;
    for (const std::string& folder : split(variable_or("PATH", ""), ':')) {
        std::error_code absent;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
            const std::string name = entry.path().filename();
            if (pattern.find_in(name) && find_program(name)) names.insert(name);
        }
    }
    return names;
}

}  // namespace

std::optional<std::string> build_variables() {
    const std::set<std::string> found = variables_like(
        R"(CC|CXX|FC|AS|LD|(C|CXX|CPP|F|FC|AS|LD|RUST)FLAGS|LDLIBS|CMAKE_(?!BUILD_PARALLEL)\w+|)"
        R"(CPATH|(C_INCLUDE|CPLUS_INCLUDE|LIBRARY|COMPILER|PKG_CONFIG)_PATH)");
    if (found.empty()) return std::nullopt;
    return fingerprint_text(join({found.begin(), found.end()}, "\n"));
}

std::string toolchain_fingerprint() {
    // The loader's list of libraries is written anew whenever one is installed.
    std::error_code absent;
    std::string text =
        fmt::format("{} {}", build_variables().value_or(""),
                    fs::last_write_time("/etc/ld.so.cache", absent).time_since_epoch().count());
    std::set<fs::path> identified;
    for (const std::string& name : words(variable_or("CC", "cc") + " " + variable_or("CXX", "c++ g++"))) {
        const auto compiler = find_program(name);
        if (!compiler || !identified.insert(through_links(*compiler)).second) continue;
        Process identifier({{compiler_identifier(), *compiler}});
        const bool is_known = identifier.wait(std::numeric_limits<double>::infinity()) == 0;
        text += is_known ? identifier.output() : try_read(*compiler).value_or("");
    }
    return fingerprint_text(text);
}

std::vector<std::string> cxx_compiler() {
    return words(variable_or("CXX", "c++"));
}

Environment with_ccache(const BuildFolder& folder, Objects objects) {
    Environment environment;
    const auto ccache = find_program("ccache");
    if (!ccache) return environment;

    const fs::path links = folder.path() / "compilers";
    fs::create_directory(links);
    for (const std::string& name : compilers_on_path()) fs::create_symlink(*ccache, links / name);
    fs::create_symlink(compiler_identifier(), links / "backlash-identify-compiler");
    put_first(environment, "PATH", links);
    for (const auto& [compiler, launcher] :
         {std::pair("CC", "CMAKE_C_COMPILER_LAUNCHER"), std::pair("CXX", "CMAKE_CXX_COMPILER_LAUNCHER")}) {
        if (variable_or(compiler, "").starts_with('/')) environment[launcher] = *ccache;
    }

    // The user's own settings may trade safety for hits.
    for (const std::string& setting : variables_like(R"(CCACHE_(?!DISABLE|MAXSIZE)\w+)")) {
        environment[split(setting, '=').front()] = std::nullopt;
    }
    environment["CCACHE_CONFIGPATH"] = "/dev/null";
    environment["CCACHE_DIR"] = cache_folder("ccache");
    environment["CCACHE_TEMPDIR"] = folder.path() / "preprocessed";
    environment["CCACHE_COMPILERCHECK"] = "backlash-identify-compiler %compiler%";
    // Without the preprocessor, it would miss a new header that hides an old one.
    environment["CCACHE_NODIRECT"] = "1";
    // So that all checkouts share their objects.
    environment["CCACHE_BASEDIR"] = folder.tree();
    environment["CCACHE_NOHASHDIR"] = "1";
    if (objects == Objects::are_private) environment["CCACHE_READONLY"] = "1";
    return environment;
}

}  // namespace backlash::experiments
