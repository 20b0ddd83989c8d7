#pragma once

#include "experiments/isolation/layout.hpp"
#include "experiments/isolation/revision_files.hpp"

namespace backlash::experiments {

/// A new folder on a local disk. Throws Unsupported if there is none.
std::filesystem::path make_scratch();

/// Files that look like the user's, and of which a job changes only copies. These are on disk, and never
/// reach the user's own.
class PrivateView {
public:
    /// `arguments` may name folders that the job will write in. It sees the `revision`, if there is one, in
    /// place of the work tree. Throws Unsupported if no disk will do.
    PrivateView(std::vector<std::string> arguments, bool keeps_network,
                const RevisionFiles* revision = nullptr);

    /// The job writes to that one itself.
    void share(std::filesystem::path folder) { shared_ = std::move(folder); }

    /// For the process that is to become the job. Throws Unsupported, with the kernel's reason.
    void enter() const;

    /// What the job has written or deleted, by the names that it used.
    std::vector<std::filesystem::path> changes() const;

    /// Once the job has ended.
    void discard() const;

private:
    std::filesystem::path copies_of(std::size_t cover) const;

    std::filesystem::path scratch_;
    std::filesystem::path shared_;
    std::vector<Cover> covers_;
    bool keeps_network_;
    const RevisionFiles* revision_;
};

}  // namespace backlash::experiments
