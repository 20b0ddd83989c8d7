#include "experiments/builds/build_copy.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "experiments/sides/onednn_worker.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

bool is_only_for_building(const fs::path& path) {
    return is_one_of(path.filename().string(), {".git", "CMakeFiles", "CMakeCache.txt", "Makefile",
                                                "compile_commands.json", ".ninja_deps", ".ninja_log"}) ||
           is_one_of(path.extension().string(), {".o", ".a", ".ninja", ".cmake"});
}

bool leads_back(const fs::directory_entry& entry, const fs::path& checkout) {
    const std::string text =
        entry.is_symlink() ? fs::read_symlink(entry).string() : try_read(entry).value_or("");
    return contains(text, checkout.string()) || contains(text, through_links(checkout).string());
}

}  // namespace

std::optional<std::vector<fs::path>> files_to_copy(const fs::path& checkout, const fs::path& artifact) {
    constexpr std::uintmax_t most_bytes = 64 << 20;
    const bool is_onednn = onednn_library_in(checkout / artifact).has_value();
    // A build tree has its headers with the sources, and an install has all that it needs.
    if (is_onednn && fs::exists(checkout / artifact / "CMakeCache.txt")) return std::nullopt;

    std::vector<fs::path> files;
    std::uintmax_t bytes = 0;
    for (auto walk = fs::recursive_directory_iterator(is_onednn ? checkout / artifact : checkout);
         walk != fs::end(walk); ++walk) {
        if (is_only_for_building(walk->path())) {
            walk.disable_recursion_pending();
        } else if (walk->is_symlink() || walk->is_regular_file()) {
            bytes += walk->is_symlink() ? 0 : walk->file_size();
            if (!is_onednn && (bytes > most_bytes || leads_back(*walk, checkout))) return std::nullopt;
            files.push_back(walk->path().lexically_relative(checkout));
        }
    }
    return files;
}

void copy_files(const std::vector<fs::path>& files, const fs::path& from, const fs::path& to) {
    for (const fs::path& file : files) {
        fs::create_directories((to / file).parent_path());
        fs::copy(from / file, to / file, fs::copy_options::copy_symlinks);
    }
}

}  // namespace backlash::experiments
