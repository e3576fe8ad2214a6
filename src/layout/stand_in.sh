#!/bin/sh
# Stands in for the linker during a build: it runs the real one unchanged, and then has regress record the link.
name=${0##*/}

# A linker that starts another must not come back here.
rest=
set -f
IFS=:
for folder in $COMPILER_PATH; do
    [ "${folder%/}" = "${0%/*}" ] || rest=${rest:+$rest:}$folder
done
if [ -n "$rest" ]; then COMPILER_PATH=$rest; else unset COMPILER_PATH; fi

# gcc hands on all the folders that it searches. clang has to be asked, but not its helpers, which would link.
real=
if [ "$name" != collect2 ]; then
    case $(readlink "/proc/$PPID/exe") in
    */clang | */clang++ | */clang-[0-9]* | */clang++-[0-9]*)
        # shellcheck disable=SC2016
        real=$(head -z -n 200 "/proc/$PPID/cmdline" |
            xargs -0 sh -c 'compiler=$1; shift; exec "$compiler" "-print-prog-name=$0" "$@"' "$name" 2>/dev/null)
        ;;
    esac
fi
for folder in $rest; do
    [ -z "$real" ] && [ -x "$folder/$name" ] && real=$folder/$name
done
: "${real:=$name}"

# What a build links only to probe the compiler is not worth recording.
case "$*" in *conftest* | *cmTC_* | *build_script_build*) exec "$real" "$@" ;; esac
"$real" "$@" || exit
[ -z "$REGRESS_LINKS" ] || "$REGRESS_RECORDER" record-link "$real" "$@" >/dev/null 2>&1 </dev/null
exit 0
