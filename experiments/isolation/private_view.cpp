#include "experiments/isolation/private_view.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "experiments/isolation/namespaces.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> likely_folders(std::vector<std::string> candidates) {
    for (const char* variable : {"HOME", "TMPDIR", "XDG_CACHE_HOME", "SCRATCH"}) {
        if (const char* value = std::getenv(variable)) candidates.emplace_back(value);
    }
    std::vector<fs::path> folders{fs::current_path()};
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(".", error)) {
        if (entry.is_symlink(error)) candidates.push_back(entry.path());
    }
    for (const std::string& candidate : candidates) {
        fs::path folder = through_links(candidate.substr(candidate.find('=') + 1));
        while (folder.has_relative_path() && !fs::is_directory(folder, error)) folder = folder.parent_path();
        if (folder.is_absolute()) folders.push_back(folder);
    }
    return folders;
}

FileHandle open_folder(const fs::path& folder) {
    return FileHandle(open(folder.c_str(), O_PATH | O_CLOEXEC));
}

void set_read_only(const fs::path& folder, bool is_read_only, unsigned flags = 0) {
    mount_attr change{};
    (is_read_only ? change.attr_set : change.attr_clr) = MOUNT_ATTR_RDONLY;
    check_call(mount_setattr(AT_FDCWD, folder.c_str(), flags, &change, sizeof change), "read-only mounts");
}

bool overlay(const fs::path& folder, const fs::path& original, const fs::path& own) {
    fs::create_directory(own / "work");
    // Volatile, since nothing here is worth a wait for the disk.
    const std::string options =
        fmt::format("lowerdir={0},upperdir={1}/copies,workdir={1}/work,userxattr,volatile", original.string(),
                    own.string());
    return mount("overlay", folder.c_str(), "overlay", 0, options.c_str()) == 0;
}

void rebuild(const fs::path& folder, const fs::path& original, const fs::path& copies) {
    // A larger file stays read-only.
    std::uintmax_t bytes_left = std::uintmax_t{4} << 30;
    mount_at(copies, copies);
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(original)) {
        const fs::path copy = copies / entry.path().filename();
        if (entry.is_symlink(error)) {
            fs::copy_symlink(entry, copy, error);
        } else if (entry.is_directory(error)) {
            fs::create_directory(copy);
            mount_at(entry, copy);
        } else {
            const std::uintmax_t bytes = entry.file_size(error);
            const bool is_copied = !error && bytes <= bytes_left && fs::copy_file(entry, copy, error);
            if (!is_copied) std::ofstream(copy).flush();
            fs::last_write_time(copy, entry.last_write_time(error), error);
            if (!is_copied) mount_at(entry, copy);
            bytes_left -= is_copied ? bytes : 0;
        }
    }
    const FileHandle rebuilt = open_folder(copies);
    check_call(mount(copies.c_str(), folder.c_str(), nullptr, MS_MOVE, nullptr),
               "a mount on " + folder.string());
    if (folder == "/") check_call(fchdir(rebuilt.number()) + chroot("."), "a private root");
}

}  // namespace

// An overlay keeps its copies on no network's disk, and on no other overlay.
fs::path make_scratch() {
    std::vector<fs::path> places{"/var/tmp", "/tmp"};
    if (const char* chosen = std::getenv("TMPDIR")) places.insert(places.begin(), chosen);
    const auto type_of = [](const fs::path& place) {
        struct statfs facts {};
        return statfs(place.c_str(), &facts) == 0 ? facts.f_type : 0;
    };
    std::erase_if(places, [&](const fs::path& place) {
        return type_of(place) == OVERLAYFS_SUPER_MAGIC || type_of(place) == NFS_SUPER_MAGIC;
    });
    std::stable_partition(places.begin(), places.end(),
                          [&](const fs::path& place) { return type_of(place) != TMPFS_MAGIC; });
    for (const fs::path& place : places) {
        std::string name = through_links(place) / "backlash-private-XXXXXX";
        if (mkdtemp(name.data()) != nullptr) return name;
    }
    throw Unsupported("no local disk for private files; set TMPDIR to one");
}

PrivateView::PrivateView(std::vector<std::string> arguments, bool keeps_network,
                         const RevisionFiles* revision)
    : keeps_network_(keeps_network), revision_(revision) {
    if (revision != nullptr) arguments.push_back(revision->root());
    covers_ = covers_for(likely_folders(std::move(arguments)));
    scratch_ = make_scratch();
}

fs::path PrivateView::copies_of(std::size_t cover) const {
    return scratch_ / std::to_string(cover) / "copies";
}

void PrivateView::enter() const {
    const fs::path current = fs::current_path();
    enter_own_mounts();
    set_read_only("/", true, AT_RECURSIVE);
    set_read_only("/proc", false);
    mount_at(scratch_, scratch_);
    set_read_only(scratch_, false);
    // By descriptors, since each cover hides paths that later ones need, and since an overlay's options
    // cannot spell every name.
    const FileHandle scratch = open_folder(scratch_);
    const FileHandle shared = open_folder(shared_);
    std::vector<FileHandle> originals;
    for (const Cover& cover : covers_) originals.push_back(open_folder(cover.folder));
    for (std::size_t i = 0; i < covers_.size(); ++i) {
        const fs::path own = fs::path(path_of(scratch)) / std::to_string(i);
        const fs::path& folder = covers_[i].folder;
        fs::create_directory(own);
        // Loaders pass their batches through this one, which must stay as fast as memory.
        if (folder == "/dev/shm") {
            check_call(mount("tmpfs", own.c_str(), "tmpfs", 0, nullptr), "memory for /dev/shm");
        }
        fs::create_directory(own / "copies");
        fs::permissions(own / "copies",
                        fs::status(path_of(originals[i])).permissions() | fs::perms::owner_all);
        if (covers_[i].way == Cover::Way::rebuild) {
            rebuild(folder, path_of(originals[i]), own / "copies");
        } else if (!overlay(folder, path_of(originals[i]), own) && is_within(current, folder)) {
            check_call(-1, "an overlay of " + folder.string());
        }
    }
    if (shared) {
        mount_at(path_of(shared), shared_);
        set_read_only(shared_, false);
    }
    if (revision_ != nullptr) revision_->lay_out();
    if (!keeps_network_) enter_own_network(fs::path(path_of(scratch)) / "hosts");
    check_call(chdir(current.c_str()), "entering " + current.string());
}

std::vector<fs::path> PrivateView::changes() const {
    std::vector<fs::path> changed;
    std::error_code error;
    for (std::size_t i = 0; i < covers_.size(); ++i) {
        for (fs::recursive_directory_iterator entry(copies_of(i),
                                                    fs::directory_options::skip_permission_denied, error);
             entry != fs::end(entry); entry.increment(error)) {
            const fs::path original = covers_[i].folder / entry->path().lexically_relative(copies_of(i));
            const bool is_as_before =
                covers_[i].way == Cover::Way::rebuild && fs::exists(fs::symlink_status(original, error)) &&
                (entry->is_symlink(error) ||
                 entry->last_write_time(error) == fs::last_write_time(original, error) ||
                 !fs::is_regular_file(original, error));
            if (!fs::is_directory(entry->symlink_status(error)) && !is_as_before) changed.push_back(original);
        }
    }
    std::ranges::sort(changed);
    return changed;
}

void PrivateView::discard() const {
    remove_tree(scratch_);
}

}  // namespace backlash::experiments
