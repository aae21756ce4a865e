from support.loopback import only_own_servers  # noqa: F401
