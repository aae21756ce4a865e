#!/usr/bin/env bash
# Installed as shims/NAME/NAME, first on PATH, in front of the real NAME.

__cs_name=${0##*/} __cs_home=${0%/*/*/*}

# Version managers search PATH too, and would find this file again for ever.
PATH=:$PATH:
while [[ $PATH == *":${0%/*}:"* ]]; do PATH=${PATH/":${0%/*}:"/:}; done
PATH=${PATH:1:-1}

if [[ -d ${COUNTERSIGN_REPORTS-} ]]; then
    . "$__cs_home/environment.sh"
    __cs_add_hooks
    if [[ -f $__cs_home/$__cs_name.sh ]]; then . "$__cs_home/$__cs_name.sh"; fi
fi
exec "$__cs_name" "$@"
