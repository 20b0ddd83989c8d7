// Keeps the probe and our Python module in a program that is started as `PYTHONPATH=src python train.py`.
// This may run after vfork, so it allocates on the stack alone.

#include <alloca.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "probes/preload/mailbox.hpp"

namespace backlash::probes {
namespace {

decltype(&execve) real_execve = nullptr;

[[gnu::constructor]] void find_execve() {
    real_execve = reinterpret_cast<decltype(&execve)>(dlsym(RTLD_NEXT, "execve"));
}

/// What is to be put first in that `NAME=list`. Null if nothing.
const char* item_missing_from(const char* entry, std::span<char* const> environment) {
    const char* equals = std::strchr(entry, '=');
    if (equals == nullptr) return nullptr;
    const auto length = static_cast<std::size_t>(equals + 1 - entry);
    for (const char* other : environment) {
        if (!std::string_view(other).starts_with(kept_item_prefix)) continue;
        other += kept_item_prefix.size();
        if (std::strncmp(other, entry, length) == 0) {
            return std::strstr(equals, other + length) == nullptr ? other + length : nullptr;
        }
    }
    return nullptr;
}

template <class Execute>
int with_kept_items(char* const* given, const Execute& execute) {
    std::size_t count = 0;
    while (given != nullptr && given[count] != nullptr) ++count;
    const std::span environment(given, count);
    const auto is_list = [](std::string_view entry) {
        return entry.starts_with("LD_PRELOAD=") || entry.starts_with("PYTHONPATH=");
    };
    const auto lacks_item = [&](const char* entry) {
        return is_list(entry) && item_missing_from(entry, environment) != nullptr;
    };
    if (std::ranges::none_of(environment, lacks_item)) return execute(given);
    auto** mended = static_cast<char**>(alloca((count + 1) * sizeof *given));
    std::copy_n(given, count + 1, mended);
    for (char*& entry : std::span(mended, count)) {
        if (!lacks_item(entry)) continue;
        const char* item = item_missing_from(entry, environment);
        const char* list = std::strchr(entry, '=') + 1;
        auto* longer = static_cast<char*>(alloca(std::strlen(entry) + std::strlen(item) + 2));
        char* end = stpcpy(std::copy(static_cast<const char*>(entry), list, longer), item);
        if (*list != '\0') stpcpy(stpcpy(end, ":"), list);
        entry = longer;
    }
    return execute(mended);
}

}  // namespace
}  // namespace backlash::probes

#pragma GCC visibility push(default)
extern "C" {

int execve(const char* path, char* const* argv, char* const* envp) noexcept {
    using namespace backlash::probes;
    if (real_execve == nullptr) find_execve();
    return with_kept_items(envp, [&](char* const* mended) { return real_execve(path, argv, mended); });
}

int execvp(const char* file, char* const* argv) noexcept {
    return backlash::probes::with_kept_items(
        environ, [&](char* const* mended) { return execvpe(file, argv, mended); });
}

}  // extern "C"
#pragma GCC visibility pop
