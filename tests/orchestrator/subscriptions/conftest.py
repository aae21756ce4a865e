from support.subscribed import host  # noqa: F401
