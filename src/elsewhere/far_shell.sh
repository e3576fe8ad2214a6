#!/bin/sh
# What the far shell is given: it gets a regress that runs there, and becomes that. It may use only what POSIX has.
# The arguments come after it, on one line, so that the shell has read all of this before any of it runs.

# In two pieces, so that a terminal's echo of this script is no answer.
say() {
    printf '\n@regress%s\n' " $*"
}

# at_least TEXT MAJOR MINOR: whether the first version in the text is as new.
at_least() {
    version=${1#"${1%%[0-9]*}"}
    minor=${version#*.}
    [ "${version%%.*}" -gt "$2" ] || { [ "${version%%.*}" -eq "$2" ] && [ "${minor%%[!0-9]*}" -ge "$3" ]; }
} 2>/dev/null

# It must be our own, and programs must be able to run from it.
will_do_as_home() {
    case $1 in /*) ;; *) return 1 ;; esac
    # shellcheck disable=SC3067
    (umask 077 && mkdir -p "$1/programs") && [ -O "$1" ] && [ ! -L "$1" ] && probe=$1/programs/probe-$token &&
        true >"$probe" && chmod +x "$probe" && "$probe" && rm "$probe"
} 2>/dev/null

is_complete() {
    [ -f "$1/files" ] || return
    while read -r file; do
        [ -s "$1/$file" ] || return
    done <"$1/files"
}

# take BYTES FILE. A read from a pipe may be short, so no dd is asked for more reads than the rest surely takes.
take() {
    true >"$2" || return
    left=$1
    while [ "$left" -gt 0 ]; do
        dd bs=16384 count=$(((left + 16383) / 16384)) >>"$2" 2>/dev/null || return
        before=$left
        left=$(($1 - $(wc -c <"$2")))
        [ "$left" -lt "$before" ] || exit
    done
}

# fetch KIND FOLDER. Its files come in one piece, each padded to whole blocks.
fetch() {
    packer="cat"
    if command -v gzip >/dev/null 2>&1; then packer=gzip; fi
    say wants "$1" $packer "$2"
    read -r bytes parts || exit
    draft=$2.$token
    trap 'rm -rf "$draft"' EXIT
    trap exit HUP PIPE TERM
    mkdir -p "$draft" && say ready && take "$bytes" "$draft/all" && unpack && rm -rf "$2" && mv "$draft" "$2" && return
    say no-room "$home"
    exit
}

unpack() {
    if [ "$packer" = gzip ]; then mv "$draft/all" "$draft/all.gz" && gzip -d "$draft/all.gz" || return; fi
    start=0
    for part in $parts; do
        file=${part#*:}
        mkdir -p "$draft/${file%/*}" &&
            dd if="$draft/all" of="$draft/$file" bs=4096 skip=$start count="${part%%:*}" 2>/dev/null &&
            chmod +x "$draft/$file" && echo "$file" >>"$draft/list" || return
        start=$((start + ${part%%:*}))
    done
    rm "$draft/all" && mv "$draft/list" "$draft/files"
}

# try KIND: returns only if that copy is missing or does not run.
try() {
    copy=$home/programs/$id-$1
    is_complete "$copy" && problem=$("$copy/bin/regress" --version 2>&1 </dev/null) || return
    touch "$copy"
    say starts
    exec "$copy/bin/regress" station "$home"
}

# main ID TOKEN SYSTEM PATIENCE GLIBC-MINOR GIT-ID GIT-MAJOR GIT-MINOR
main() {
    id=$1 token=$2 problem=
    REGRESS_VIA_PATIENCE=$4
    export REGRESS_VIA_PATIENCE
    if [ -t 0 ] || [ -t 1 ]; then say terminal; exit; fi
    say here
    for tool in uname mkdir chmod dd wc mv rm touch; do
        command -v $tool >/dev/null 2>&1 || { say no-tool $tool; exit; }
    done
    [ "$(uname -sm)" = "$3" ] || { say other-system "$(uname -sm)"; exit; }
    [ -e /proc/self/exe ] || { say no-proc; exit; }

    temporary=${TMPDIR:-/tmp}/regress-$(id -u 2>/dev/null)
    for home in "${XDG_DATA_HOME:-${HOME:-none}/.local/share}/regress/via" "$temporary" none; do
        will_do_as_home "$home" && break
    done
    [ "$home" != none ] || { say no-home; exit; }
    if [ "$home" = "$temporary" ] || [ -z "$HOME" ]; then
        XDG_CACHE_HOME=${XDG_CACHE_HOME:-$home/cache}
        export XDG_CACHE_HOME
    fi

    if [ "$6" != none ] && ! at_least "$(git --version 2>/dev/null </dev/null)" "$7" "$8"; then
        is_complete "$home/programs/$6-git" || fetch git "$home/programs/$6-git"
        touch "$home/programs/$6-git"
        PATH=$home/programs/$6-git/bin:$PATH
        export PATH
    fi

    # A GPU's driver was built for this machine's C and C++ libraries, so ours are the second choice.
    has_glibc=false
    if at_least "$(getconf GNU_LIBC_VERSION 2>/dev/null)" 2 "$5"; then has_glibc=true; fi
    $has_glibc && try light
    try whole
    if $has_glibc && ! is_complete "$home/programs/$id-light"; then
        fetch light "$home/programs/$id-light"
        try light
    fi
    fetch whole "$home/programs/$id-whole"
    try whole
    echo "$problem" >&2
    say unfit
    exit
}
