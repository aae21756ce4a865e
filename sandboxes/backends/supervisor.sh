# The one long-lived process of a sandbox. It does what the host asks on standard input and decides nothing.
#
# A request is a line `NONCE VERB LENGTH...` and then arguments of those lengths. The reply is
# `NONCE{ OUTPUT NONCE} STATUS ERRORS NONCE.` without the spaces. A request with the nonce `-` gets none.

((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || { echo "bash 4.4 or later is missing"; exit 1; }
for tool in git cat chmod cp head mkdir mkfifo rm stat tail; do
    type -P "$tool" >/dev/null || { echo "$tool is missing"; exit 1; }
done
root=$1 tree=$1/tree state=$1/state scratch=$1/scratch mark=$2 count=0 job= relay=
mkdir -p "$tree" "$state/home" "$scratch" || exit 1
exec 2>/dev/null

# Processes

# Linux no longer enforces the limit on file locks, and a process inherits it even through setsid, a cleared
# environment and closed files. So it can say whose a process is: the sandbox's mark, then the command's.
wear() {
    local number
    printf -v number %s%07d "$mark" "$1"
    ulimit -S -x "$number" 2>/dev/null
}

# Sets `found` to the live processes of the commands numbered $1 to $2. It must not fork: no process may be left.
find_processes() {
    local process text pattern="Max file locks +$mark([0-9]{7}) "
    found=()
    for process in /proc/[0-9]*; do
        [[ $process != /proc/$$ && -O $process ]] || continue
        text=
        read -r -d '' text <"$process/limits"
        [[ $text =~ $pattern ]] && ((10#${BASH_REMATCH[1]} >= $1 && 10#${BASH_REMATCH[1]} <= $2)) || continue
        text=X # It may have ended meanwhile.
        read -r -d '' text <"$process/stat"
        [[ ${text##*) } != [^ZX]* ]] || found+=("${process#/proc/}")
    done 2>/dev/null
}

end_processes() {
    local round
    for round in {1..100}; do
        find_processes "$1" "$2"
        ((${#found[@]})) || break
        kill -KILL "${found[@]}"
    done
    return 0
}

start_relay() {
    LC_ALL=C cat <&5 4>&- 5<&- 2>/dev/null &
    relay=$!
}

# Each command writes to a pipe of its own, so a server that it leaves cannot talk over a later one.
# They are made in batches, and made again if a command has meddled with the next. The first batches are
# small, since most sandboxes run one command.
take_folder() {
    local file batch=()
    folder=$scratch/commands/$((++count))
    for file in "$folder"/reports/{*,.[^.]*}; do [[ -e $file ]] && rm -rf "$folder"; done
    if [[ ! -p $folder/pipe || ! -d $folder/reports ]]; then
        while ((${#batch[@]} < 2 * count && ${#batch[@]} < 32)); do
            batch+=("$scratch/commands/$((count + ${#batch[@]}))")
        done
        rm -rf "$scratch/commands" && mkdir -p "${batch[@]/%//reports}" && mkfifo "${batch[@]/%//pipe}" || exit 1
    fi
    [[ -d $tree ]] || mkdir "$tree" || exit 1
    exec 6<>"$folder/pipe" 4>"$folder/pipe" 5<"$folder/pipe" 6>&-
}

# The next command's shell starts while the model thinks, and is silent until it is sent a byte.
# A second byte tells its parent that it did not die waiting.
do_prepare() { # END-MARKER PRELUDE VARIABLE...
    [[ $relay ]] && { [[ $job ]] && kill -KILL -- "-$job"; do_release; }
    prepared=("$@") ending=$1
    take_folder
    start_relay
    set -m
    coproc shell (
        trap : HUP INT TERM
        wear "$count"
        export "${@:3}" COUNTERSIGN_HOME="$state/home" COUNTERSIGN_TREE="$tree" COUNTERSIGN_REPORTS="$folder/reports"
        "$BASH" -c '__cs_begin() { :; }; . "$2"; read -r -n 1 _ && cd "$COUNTERSIGN_TREE" && exec </dev/null >&4 2>&1 4>&- || exit
            IFS= read -r -d "" __command <"$1"; SECONDS=0; set --; __cs_begin; eval "$__command"' \
            bash "$folder/command" "$2"
        status=$?
        read -t 0 && printf '%s%3d' "$ending" $status >&4
    ) >/dev/null 2>&1 5<&-
    job=$!
    set +m
}

do_run() { # COMMAND
    [[ $job && -p $folder/pipe ]] && kill -0 "$job" || do_prepare "${prepared[@]}"
    printf %s "$1" >"$folder/command" || exit 1
    # Not newlines: bash would write those one at a time, and a quick command could end in between.
    printf xx >&"${shell[1]}"
}

# A command may kill the processes that carry its output and tell of its end.
do_check() {
    kill -0 "$relay" || start_relay
    [[ $job ]] && ! kill -0 "$job" || return 0
    wait "$job" || printf '%s%3d' "$ending" $? >&4
    job=
}

do_stop() {
    [[ $job ]] && kill -KILL -- "-$job"
    end_processes "$count" "$count"
    [[ $job ]] && wait "$job"
    do_check
}

# Until the relay has ended, a process that was left behind could write into the middle of a reply.
do_release() {
    [[ $job ]] && wait "$job"
    job=
    kill -KILL "$relay"
    wait "$relay"
    relay=
    find_processes 1 "$count"
    exec 4>&-
    if ((${#found[@]})); then
        cat <&5 5<&- >/dev/null 2>&1 &
    fi
    exec 5<&-
}

do_collect() { # SEPARATOR
    local LC_ALL=C file text
    printf %d "${#found[@]}"
    for file in "$folder"/reports/{*,.*}; do
        [[ -f $file && ! -L $file ]] || continue
        printf %s "$1${file##*/}$1"
        # Every command leaves a short `steps`, which is not worth a process.
        if [[ $file == */steps ]] && ! IFS= read -r -d '' -n 20000 text <"$file"; then
            printf %s "$text"
        elif [[ -s $file ]]; then
            cat -- "$file"
            : >"$file" # In a container it takes memory.
        fi
    done
    return 0
}

# If git cannot start, the next command's edits must not be the first to tell.
do_ping() { git --version; }
do_load() { eval "$1"; }

# Files

do_write() { # PATH TEXT ...
    local at missing=()
    for ((at = 1; at < $#; at += 2)); do [[ -d $root/${!at%/*} ]] || missing+=("$root/${!at%/*}"); done
    ((${#missing[@]} == 0)) || mkdir -p "${missing[@]}" || return
    while (($#)); do
        printf %s "$2" >"$root/$1" || return
        shift 2
    done
}

# The bytes are read even if they cannot be written, or they would be taken for requests.
do_store() { # SIZE PATH
    head -c "$1" | { mkdir -p "$root/${2%/*}" && rm -rf "$root/$2" && cat >"$root/$2" || ! cat >/dev/null; }
}

do_write_if_absent() { [[ -e $root/$1 ]] || do_write "$@"; }
do_append() { head -c "$1" >>"$root/$2"; }
do_read() { [[ ! -f $root/$1 ]] || cat "$root/$1"; }
do_enable() { chmod -R +x "$root/$1"; }
do_remove() { cd "$root" && rm -rf -- "$@"; }
do_copy() { cd "$root" && cp -p -- "$1" "$2"; }
do_measure() { cd "$tree" && stat -c '%s %n' -- "$@"; return 0; }
do_written() { find "$1" -xdev -type f -cnewer "$root/$2" -printf '%s %p\0'; }
do_archive() { head -c "$1" | tar -cf - -C "$root" --null -T -; }
do_extract() { mkdir -p "$root/$2" && head -c "$1" | tar -xof - -C "$root/$2"; }

# Git, on the private folder and never on the `.git` that commands see

private_git() {
    GIT_DIR=$state/git GIT_WORK_TREE=$tree HOME=$state XDG_CONFIG_HOME=$state LC_ALL=C \
        GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 \
        GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' git -C "$tree" "$@"
}

do_git() { { [[ -d $tree ]] || mkdir "$tree"; } && private_git "$@" </dev/null; }
do_feed_git() { head -c "$1" | private_git "${@:2}"; }
do_git_on_index() { GIT_INDEX_FILE=$root/$1 do_feed_git "${@:2}"; }
do_pack() { printf '%s\n^%s\n' "$1" "$2" | private_git pack-objects --revs --stdout --quiet --window=0; }
do_status() { do_git status --porcelain=v2 -z --untracked-files=all --no-renames --ignore-submodules=dirty; }

# `git status` compares with a commit, so each tree gets one.
do_anchor() {
    local commit
    commit=$(private_git commit-tree -m Start "$1" </dev/null) && echo "$commit" >"$state/git/HEAD"
}

read_request() {
    local LC_ALL=C lengths length
    read -r nonce verb lengths || return
    arguments=()
    for length in $lengths; do
        REPLY=
        ((length == 0)) || IFS= read -r -N "$length" || return
        arguments+=("$REPLY")
    done
}

wear 0
trap : PIPE
while read_request; do
    if [[ $nonce == - ]]; then
        "do_$verb" "${arguments[@]}"
        continue
    fi
    printf '%s{' "$nonce"
    "do_$verb" "${arguments[@]}" 2>"$scratch/errors"
    status=$? errors=
    [[ -s $scratch/errors ]] && read -r -N 1000 errors <"$scratch/errors"
    printf '%s}%3d%s%s.' "$nonce" "$status" "$errors" "$nonce"
done

# The host is gone.
[[ $job ]] && kill -KILL -- "-$job"
end_processes 1 9999999
