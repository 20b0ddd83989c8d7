#pragma once

#include <map>
#include <variant>

#include "probes/preload/mailbox.hpp"
#include "probes/profiler/address_space.hpp"
#include "probes/profiler/python_code.hpp"

namespace backlash::probes {

/// Turns samples into stacks of named frames. Unwinding cannot wait, since it reads the job's memory. Naming
/// is slow, and can.
class StackTable {
public:
    /// Numbers of places in the code, the outermost first.
    using Sites = std::vector<int>;

    struct Unwound {
        Sites sites;
        bool is_idle = false;                // it spins or sleeps in OpenMP
        bool is_of_team = false;             // OpenMP started the thread
        std::optional<AddressRange> kernel;  // the generated one in which it runs
    };

    void add_interpreter(pid_t process, const Interpreter& interpreter);
    const std::map<pid_t, Interpreter>& interpreters() const { return interpreters_; }

    Unwound unwind_sample(const StackSample& sample);

    /// Processes may have ended, and code objects been freed.
    void forget_what_may_be_stale();

    /// The stack's node. The frames and nodes that it adds go into `news`.
    int node_of(const Sites& sites, ProfileNames& news);

    /// The outermost first.
    std::vector<const Frame*> frames_in(const Sites& sites);

    /// Each stays open.
    std::size_t files() const { return library_.files.size(); }

private:
    using Site = std::variant<CodeAddress, Frame>;

    struct Code {
        std::optional<PythonCode> facts;
        std::map<std::int64_t, int> sites;  // by the instruction
    };

    Code& code_at(pid_t process, const PythonLayout& layout, std::uint64_t address);
    void add_python_sites(const StackSample& sample, const PythonLayout& layout, Sites& sites);
    int site_for(const Site& site);
    const std::vector<int>& frames_of(int site, ProfileNames& news);

    CodeLibrary library_;
    std::map<pid_t, AddressSpace> spaces_;
    std::map<pid_t, Interpreter> interpreters_;
    std::map<std::pair<pid_t, std::uint64_t>, Code> codes_;

    std::map<Site, int> site_numbers_;
    std::vector<const Site*> sites_;
    std::map<int, std::vector<int>> frames_of_sites_;
    std::map<Frame, int> frame_numbers_;
    std::vector<const Frame*> frames_;
    std::map<std::pair<int, int>, int> nodes_;  // by their parent and frame
};

}  // namespace backlash::probes
