#include "experiments/sides/side_resolution.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "base/errors.hpp"
#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/builds/toolchain.hpp"
#include "experiments/commands/paused_job.hpp"
#include "experiments/process/process.hpp"
#include "readers/scalars/event_files.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

constexpr const char* gbench_flag = "benchmark_list_tests";

/// For a script, which may only start the real program, as under numactl. One that drops its arguments might
/// run for an hour, so the wait is bounded.
bool has_gbench_help(const fs::path& script) {
    constexpr double patience_ms = 10'000;
    Process process({{fs::absolute(script), "--help"}, {{channel_variable, std::nullopt}}});
    process.wait(patience_ms);
    return contains(process.output(), gbench_flag);
}

bool is_gbench(const fs::path& file, const std::string& content) {
    if (contains(content, channel_variable)) return false;
    return contains(content, gbench_flag) || contains(content, "libbenchmark") ||
           (content.starts_with("#!") && has_gbench_help(file));
}

bool is_program(const fs::path& file) {
    std::string start(4, '\0');
    // A pipe can be read only once.
    if (fs::is_regular_file(file)) std::ifstream(file).read(start.data(), std::ssize(start));
    return start == "\177ELF" || start.starts_with("#!");
}

void identify_file(const fs::path& file, SideInfo& info) {
    info.kind = SideKind::saved;
    if (access(file.c_str(), X_OK) != 0 || !is_program(file)) return;
    const std::string content = try_read(file).value_or("");
    info.kind = is_gbench(file, content) ? SideKind::gbench : SideKind::worker;
    info.build = fingerprint_text(content);
}

bool is_onednn_folder(const fs::path& path) {
    return fs::is_directory(path) && onednn_library_in(path).has_value();
}

bool is_event_folder(const fs::path& path) {
    return path != work_tree && !is_onednn_folder(path) && !readers::event_files_at(path).empty();
}

ResolvedSide side_at(const std::string& path, const std::string& label, Progress& progress) {
    ResolvedSide side{.info = {.label = label, .kind = SideKind::onednn}};
    if (path == "system" || (fs::is_directory(path) && !is_event_folder(path))) {
        if (fs::exists(fs::path(path) / "bin/python")) side.info.has_python = true;
        if (side.info.has_python && !onednn_library_in(path)) {
            throw InputError(
                "{0} is a Python environment; to time a script in it, give --commands '{0}/bin/python "
                "train.py' and the other side's",
                path);
        }
        side.program = onednn_worker(path, progress);
    } else {
        identify_file(path, side.info);
        side.program = {{{side.info.kind == SideKind::saved ? fs::path(path) : fs::absolute(path)}}};
    }
    return side;
}

bool is_revision(const BuildRecipe& recipe, const std::string& name) {
    const auto repository = Repository::around(recipe.repository);
    return repository && repository->find(name);
}

ResolvedSide side_of_job(const std::string& label, JobProgram program,
                         const Named<std::string>& environment) {
    for (const auto& [name, value] : environment) program.environment[name] = value;
    return {.info = {.label = label, .kind = SideKind::command, .environment = environment},
            .job = std::make_shared<const JobProgram>(std::move(program))};
}

JobProgram program_in(const BuiltRevision& built, const BuildRecipe& recipe) {
    const JobRecipe& job = recipe.job.value();
    if (job.isolation == Isolation::in_place) {
        throw InputError(
            "a revision appears at the repository's own path, which takes private files; leave out "
            "--in-place");
    }
    RevisionFiles files(Repository(recipe.repository).root(), built.folder ? built.folder->tree() : "");
    if (const auto source =
            built.artifact.empty() ? files.stale_source(words(join(job.command, " "))) : std::nullopt) {
        throw InputError(
            "{} differs at {}, but the command would use what your work tree has compiled; give --build, or "
            "--build true if that is meant",
            source->string(), short_id(built.commit));
    }
    return {.recipe = job, .revision = std::move(files), .hold = built.folder};
}

}  // namespace

ResolvedSide side_of_command(const std::string& label, const JobRecipe& recipe,
                             const Named<std::string>& environment) {
    return side_of_job(label, {recipe}, environment);
}

ResolvedSide side_of_revision(const std::string& revision, const BuildRecipe& recipe, Progress& progress,
                              const Named<std::string>& environment) {
    const BuiltRevision built = build_revision(recipe, revision, progress);
    ResolvedSide side = recipe.job ? side_of_job(revision, program_in(built, recipe), environment)
                                   : side_at(built.artifact, revision, progress);
    side.info.commit = built.commit;
    side.info.draft = built.draft;
    side.info.build_variables = build_variables();
    side.program.hold = built.folder;
    return side;
}

std::string fingerprint_of_build(const ResolvedSide& side) {
    const auto& library = side.program.library;
    return fingerprint_text(toolchain_fingerprint() + side.info.build.value_or("") +
                            (library ? try_read(*library).value_or("") : ""));
}

void check_is_no_program(const ResolvedSide& side) {
    if (side.info.kind != SideKind::saved || !is_program(side.program.command.arguments.front())) return;
    throw InputError("{} is a program that is not executable; run chmod +x on it", side.info.label);
}

bool names_a_revision(const std::string& typed, const BuildRecipe& recipe) {
    if (recipe.job) return true;
    std::error_code ignored;
    const bool is_there =
        typed == "system" ||
        (fs::exists(typed, ignored) &&
         (!fs::is_directory(typed) || is_onednn_folder(typed) || fs::exists(fs::path(typed) / "conda-meta") ||
          fs::exists(fs::path(typed) / "pyvenv.cfg") || is_event_folder(typed)));
    // A name can be both a file and a branch. The flags for building say that revisions are meant.
    const bool wants_revisions = !(recipe.repository + recipe.command + recipe.artifact).empty();
    const bool is_built =
        (wants_revisions && !is_there) || ((wants_revisions || !is_there) && is_revision(recipe, typed));
    if (!is_built && !is_there) {
        throw InputError(
            "'{}' is not `system`, a folder with oneDNN or with event files, a program, a file of results or "
            "a git revision",
            typed);
    }
    return is_built;
}

std::string stamp_of(const std::string& path) {
    std::error_code absent;
    const fs::path file = onednn_library_in(path).value_or(path);
    return fmt::format("{} {}", fs::file_size(file, absent),
                       fs::last_write_time(file, absent).time_since_epoch().count());
}

ResolvedSide resolve_side(const std::string& typed, const Named<std::string>& environment,
                          const BuildRecipe& recipe, Progress& progress) {
    ResolvedSide side = names_a_revision(typed, recipe)
                            ? side_of_revision(typed, recipe, progress, environment)
                            : side_at(typed, typed, progress);
    side.info.environment = environment;
    for (const auto& [name, value] : environment) {
        // The folder of the library that was asked for stays first on the search path.
        auto& setting = side.program.command.environment[name];
        setting = setting ? *setting + ":" + value : value;
    }
    return side;
}

}  // namespace backlash::experiments
