#include "experiments/tune/suggestions.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include "base/text.hpp"
#include "probes/machine/placement.hpp"

namespace backlash::experiments {
namespace {

/// In the job's own environment, or beside libc.
Named<std::string> installed_allocators(const std::filesystem::path& program) {
    namespace fs = std::filesystem;
    std::vector<fs::path> folders{"/usr/local/lib"};
    if (program.has_parent_path()) {
        folders.insert(folders.begin(), fs::absolute(program).parent_path().parent_path() / "lib");
    }
    if (const char* prefix = std::getenv("CONDA_PREFIX")) {
        folders.insert(folders.begin(), fs::path(prefix) / "lib");
    }
    if (Dl_info libc{}; dladdr(gnu_get_libc_version(), &libc) != 0) {
        folders.push_back(fs::path(libc.dli_fname).parent_path());
    }
    Named<std::string> found;
    for (const auto& [name, file] : Named<std::string>{{"tcmalloc", "libtcmalloc_minimal.so.4"},
                                                       {"jemalloc", "libjemalloc.so.2"},
                                                       {"mimalloc", "libmimalloc.so.2"}}) {
        for (const fs::path& folder : folders) {
            if (std::error_code error; !found.contains(name) && fs::exists(folder / file, error)) {
                found[name] = folder / file;
            }
        }
    }
    return found;
}

}  // namespace

analyzers::JobRemedies suggest_remedies(const TuneSettings& settings, const Record& record,
                                        const Report& profiled) {
    const ProfileEnding& ending = *record.first<ProfileEnding>();
    const ProfileReport& profile = profiled.as<ProfileResult>()->profile;
    analyzers::TunedJob job{
        .profile = profile,
        .findings = profiled.findings,
        .has_python = ending.has_python,
        .has_torch = profile.phase_shares.has_value(),
        .cpus = probes::default_thread_count(profiled.context.machine.value()),
        .allocators = installed_allocators(settings.recipe.command.front()),
        .has_huge_pages =
            contains(try_read("/sys/kernel/mm/transparent_hugepage/enabled").value_or(""), "[madvise]"),
        .may_change_arithmetic = settings.may_change_arithmetic};
    for (const char* name : {"LD_PRELOAD", "GLIBC_TUNABLES"}) {
        if (const char* value = std::getenv(name)) job.environment[name] = value;
    }
    analyzers::JobRemedies remedies = analyzers::remedies_for(job);
    std::erase_if(remedies, [](const JobRemedy& remedy) {
        const auto is_set = [](const auto& variable) {
            const char* value = std::getenv(variable.first.c_str());
            return value != nullptr && variable.second == value;
        };
        return remedy.code.empty() && remedy.model_code.empty() &&
               std::ranges::all_of(remedy.environment, is_set);
    });
    return remedies;
}

}  // namespace backlash::experiments
