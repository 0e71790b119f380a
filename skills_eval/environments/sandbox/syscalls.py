"""The seccomp filter: what Landlock does not cover, such as sockets, modes, owners and times.

It is a list of what is allowed, so a call that a later kernel adds is refused.
"""

import errno
import os
import socket
from functools import cache

from seccompy import Action, CmpOp, Filter, FilterFlag, syscall_nr

# Landlock decides on those that take a path. Names that an architecture lacks are passed over.
_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close
    close_range dup dup2 dup3 pipe pipe2 sendfile splice tee copy_file_range fadvise64 readahead
    fsync fdatasync flock ftruncate creat getdents getdents64 getcwd chdir fchdir umask
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink
    symlinkat mknod mknodat fgetxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync mincore mlock munlock membarrier
    mbind get_mempolicy set_mempolicy
    fork vfork execve execveat exit exit_group wait4 waitid pidfd_open arch_prctl prctl rseq
    set_tid_address set_robust_list futex sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getpriority getcpu
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid capget getrlimit setrlimit getrusage times uname sysinfo getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack signalfd4 restart_syscall pause alarm getitimer setitimer
    time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep timer_create
    timer_settime timer_delete timerfd_create timerfd_settime timerfd_gettime
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2
    connect bind listen accept accept4 shutdown getsockname getpeername getsockopt setsockopt
    sendto recvfrom sendmsg recvmsg sendmmsg recvmmsg
"""
# Anything else fails with ENOSYS, on which libraries fall back. These must read as a refusal.
_REFUSED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr ptrace
    socket socketpair clone prlimit64 setpriority sched_setaffinity truncate
    kill tkill tgkill pidfd_send_signal
"""
_SUPERVISED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
    connect bind listen setsid setpgid
"""
# Without capabilities, the set*id calls can only keep the ids that the process has.
_ALSO_FOR_PROGRAMS = """
    inotify_init inotify_init1 inotify_add_watch inotify_rm_watch memfd_create sync syncfs
    sync_file_range setuid setgid setreuid setregid setresuid setresgid get_robust_list
    landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""
_PR_SET_DUMPABLE, _SECCOMP_GET_NOTIF_SIZES = 4, 3
_NEW_NAMESPACES = 0x7E020000
_TERMINAL_IOCTLS = 0x5400  # isatty, FIONREAD, FIOCLEX and the like; no terminal can be opened
_F_SETOWN, _F_SETOWN_EX = 8, 15
_LOW_HALF = 0xFFFFFFFF  # the kernel ignores the rest of an `int` argument
_KILLABLE_WAIT_ABI = 2  # both came with Linux 5.19
TRUNCATE_ABI, SIGNAL_ABI = 3, 6  # from these on, Landlock does it


def _known(names: str) -> list[str]:
    known = []
    for name in names.split():
        try:
            syscall_nr(name)
        except ValueError:
            continue
        known.append(name)
    return known


@cache
def program(abi: int, network: bool) -> bytes:
    """Returns a script's filter as BPF. For each call, the first rule that matches decides."""
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    # These succeed and do nothing, so one signal to the group ends every descendant at once.
    for name in ("setsid", "setpgid"):
        rules.errno(name, 0)
    for family in (socket.AF_INET, socket.AF_INET6) if network else ():
        rules.allow("socket", args={0: family})
    _common_rules(rules, abi)
    return rules.program


def supervised_filter(abi: int) -> Filter:
    """Returns the filter for any program. It hands some calls to a supervisor to decide."""
    # Where the kernel can, a signal no longer interrupts a call that the supervisor has taken up.
    patient = FilterFlag.NEW_LISTENER | FilterFlag.WAIT_KILLABLE_RECV
    flags = patient if abi >= _KILLABLE_WAIT_ABI else FilterFlag.NEW_LISTENER
    rules = Filter(default=Action.ERRNO | errno.ENOSYS, flags=flags)
    for name in _known(_SUPERVISED + ("" if abi >= SIGNAL_ABI else " kill tkill tgkill")):
        rules.notify(name)
    stream = (1, CmpOp.MASKED_EQ, socket.SOCK_STREAM, 0xF)
    for family in (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6):
        for protocol in (0, socket.IPPROTO_TCP):
            rules.allow("socket", args=[(0, CmpOp.EQ, family), stream, (2, CmpOp.EQ, protocol)])
    rules.allow("socket", args={0: socket.AF_NETLINK, 2: socket.NETLINK_ROUTE})  # lists addresses
    for name, position in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        connects = (position, CmpOp.MASKED_EQ, socket.MSG_FASTOPEN, socket.MSG_FASTOPEN)
        rules.errno(name, errno.EOPNOTSUPP, args=[connects])
    # The supervisor could not read the arguments of a process that made itself undumpable.
    rules.errno("prctl", 0, args=[(0, CmpOp.MASKED_EQ, _PR_SET_DUMPABLE, _LOW_HALF)])
    for name in _known("setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr"):
        rules.errno(name, errno.EOPNOTSUPP)  # which `cp -a` and shutil pass over
    rules.allow("seccomp", args={0: _SECCOMP_GET_NOTIF_SIZES})  # asked as the filter is loaded
    for name in _known(_ALSO_FOR_PROGRAMS):
        rules.allow(name)
    _common_rules(rules, abi)
    return rules


def _common_rules(rules: Filter, abi: int) -> None:
    _processes(rules, abi)
    _files(rules, abi)
    # A pair of datagram sockets could still send to any named socket.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        rules.allow("socketpair", args=[(1, CmpOp.MASKED_EQ, kind, 0xF)])
    for name in _known(_ALLOWED):
        rules.allow(name)
    for name in _known(_REFUSED):
        rules.errno(name, errno.EPERM)


def _processes(rules: Filter, abi: int) -> None:
    rules.allow("clone", args=[(0, CmpOp.MASKED_EQ, 0, _NEW_NAMESPACES)])
    for name in ("prlimit64", "sched_setaffinity"):
        rules.allow(name, args={0: 0})
    rules.allow("setpriority", args={0: os.PRIO_PROCESS, 1: 0})
    if abi >= SIGNAL_ABI:
        for name in ("kill", "tkill", "tgkill", "pidfd_send_signal"):
            rules.allow(name)
    else:
        for command in (_F_SETOWN, _F_SETOWN_EX):  # they aim SIGIO at a process
            rules.errno("fcntl", errno.EPERM, args=[(1, CmpOp.MASKED_EQ, command, _LOW_HALF)])
    rules.allow("fcntl")


def _files(rules: Filter, abi: int) -> None:
    rules.allow("ioctl", args=[(1, CmpOp.MASKED_EQ, _TERMINAL_IOCTLS, _LOW_HALF ^ 0xFF)])
    rules.errno("ioctl", errno.ENOTTY)
    for name in _known("getxattr lgetxattr listxattr llistxattr fallocate"):
        rules.errno(name, errno.EOPNOTSUPP)
    if abi >= TRUNCATE_ABI:
        rules.allow("truncate")
    for name in _known("open openat"):
        flags = 1 if name == "open" else 2
        # O_TRUNC empties a file even where it is not opened for writing.
        for mode in (os.O_RDONLY, os.O_ACCMODE) if abi < TRUNCATE_ABI else ():
            emptying = (flags, CmpOp.MASKED_EQ, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
            rules.errno(name, errno.EACCES, args=[emptying])
        rules.allow(name)
