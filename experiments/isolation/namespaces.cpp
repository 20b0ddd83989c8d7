#include "experiments/isolation/namespaces.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace backlash::experiments {

void check_call(long status, const std::string& what) {
    if (status != 0) throw Unsupported("{}: {}", what, system_error_text());
}

void mount_at(const std::filesystem::path& source, const std::filesystem::path& place) {
    check_call(mount(source.c_str(), place.c_str(), nullptr, MS_BIND | MS_REC, nullptr),
               "a mount of " + source.string());
}

void enter_own_mounts() {
    const uid_t user = geteuid();
    const gid_t group = getegid();
    // Root needs no user namespace, in which it would lose its rights over others' files.
    if (unshare(CLONE_NEWNS) != 0) {
        check_call(unshare(CLONE_NEWUSER | CLONE_NEWNS), "a user namespace");
        for (const auto& [name, text] : {std::pair("setgroups", std::string("deny")),
                                         {"uid_map", fmt::format("{0} {0} 1", user)},
                                         {"gid_map", fmt::format("{0} {0} 1", group)}}) {
            const FileHandle file(open(fmt::format("/proc/self/{}", name).c_str(), O_WRONLY | O_CLOEXEC));
            check_call(write_all(file.number(), text) ? 0 : -1, "a user namespace");
        }
    }
    check_call(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "private mounts");
}

void enter_own_network(const std::filesystem::path& hosts) {
    check_call(unshare(CLONE_NEWNET), "a network namespace");
    const FileHandle any_socket(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ifreq loopback{.ifr_ifrn = {"lo"}};
    loopback.ifr_flags = IFF_UP | IFF_RUNNING;
    check_call(ioctl(any_socket.number(), SIOCSIFFLAGS, &loopback), "a loopback network");
    utsname machine{};
    uname(&machine);
    if (!std::filesystem::exists("/etc/hosts")) return;
    std::ofstream(hosts) << fmt::format("127.0.0.1 localhost {}\n::1 localhost\n", machine.nodename);
    check_call(mount(hosts.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr), "a private /etc/hosts");
}

}  // namespace backlash::experiments
