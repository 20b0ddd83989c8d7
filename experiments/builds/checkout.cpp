#include "experiments/builds/checkout.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "experiments/builds/repository.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

/// Needs no work tree, and never takes a repository around the clone for it.
std::optional<std::string> ask_clone(const fs::path& clone, std::vector<std::string> arguments) {
    const fs::path folder = fs::exists(clone / ".git") ? clone / ".git" : clone;
    arguments.insert(arguments.begin(), {"--git-dir=" + folder.string(), "--work-tree=."});
    return fs::exists(folder) ? ask_git(clone, arguments) : std::nullopt;
}

std::optional<fs::path> git_path_in(const fs::path& clone, const std::string& name) {
    return ask_clone(clone, {"rev-parse", "--path-format=absolute", "--git-path", name});
}

std::string usual_remote_of(const fs::path& clone) {
    const std::string branch = ask_clone(clone, {"branch", "--show-current"}).value_or("");
    if (const auto remote = ask_clone(clone, {"config", "branch." + branch + ".remote"})) return *remote;
    return ask_clone(clone, {"config", "remote.origin.url"}) ? "origin"
                                                             : ask_clone(clone, {"remote"}).value_or("");
}

/// One that holds in any folder.
std::optional<std::string> url_of(const std::string& remote, const fs::path& clone) {
    const auto url = ask_clone(clone, {"config", "remote." + remote + ".url"});
    return url && !contains(*url, ":") ? fs::absolute(clone / *url).lexically_normal().string() : url;
}

/// A partial clone lacks files, which ours then fetches for itself.
void share_promisor(const fs::path& source, const fs::path& tree) {
    const auto entry =
        ask_clone(source, {"config", "--name-only", "--get-regexp", R"(^remote\..*\.promisor$)", "true"});
    if (!entry) return;
    const std::string remote = entry->substr(entry->find('.') + 1, entry->rfind('.') - entry->find('.') - 1);
    git(tree, {"config", "remote.promised.url", url_of(remote, source).value_or(remote)});
    git(tree, {"config", "remote.promised.promisor", "true"});
}

/// The name stays when a submodule moves. Without an entry in .gitmodules, it is the path.
std::string name_of(const Submodule& submodule, const fs::path& tree) {
    if (!fs::exists(tree / ".gitmodules")) return submodule.path;
    constexpr std::string_view start = "submodule.";
    const std::string end = ".path\n" + submodule.path;
    for (const std::string& entry : git_list(tree, {"config", "-z", "--file=.gitmodules", "--list"})) {
        if (entry.starts_with(start) && entry.ends_with(end)) {
            return entry.substr(start.size(), entry.size() - start.size() - end.size());
        }
    }
    return submodule.path;
}

Clones clones_of(const Submodule& submodule, const std::string& name, const Clones& parents) {
    Clones clones;
    const auto add = [&](const fs::path& clone) {
        if (fs::is_directory(clone) && std::ranges::count(clones, clone) == 0) clones.push_back(clone);
    };
    for (const fs::path& parent : parents) {
        if (fs::exists(parent / submodule.path / ".git")) add(parent / submodule.path);
        // They differ in a second work tree.
        for (const char* question : {"--git-dir", "--git-common-dir"}) {
            if (const auto folder = ask_clone(parent, {"rev-parse", "--path-format=absolute", question})) {
                add(fs::path(*folder) / "modules" / name);
            }
        }
    }
    return clones;
}

void fetch_submodule(const Clones& parents, const Submodule& submodule, const std::string& name,
                     const fs::path& tree) {
    // git guards against local paths in a repository that is not trusted, and this one's build is about to
    // run.
    std::vector<std::string> arguments{"-c", "protocol.file.allow=always"};
    const auto set_as_in_a_parent = [&](const std::string& key, const auto& value_in) {
        for (const fs::path& parent : parents) {
            if (const std::optional<std::string> value = value_in(parent)) {
                arguments.insert(arguments.end(), {"-c", key + "=" + *value});
                return;
            }
        }
    };
    const std::string own_url = "submodule." + name + ".url";
    set_as_in_a_parent(own_url, [&](const fs::path& parent) {
        return ask_clone(parent, {"config", own_url});
    });
    // A relative URL starts from the user's remote, and not from ours.
    set_as_in_a_parent("remote.origin.url",
                       [](const fs::path& parent) { return url_of(usual_remote_of(parent), parent); });
    arguments.insert(arguments.end(), {"--literal-pathspecs", "submodule", "update", "--init", "--checkout",
                                       "--", submodule.path});
    try {
        git(tree, arguments);
    } catch (const MeasurementError& error) {
        throw BuildFailure(
            "the submodule {} at {} is in no local clone, and could not be fetched; fetch that commit into "
            "it, "
            "as with git submodule update --init --recursive\n{}",
            submodule.path, short_id(submodule.commit), error.what());
    }
}

}  // namespace

void clone_without_files(const fs::path& source, const std::string& commit, const fs::path& tree) {
    git("/", {"clone", "--quiet", "--shared", "--no-checkout", "--", source, tree});
    // git shares nothing with a shallow clone unless it is told to.
    replace_file(tree / ".git/objects/info/alternates",
                 git_path_in(source, "objects").value_or("").string() + '\n');
    if (const auto patterns = try_read(git_path_in(source, "info/exclude").value_or(""))) {
        fs::create_directories(tree / ".git/info");
        replace_file(tree / ".git/info/exclude", *patterns);
    }
    share_promisor(source, tree);
    git(tree, {"update-ref", "--no-deref", "HEAD", commit});
}

void check_out(const fs::path& source, const std::string& commit, const fs::path& tree) {
    clone_without_files(source, commit, tree);
    git(tree, {"checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit});
}

std::vector<Submodule> submodules_in(const fs::path& tree) {
    std::vector<Submodule> submodules;
    // "160000 COMMIT STAGE\tPATH"; one that is in conflict has several stages.
    for (const std::string& entry : git_list(tree, {"ls-files", "-z", "--stage"})) {
        if (!entry.starts_with("160000 ")) continue;
        const std::string path = entry.substr(entry.find('\t') + 1);
        if (submodules.empty() || submodules.back().path != path) {
            submodules.push_back({path, words(entry)[1]});
        }
    }
    return submodules;
}

void check_out_submodule(const Clones& clones, const Submodule& submodule, const fs::path& tree) {
    const std::string name = name_of(submodule, tree);
    Clones own = clones_of(submodule, name, clones);
    const auto source = std::ranges::find_if(own, [&](const fs::path& clone) {
        return ask_clone(clone, {"cat-file", "-e", submodule.commit + "^{commit}"}).has_value();
    });
    if (source != own.end()) {
        check_out(*source, submodule.commit, tree / submodule.path);
    } else {
        fetch_submodule(clones, submodule, name, tree);
        own.push_back(tree / submodule.path);
    }
    check_out_submodules(own, tree / submodule.path);
}

void check_out_submodules(const Clones& clones, const fs::path& tree) {
    for (const Submodule& submodule : submodules_in(tree)) check_out_submodule(clones, submodule, tree);
}

}  // namespace backlash::experiments
