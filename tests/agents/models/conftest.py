from support.loopback import only_own_servers  # noqa: F401
from support.subscribed import host  # noqa: F401
