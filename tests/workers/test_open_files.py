import resource

from workers.open_files import raise_open_files


def test_a_low_limit_on_open_files_is_raised():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        raise_open_files()
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] >= min(before[1], 10_000)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
