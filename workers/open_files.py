"""A process may open far fewer files by default (1,024 on Linux, 256 on macOS) than it is allowed to."""

import resource

WHERE_UNLIMITED = 10_240  # macOS reports no hard limit, yet refuses more than this


def raise_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = WHERE_UNLIMITED if hard == resource.RLIM_INFINITY else hard
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
