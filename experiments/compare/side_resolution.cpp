#include "experiments/compare/side_resolution.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "records/errors.hpp"
#include "records/text.hpp"

namespace backlash {
namespace {

namespace fs = std::filesystem;

/// By looking into the file, since a program that is started to find out might run for an hour.
std::string kind_of_file(const fs::path& file) {
    if (!fs::is_regular_file(file)) return "saved";  // a pipe, which can be read only once
    if (access(file.c_str(), X_OK) != 0) return "saved";
    const std::string content = try_read(file).value_or("");
    const bool is_program = content.starts_with("\177ELF") || content.starts_with("#!");
    if (!is_program) return "saved";
    const bool is_gbench = contains(content, "benchmark_list_tests") || contains(content, "libbenchmark");
    return is_gbench && !contains(content, channel_variable) ? "gbench" : "worker";
}

bool is_onednn_folder(const fs::path& path) {
    return fs::is_directory(path) && onednn_library_in(path).has_value();
}

}  // namespace

ResolvedSide resolve_side(const std::string& typed, const Named<std::string>& environment,
                          const BuildRecipe& recipe, Progress& progress) {
    ResolvedSide side{.contender = {.label = typed, .kind = "onednn", .environment = environment}};
    std::error_code ignored;
    const bool is_there = typed == "system" || (fs::exists(typed, ignored) &&
                                                (!fs::is_directory(typed) || is_onednn_folder(typed)));
    // A name can be both a file and a branch. The flags for building say that revisions are meant.
    const bool wants_revisions = !(recipe.repository + recipe.command + recipe.artifact).empty();
    std::string path = typed;
    if ((wants_revisions && !is_there) || ((wants_revisions || !is_there) && is_revision(recipe, typed))) {
        const BuiltRevision built = build_revision(recipe, typed, progress);
        side.contender.commit = built.commit;
        path = built.artifact;
    } else if (!is_there) {
        throw InputError(fmt::format(
            "'{}' is not `system`, a folder with oneDNN, a program, a file of results or a git revision",
            typed));
    }

    if (path == "system" || fs::is_directory(path)) {
        side.program = onednn_worker(path, progress);
    } else {
        side.contender.kind = kind_of_file(path);
        side.program = {{{side.contender.kind == "saved" ? fs::path(path) : fs::absolute(path)}}};
    }
    for (const auto& [name, value] : environment) {
        // The folder of the library that was asked for stays first on the search path.
        auto& setting = side.program.command.environment[name];
        setting = setting ? *setting + ":" + value : value;
    }
    return side;
}

}  // namespace backlash
